//! The command line of `wc-hadoop`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::{ArgMatches, CommandFactory, Parser};

use super::answer::Answer;
use super::destination::Destination;
use super::report::ReportArgs;
use super::summing::{DEFAULT_MEMORY, cores, parse_memory};
use super::text::TextArgs;
use super::{forward, say, usage_error, warnings};
use crate::hadoop::job::{Client, Hadoop, Job, Request, Shipment, check_plain_path};
use crate::input::{Input, Item, Search};
use crate::record::Dialect;
use crate::reduce;

const EXAMPLES: &str = "\
Examples:
  wc-hadoop books/ counts
  wc-hadoop --field text 'hdfs:///c4/*.json.gz' counts --reducers 20
  wc-hadoop --split chinese --encoding gbk novels counts --top 20 --format chart";

/// Count words on the Hadoop in HADOOP_HOME or on PATH. With an option for the answer, print that too
#[derive(Parser)]
#[command(name = "wc-hadoop", version, after_help = EXAMPLES, args_override_self = true)]
#[command(override_usage = "wc-hadoop [OPTIONS] INPUT... OUTPUT")]
pub struct Args {
    /// Files, folders, quoted globs or URIs on Hadoop, and last a new folder for the full counts
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Write N part files
    #[arg(long, value_name = "N")]
    reducers: Option<NonZeroUsize>,

    /// A Hadoop setting, which wins over this program's
    #[arg(short = 'D', value_name = "KEY=VALUE", value_parser = parse_setting)]
    settings: Vec<(String, String)>,

    /// Print the job as a command, and run no job
    #[arg(long)]
    dry_run: bool,

    /// What `--memory` means after `--`
    #[arg(long, hide = true, value_parser = parse_memory)]
    answer_memory: Option<usize>,

    #[command(flatten)]
    text: TextArgs,

    #[command(flatten)]
    report: ReportArgs,
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let setting = text.split_once('=').filter(|(key, _)| !key.is_empty());
    setting
        .map(|(key, value)| (key.into(), value.into()))
        .ok_or("expected KEY=VALUE")
}

pub fn main() -> ExitCode {
    let mut arguments: Vec<_> = wild::args_os().collect();
    for argument in arguments
        .iter_mut()
        .skip_while(|argument| *argument != "--")
    {
        if let Some(rest) = argument
            .to_str()
            .and_then(|text| text.strip_prefix("--memory"))
        {
            *argument = format!("--answer-memory{rest}").into();
        }
    }
    let arguments = super::without_divider(arguments.into_iter());
    super::main(arguments.clone(), |args| run(args, &arguments))
}

impl Args {
    fn request(
        &self,
        matches: &ArgMatches,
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

        forward::to_mapper(forward::given::<TextArgs>(matches), &mut request, shipment)?;
        Ok((request, inputs))
    }
}

const TOO_FEW: &str = "name at least one input and an output folder";

fn run(args: Args, arguments: &[OsString]) -> Result<()> {
    ensure!(
        !cfg!(windows),
        "jobs cannot be submitted from Windows; use WSL, or a node of the cluster"
    );
    let mut shipment = Shipment::default();
    let input = args.text.input_options()?;
    let matches = &Args::command().try_get_matches_from(arguments)?;
    let (mut request, inputs) = args.request(matches, &mut shipment)?;
    let hadoop = Hadoop::find()?;
    request.adaptor = shipment.add_adaptor(&hadoop)?;
    let (client, output) = (Client::start(&hadoop, &request)?, request.output.clone());
    let mut search = Search::new(&input).without_lists(args.text.words.lists());
    let job = Job::prepare(&client, request, inputs, (&mut search, &input), say)?;
    let answer_options = forward::given::<ReportArgs>(matches);

    if args.dry_run {
        let options = answer_options
            .iter()
            .map(|option| option.spell().display().to_string());
        let command = job.command(&hadoop, &mut shipment, options.collect())?;
        Destination::stdout().fill(|out| Ok(writeln!(out, "{command}")?))?;
        if let Some(folder) = shipment.keep() {
            say(&format!(
                "the command uses copies in {}; remove that afterwards",
                folder.display()
            ));
        }
        return Ok(());
    }

    let mut tally = search.tally;
    tally.add(job.run(&mut shipment)?);
    match job.counters(super::map::PROGRAM) {
        Some(counters) => {
            tally.add(counters);
            warnings::check_something_was_read(&input, &tally)
                .or_else(|error| job.discard().and(Err(error)))?;
            warnings::say_all(&tally);
            say(&format!(
                "counted {} words; the result is in {output}",
                tally.get(Item::Words)
            ));
        }
        None => say(&format!(
            "the result is in {output}; Hadoop reported no counters"
        )),
    }
    drop(shipment);
    client.allow_exit()?;
    if answer_options.is_empty() {
        return Ok(());
    }
    let memory = (args.answer_memory.unwrap_or(DEFAULT_MEMORY), cores());
    let answer = Answer::new(
        args.report.settings(b'\t', None),
        memory,
        Destination::stdout(),
    );
    let (runs, _) = reduce::sum(
        &Input::new(job.parts(&reduce::options())?, reduce::options()),
        Dialect::Exact(b'\t'),
        answer.budget,
    )?;
    answer.write_merged(runs)
}
