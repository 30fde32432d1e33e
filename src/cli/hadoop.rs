//! The command line of `wc-hadoop`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::{ArgMatches, CommandFactory, Parser};

use super::destination::{Destination, protect_inputs};
use super::output::Output;
use super::report::ReportArgs;
use super::summary::SummaryArgs;
use super::summing::{CombineArgs, Resources};
use super::text::TextArgs;
use super::{forward, say, usage_error, warnings};
use crate::hadoop::job::{Client, Count, Hadoop, Job, Request, Shipment, check_plain_path};
use crate::hadoop::task::DISTINCT_COUNTER;
use crate::input::{Input, Item, Options, Search, Tally};
use crate::record::Dialect;
use crate::reduce;
use crate::sum::Wanted;

const EXAMPLES: &str = "\
Examples:
  wc-hadoop books/ counts
  wc-hadoop --field text 'hdfs:///c4/*.json.gz' counts --reducers 20
  wc-hadoop --split chinese --encoding gbk novels counts --top 20 --format chart";

/// Count words on the Hadoop in HADOOP_HOME or on PATH. The output folder gets every total;
/// the options under Report print a report as well
#[derive(Parser)]
#[command(name = "wc-hadoop", version, after_help = EXAMPLES, args_override_self = true)]
#[command(override_usage = "wc-hadoop [OPTIONS] INPUT... OUTPUT")]
pub struct Args {
    /// Files, folders, quoted globs or URIs on Hadoop, and last a new folder for the full counts
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Write N part files [default: by the size of the input and the kind of count]
    #[arg(long, value_name = "N")]
    reducers: Option<NonZeroUsize>,

    /// A Hadoop setting, which wins over this program's
    #[arg(short = 'D', value_name = "KEY=VALUE", value_parser = parse_setting)]
    settings: Vec<(String, String)>,

    /// Print the job as a command, and run no job
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    text: TextArgs,

    #[command(flatten)]
    combine: CombineArgs,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    summary: SummaryArgs,
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let setting = text.split_once('=').filter(|(key, _)| !key.is_empty());
    setting
        .map(|(key, value)| (key.into(), value.into()))
        .ok_or("expected KEY=VALUE")
}

pub fn main() -> ExitCode {
    let arguments: Vec<_> = wild::args_os().collect();
    super::main(arguments.clone(), |args| run(args, &arguments))
}

impl Args {
    fn request(
        &self,
        matches: &ArgMatches,
        options: &Options,
        shipment: &mut Shipment,
    ) -> Result<(Request, &[PathBuf])> {
        let [inputs @ .., output] = &self.paths[..] else {
            bail!(usage_error(TOO_FEW))
        };
        if inputs.is_empty() || inputs.iter().any(|input| input.as_os_str().is_empty()) {
            bail!(usage_error(TOO_FEW));
        }
        let plain = |path: &Path, is_in_list| {
            check_plain_path(path, is_in_list)
                .map(String::from)
                .map_err(|problem| usage_error(&problem))
        };
        let mut request = Request {
            output: plain(output, false)?,
            reducers: self.reducers.map(usize::from),
            settings: self.settings.clone(),
            count: Count {
                ngram: self.text.words.ngram.into(),
                has_groups: options.has_groups(),
                is_listed: !self.text.words.only.is_empty(),
            },
            ..Request::default()
        };
        if request.input_format().is_some() {
            request.inputs = inputs
                .iter()
                .map(|input| plain(input, true))
                .collect::<Result<_>>()?;
        }
        request.mapper = shipment.add_program("wc-map")?;
        request.reducer = shipment.add_program("wc-reduce")?;

        let mut for_mapper = forward::given::<TextArgs>(matches);
        for_mapper.extend(forward::given::<CombineArgs>(matches));
        forward::to_mapper(for_mapper, &mut request, shipment)?;
        Ok((request, inputs))
    }
}

const TOO_FEW: &str = "name at least one input and an output folder";

