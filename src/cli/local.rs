//! The command line of `wc-local`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use super::destination::protect_inputs;
use super::output::Output;
use super::report::ReportArgs;
use super::summary::SummaryArgs;
use super::text::TextArgs;
use super::{stages, start_progress, warnings};
use crate::input::{Input, Search};
use crate::map::Mapper;
use crate::sum::Wanted;

const EXAMPLES: &str = "\
Examples:
  wc-local book.txt
  wc-local --split unicode --lowercase book.txt --top 20 --format chart
  wc-local --field text --by source shards/ -o counts.tsv
  wc-local --split chinese --encoding gbk --min-length 2 novel.txt --format cloud -o cloud.svg";

/// Count words on this machine, and write one total per word in byte order
#[derive(Parser)]
#[command(name = "wc-local", version, after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// Files, folders and archives, compressed or not. With none, or -, read stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Also keep what each stage of a job would write: map.tsv, sort.tsv, combine.tsv, reduce.tsv
    #[arg(long, value_name = "DIR", allow_hyphen_values = true)]
    stages: Option<PathBuf>,

    #[command(flatten)]
    text: TextArgs,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    summary: SummaryArgs,
}

pub fn main() -> ExitCode {
    super::main(wild::args_os(), run)
}

impl Args {
    /// Lists all that the program writes, and so must not count. None of it may be a named input.
    fn outputs(&self) -> Result<Vec<PathBuf>> {
        let stages = self
            .stages
            .iter()
            .flat_map(|folder| stages::files(folder))
            .map(|path| (path, "--stages"));
        let mut outputs = Vec::from_iter(self.stages.clone());
        for (file, option) in stages.chain(self.report.output.clone().map(|path| (path, "-o"))) {
            let stdin = self.paths.is_empty().then_some(Path::new("-"));
            let inputs = self.paths.iter().map(PathBuf::as_path).chain(stdin);
            protect_inputs(&file, option, inputs.chain(self.text.words.lists()))?;
            outputs.push(file);
        }
        Ok(outputs)
    }
}

fn run(args: Args) -> Result<()> {
    let (options, tokenizer) = (args.text.input_options()?, args.text.words.tokenizer()?);
    let search = Search::new(&options).without_outputs(&args.outputs()?);
    let (sources, mut tally) = search
        .without_lists(args.text.words.lists())
        .sources(&args.paths)?;
    let output = Output::open(
        &args.report,
        options.has_groups(),
        b'\t',
        args.text.memory.on_whole_machine(),
    )?;
    let progress = start_progress(None, &sources, true);
    let input = Input {
        watcher: progress.watcher(),
        ..Input::new(sources, options)
    };

    // The summary has to count the distinct words, so it needs all of them.
    let wanted = if args.summary.summary {
        Wanted::ALL
    } else {
        output.wanted()
    };
    let mapper = Mapper {
        input: &input,
        tokenizer: &tokenizer,
    };
    let (runs, read) = match &args.stages {
        Some(folder) => stages::count(&mapper, folder, output.budget)?,
        None => mapper.count(wanted, output.budget)?,
    };
    progress.finish();
    tally.add(read);
    warnings::check_something_was_read(&input.options, &tally)?;
    warnings::say_all(&tally);
    let distinct = output.write_merged(runs, wanted)?;
    args.summary.say(&tally, Some(distinct));
    Ok(())
}
