//! The command line of `wc-reduce`.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;

use super::answer::{Answer, OutputArgs};
use super::destination::protect_inputs;
use super::report::{Format, ReportArgs};
use super::summing::{MemoryArgs, TASK_MEMORY};
use super::{is_stdin, start_progress, warnings};
use crate::budget::Budget;
use crate::hadoop::Task;
use crate::hadoop::task::Adaptor;
use crate::input::{Content, Input, Search, Source};
use crate::record::{Dialect, Sink};
use crate::reduce;
use crate::sum::Adjacent;

const EXAMPLES: &str = "\
Examples:
  wc-map book.txt | sort | wc-reduce
  wc-reduce monday.tsv tuesday.tsv > both.tsv
  wc-reduce --top 20 --format chart job-output/
  wc-reduce --top all --min-count 5 --format csv counts.tsv > counts.csv";

/// Sum lines of word TAB count, sorted or not, and write one total per word in byte order
#[derive(Parser)]
#[command(name = "wc-reduce", version, after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// Files of counts and folders of them, such as a job's output. With none, or -, read stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    memory: MemoryArgs,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    /// A task sees only part of the data, unless it is the job's one reducer.
    fn check_fit_for(&self, task: Task) -> Result<()> {
        const CURE: &str = "run wc-reduce on the job's output folder instead, or use wc-hadoop";
        let arguments = std::env::args_os().skip(1);
        let arguments: Vec<String> = arguments.map(|a| a.to_string_lossy().into()).collect();
        let format = self.report.format(self.output.output.as_deref());
        let drops_words = self.report.top.is_some() || self.report.min_count.is_some();
        ensure!(
            !(drops_words || format != Format::Tsv) || !task.may_be_combiner(&arguments),
            "--top, --min-count and --format would give wrong totals in a combiner; {CURE}"
        );
        ensure!(
            self.report.top.is_none() || !task.has_several_reducers(),
            "--top would give a partial answer in one reducer of several; {CURE}"
        );
        ensure!(
            format == Format::Tsv,
            "--format cannot be used in a reducer, since Hadoop rewrites each line; {CURE}"
        );
        Ok(())
    }
}

pub fn main() -> ExitCode {
    super::main(wild::args_os(), run)
}

/// What Hadoop writes to a reducer is never packed or in another encoding.
fn shuffled() -> Source {
    Source::new(Source::STDIN, None, || {
        Ok(Content::Lines {
            lines: Box::new(io::stdin()),
            is_start: false,
        })
    })
}

/// Each mapper's records come as sorted runs, which Hadoop has not merged.
fn sum_blocks(args: &Args, task: Task, adaptor: &Adaptor) -> Result<()> {
    let (memory, threads) = args.memory.or_share_of(Some(task), TASK_MEMORY);
    let budget = Budget::new(memory, threads);
    let progress = start_progress(Some(task), &[], false);
    let input = Input {
        watcher: progress.watcher(),
        ..Input::new(vec![shuffled()], reduce::options())
    };
    let mut part_file = adaptor.part_file();
    reduce::sum(&input, Dialect::Exact(b'\t'), budget)?
        .0
        .merge_into(budget, &mut part_file)?;
    progress.finish();
    part_file.finish()
}

fn run(args: Args) -> Result<()> {
    let options = reduce::options();
    let search = Search::new(&options).without_outputs(args.output.output.as_slice());
    let (mut sources, mut tally) = search.sources(&args.paths)?;
    let reads_stdin = is_stdin(&sources);
    // A named input may be the output, since that is how new counts are merged into stored ones.
    if let Some(output) = &args.output.output
        && sources.iter().any(Source::is_stdin)
    {
        protect_inputs(output, "-o", [Path::new("-")])?;
    }
    // Named files have not been through the shuffle, even inside a task.
    let task = Task::current().filter(|_| reads_stdin);
    if let (Some(task), Some(adaptor)) = (task, task.and_then(Task::adaptor)) {
        return sum_blocks(&args, task, &adaptor);
    }
    if let Some(task) = task {
        args.check_fit_for(task)?;
    }
    let shuffle = task.map(Task::reduce_wire).transpose()?;
    let settings = args.report.settings(
        shuffle.map_or(b'\t', |wire| wire.output),
        args.output.output.as_deref(),
    );
    let answer = Answer::new(
        settings,
        args.memory.or_whole_machine(),
        args.output.open()?,
    );

    // At the end of a pipe, the bar is wc-map's.
    let wants_bar = !reads_stdin || sources[0].size.is_some();
    let progress = start_progress(task, &sources, wants_bar);
    if task.is_some() {
        sources = vec![shuffled()];
    }
    let input = Input {
        // Dropping one would move its word out of the order that a combiner has to keep.
        keeps_boms: task.is_some(),
        watcher: progress.watcher(),
        ..Input::new(sources, options)
    };
    if let Some(wire) = shuffle {
        answer.write(|report| {
            let mut totals = wire.guard(Adjacent::new(report));
            reduce::stream(&input, Dialect::Exact(wire.input), &mut totals)?;
            totals.finish()
        })?;
    } else {
        let (runs, read) = reduce::sum(&input, Dialect::Edited, answer.budget)?;
        progress.clear();
        tally.add(read);
        warnings::check_something_was_read(&input.options, &tally)?;
        warnings::say_all(&tally);
        answer.write_merged(runs)?;
    }
    progress.finish();
    Ok(())
}