fn run(args: Args, arguments: &[OsString]) -> Result<()> {
    ensure!(
        !cfg!(windows),
        "jobs cannot be submitted from Windows; use WSL, or a node of the cluster"
    );
    let (options, mut shipment) = (args.text.input_options()?, Shipment::default());
    let matches = &Args::command().try_get_matches_from(arguments)?;
    let (mut request, inputs) = args.request(matches, &options, &mut shipment)?;
    let lists = || args.text.words.lists();
    if let Some(file) = &args.report.output {
        protect_inputs(
            file,
            "-o",
            inputs.iter().map(PathBuf::as_path).chain(lists()),
        )?;
    }
    // `--memory` and `--threads` are for the mappers.
    let output = Output::open(
        &args.report,
        options.has_groups(),
        b'\t',
        Resources::default(),
    )?;

    let hadoop = Hadoop::find()?;
    request.adaptor = shipment.add_adaptor(&hadoop)?;
    let client = Client::start(&hadoop, &request)?;
    let mut search = Search::new(&options)
        .without_lists(lists())
        .without_outputs(args.report.output.as_slice());
    let job = Job::prepare(&client, request, inputs, (&mut search, &options), say)?;
    if args.dry_run {
        let given = forward::given::<ReportArgs>(matches);
        let grouped = (options.has_groups() && !given.is_empty()).then(|| "--grouped".into());
        let report = given
            .iter()
            .map(|option| option.spell().display().to_string())
            .chain(grouped);
        return print_command(
            &job.command(&hadoop, &mut shipment, report.collect())?,
            shipment,
        );
    }

    let examples = job.run(&mut shipment)?;
    drop(shipment);
    let tally = conclude(&job, &options, [search.tally, examples])?;
    client.allow_exit()?;
    let distinct = if args.report.is_asked_for() {
        Some(write_report(&job, output)?)
    } else {
        args.summary
            .summary
            .then(|| job.counter(super::reduce::PROGRAM, DISTINCT_COUNTER))
            .flatten()
    };
    if let Some(tally) = tally {
        args.summary.say(&tally, distinct);
    }
    Ok(())
}

fn print_command(command: &str, shipment: Shipment) -> Result<()> {
    Destination::stdout().fill(|out| Ok(writeln!(out, "{command}")?))?;
    if let Some(folder) = shipment.keep() {
        say(&format!(
            "the command uses files in {}; remove that afterwards",
            folder.display()
        ));
    }
    Ok(())
}

/// Adds the job's counters to what else is `known`, and says what came of the job. Without the
/// counters there is no tally, and nothing to hold against the result.
fn conclude(job: &Job, options: &Options, known: [Tally; 2]) -> Result<Option<Tally>> {
    let (counters, folder) = (job.tally(super::map::PROGRAM), job.output_folder());
    let (has_counters, mut tally) = (counters.is_some(), counters.unwrap_or_default());
    known.into_iter().for_each(|known| tally.add(known));
    if !has_counters {
        warnings::say_all(&tally);
        say(&format!(
            "the result is in {folder}; Hadoop reported no counters"
        ));
        return Ok(None);
    }
    warnings::check_something_was_read(options, &tally)
        .or_else(|error| job.discard().and(Err(error)))?;
    warnings::say_all(&tally);
    say(&format!(
        "counted {} words; the result is in {folder}",
        tally.get(Item::Words)
    ));
    Ok(Some(tally))
}

/// Returns the number of distinct keys.
fn write_report(job: &Job, output: Output) -> Result<u64> {
    let parts = Input::new(job.parts(&reduce::options())?, reduce::options());
    let dialect = Dialect::Exact(b'\t');
    // After a reduce phase each key has one row, so a ranking needs no summing.
    if output.ranks() && job.has_reducers() {
        return output.write(|report| {
            reduce::stream(&parts, dialect, report).and_then(|()| report.finish())
        });
    }
    let (runs, _) = reduce::sum(&parts, dialect, output.budget)?;
    output.write_merged(runs, Wanted::ALL)
}
