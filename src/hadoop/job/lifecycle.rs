//! Takes a job from its request to its part files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::client::Client;
use super::listing::Listing;
use super::locate::Hadoop;
use super::plan::{Plan, STORAGE_SETTINGS, check_settings};
use super::request::Request;
use super::ship::Shipment;
use super::site::Site;
use super::size::{Size, Workload};
use super::splits::{self, Surveyed};
use super::survey::survey;
use super::{command, explain, watch};
use crate::hadoop::notes::{self, FAILURE_NOTE, LONGEST_NOTE, NOTES_FOLDER};
use crate::input::{Item, Options, Search, Source, Tally};

pub struct Job<'a> {
    client: &'a Client,
    listing: Listing<'a>,
    request: Request,
    site: Site,
    files: Vec<Surveyed>,
    say: fn(&str),
}

/// How one submission of a job has ended.
enum Outcome {
    /// The tally has the examples that the tasks have left, and no counts.
    Succeeded(Box<Tally>),
    Failed {
        cause: String,
        might_pass_again: bool,
    },
}

impl<'a> Job<'a> {
    /// Lists the `inputs`, which is done only here.
    pub fn prepare(
        client: &'a Client,
        request: Request,
        inputs: &[PathBuf],
        (search, options): (&mut Search, &Options),
        say: fn(&str),
    ) -> Result<Self> {
        let own = request
            .settings
            .iter()
            .map(|(key, value)| (&**key, &**value));
        for (key, value) in STORAGE_SETTINGS.into_iter().chain(own) {
            client.ask(&["set", key, value])?;
        }
        let site = Site::ask(client)?;
        check_settings(&request, &site)?
            .iter()
            .for_each(|warning| say(warning));
        let listing = Listing::new(client, site.default_folder.clone())?;
        let mut files = Vec::new();
        for input in inputs {
            files.extend(listing.find(search, input)?);
        }
        let files = survey(client, files, options);
        Ok(Self {
            client,
            listing,
            request,
            site,
            files,
            say,
        })
    }

    /// Plans the job, says the plan, and writes its splits where the adaptor will find them.
    fn plan(
        &self,
        shipment: &mut Shipment,
        may_share_container: bool,
    ) -> Result<(Size, Vec<String>)> {
        let plan = Plan::new(&self.request, &self.site, &self.files, may_share_container);
        (self.say)(&plan.description());
        let mut inputs = self.request.inputs.clone();
        if self.request.input_format().is_none() {
            let mut bytes = Vec::new();
            splits::write(&plan.splits, &mut bytes)?;
            inputs = vec![format!("file://{}", shipment.write("splits", &bytes)?)];
        }
        Ok((plan.size, plan.arguments(&inputs)))
    }

    /// Returns the job as a command for a POSIX shell. With `report` options, it also prints that
    /// report.
    pub fn command(
        &self,
        hadoop: &Hadoop,
        shipment: &mut Shipment,
        report: Vec<String>,
    ) -> Result<String> {
        let job = command::job(hadoop, &self.request, &self.plan(shipment, true)?.1)?;
        if report.is_empty() {
            return Ok(job);
        }
        Ok(job + " && " + &command::report(hadoop, &self.request, report)?)
    }

    /// Returns the examples that the tasks have left.
    pub fn run(&self, shipment: &mut Shipment) -> Result<Tally> {
        let mut may_share_container = true;
        loop {
            let (size, arguments) = self.plan(shipment, may_share_container)?;
            match self.submit(&arguments)? {
                Outcome::Succeeded(examples) => return Ok(*examples),
                Outcome::Failed {
                    might_pass_again: true,
                    ..
                } if size.is_in_one_container => {
                    (self.say)(
                        "the job failed in one container, which retries no task; running it in separate ones",
                    );
                    may_share_container = false;
                }
                Outcome::Failed { cause, .. } => bail!("the job failed: {cause}"),
            }
        }
    }

