//! Takes a job from its request to its part files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::paths::absolute_uri;
use super::plan::{Plan, QUICK_CLOSE, Request, plan};
use super::site::{Site, head};
use super::{Client, Hadoop, command, explain, watch};
use crate::input::Source;

pub struct Job<'a> {
    client: &'a Client,
    request: Request,
    site: Site,
    /// As the client lists it.
    output_uri: String,
    say: fn(&str),
}

impl<'a> Job<'a> {
    /// Adds the `inputs` to the request, unless an input format of the user's is to find them.
    pub fn prepare(
        client: &'a Client,
        mut request: Request,
        inputs: &[PathBuf],
        say: fn(&str),
    ) -> Result<Self> {
        // A file system keeps the settings that it is first opened with.
        let own = request
            .settings
            .iter()
            .map(|(key, value)| (&**key, &**value));
        for (key, value) in QUICK_CLOSE.into_iter().chain(own) {
            client.ask(&["set", key, value])?;
        }
        let [default_folder, heap] = &client.ask(&["site"])?[..] else {
            bail!("the adaptor is of another version than this program");
        };
        let here = std::env::current_dir().context("the current folder")?;
        let uri = |path: &Path| absolute_uri(path, default_folder, &here);
        let mut files = Vec::new();
        for input in inputs {
            files.extend(client.list(&uri(input))?);
            if request.input_format().is_none() {
                request.inputs.push(uri(input));
            }
        }
        let site = Site::survey(client, heap.parse()?, files)?;
        let output_uri = uri(request.output.as_ref());
        Ok(Self {
            client,
            request,
            site,
            output_uri,
            say,
        })
    }

    /// For a POSIX shell. With `answer` options of `wc-reduce`, it also prints that answer.
    pub fn command(&self, hadoop: &Hadoop, answer: Vec<String>) -> Result<String> {
        let job = command::job(hadoop, &self.request, self.site)?;
        match answer.is_empty() {
            true => Ok(job),
            false => Ok(job + " && " + &command::answer(hadoop, &self.request, answer)?),
        }
    }

    pub fn run(&self) -> Result<()> {
        let first = plan(&self.request, self.site, true);
        let Some(failure) = self.attempt(&first)? else {
            return Ok(());
        };
        if !first.is_in_one_container || !failure.may_pass {
            bail!(failure.cause);
        }
        (self.say)(
            "the job failed in one container, which retries no task; running it in separate ones",
        );
        let second = self.attempt(&plan(&self.request, self.site, false))?;
        second.map_or(Ok(()), |failure| Err(anyhow!(failure.cause)))
    }

    fn attempt(&self, plan: &Plan) -> Result<Option<Failure>> {
        let id = self.client.submit(&plan.arguments).map_err(|error| match error.to_string() {
            cause if cause.starts_with("Output directory") && cause.ends_with("already exists") => anyhow!(
                "{} already exists and is left as it is: name a new output folder, or remove this one",
                self.request.output
            ),
            _ => error,
        })?;
        (self.say)(&format!("running {id}"));
        let (state, report) = watch::until_end(self.client, self.site.is_local, self.say)?;
        let own_cause = self.take_own_cause()?;
        if state == "SUCCEEDED" {
            return Ok(None);
        }
        let may_pass = own_cause.is_none() && state == "FAILED";
        let cause = own_cause.unwrap_or_else(|| {
            let diagnostics = self.client.ask(&["diagnostics"]).unwrap_or_default();
            let cause = explain::cause(&report, &diagnostics, &self.client.log());
            match id.strip_prefix("job_").filter(|_| !self.site.is_local) {
                Some(number) => {
                    format!("{cause}; see: yarn logs -applicationId application_{number}")
                }
                None => cause,
            }
        });
        // The folder goes only if nothing else is in it.
        self.delete("/_temporary", true)?;
        let _ = self.delete("", false);
        Ok(Some(Failure {
            cause: format!("the job failed: {cause}"),
            may_pass,
        }))
    }

    /// What one of our programs has left in the output folder.
    fn take_own_cause(&self) -> Result<Option<String>> {
        let Ok(files) = self.client.list(&format!("{}/_errors", self.output_uri)) else {
            return Ok(None);
        };
        let cause = files
            .iter()
            .filter_map(|file| head(file, 4096))
            .find(|cause| !cause.is_empty());
        self.delete("/_errors", true)?;
        Ok(cause.map(|cause| String::from_utf8_lossy(&cause).into()))
    }

    fn delete(&self, inside: &str, with_contents: bool) -> Result<()> {
        let path = format!("{}{inside}", self.request.output);
        self.client
            .ask(&["delete", &path, &with_contents.to_string()])
            .map(drop)
    }

    /// Takes back the result of a job that succeeded, but should not have.
    pub fn discard(&self) -> Result<()> {
        self.delete("", true)
    }

    /// `None` if Hadoop no longer has them.
    pub fn counters(&self, group: &str) -> Option<HashMap<String, u64>> {
        let fields = self.client.ask(&["counters", group]).ok()?;
        let counter = |[name, value]: &[String; 2]| Some((name.clone(), value.parse().ok()?));
        fields.as_chunks().0.iter().map(counter).collect()
    }

    pub fn parts(&self) -> Result<Vec<Source>> {
        self.client.list(&self.output_uri)
    }
}

struct Failure {
    cause: String,
    /// Whether the same job might succeed.
    may_pass: bool,
}