    fn submit(&self, arguments: &[String]) -> Result<Outcome> {
        let id = self.client.submit(arguments).map_err(|error| match error.to_string() {
            cause if cause.contains("FileAlreadyExistsException: Output directory") => anyhow!(
                "{} already exists and is left as it is: name a new output folder, or remove this one",
                self.request.output
            ),
            _ => error,
        })?;
        (self.say)(&format!("running {id}"));
        let (state, report) = watch::until_end(self.client, self.site.is_local(), self.say)?;
        let (examples, own_cause) = self.take_notes()?;
        if state == "SUCCEEDED" {
            self.client.ask(&["succeeded"])?;
            return Ok(Outcome::Succeeded(examples.into()));
        }
        let might_pass_again = own_cause.is_none() && state == "FAILED";
        let cause = own_cause.unwrap_or_else(|| {
            let diagnostics = self.client.ask(&["diagnostics"]).unwrap_or_default();
            let cause = explain::cause(&report, &diagnostics, &self.client.log());
            match id.strip_prefix("job_").filter(|_| !self.site.is_local()) {
                Some(number) => {
                    format!("{cause}; see: yarn logs -applicationId application_{number}")
                }
                None => cause,
            }
        });
        self.client.ask(&["failed"])?;
        Ok(Outcome::Failed {
            cause,
            might_pass_again,
        })
    }

    /// Reads and deletes the tasks' notes. Returns their examples, and the cause of a failure.
    fn take_notes(&self) -> Result<(Tally, Option<String>)> {
        let (mut examples, mut cause) = (Tally::default(), None);
        let files = self
            .listing
            .files_in(&Path::new(&self.request.output).join(NOTES_FOLDER))?;
        for file in &files {
            let text = || {
                String::from_utf8_lossy(&self.client.head(file, LONGEST_NOTE).unwrap_or_default())
                    .into_owned()
            };
            if !file.name.starts_with(FAILURE_NOTE.as_bytes()) {
                notes::add_example(&file.name, &text(), &mut examples);
            } else if cause.is_none() && file.size > 0 {
                cause = Some(text());
            }
        }
        self.delete(&format!("/{NOTES_FOLDER}"))?;
        Ok((examples, cause))
    }

    fn delete(&self, inside: &str) -> Result<()> {
        let path = format!("{}{inside}", self.request.output);
        self.client.ask(&["delete", &path]).map(drop)
    }

    /// Takes back the result of a job that succeeded, but should not have.
    pub fn discard(&self) -> Result<()> {
        self.delete("")
    }

    pub fn output_folder(&self) -> &str {
        &self.request.output
    }

    pub fn has_reducers(&self) -> bool {
        Size::choose(&self.request, &self.site, Workload::of(&self.files), false).reducers > 0
    }

    fn counters(&self, group: &str) -> HashMap<String, u64> {
        let fields = self.client.ask(&["counters", group]).unwrap_or_default();
        let counter = |[name, value]: &[String; 2]| Some((name.clone(), value.parse().ok()?));
        fields.as_chunks().0.iter().filter_map(counter).collect()
    }

    pub fn counter(&self, group: &str, name: &str) -> Option<u64> {
        self.counters(group).get(name).copied()
    }

    /// Returns the sum of the tasks' counters in `group`, unless Hadoop has lost them. A client that
    /// misses the application master's last seconds gets none, and no error.
    pub fn tally(&self, group: &str) -> Option<Tally> {
        let (counters, mut tally) = (self.counters(group), Tally::default());
        for &item in Item::ALL {
            tally.count(item, counters.get(item.name()).copied().unwrap_or(0));
        }
        (self.files.is_empty() || !counters.is_empty()).then_some(tally)
    }

    pub fn parts(&self, options: &Options) -> Result<Vec<Source>> {
        let parts = self
            .listing
            .find(&mut Search::new(options), self.request.output.as_ref())?;
        Ok(parts
            .into_iter()
            .map(|part| self.client.source(part.whole))
            .collect())
    }
}
