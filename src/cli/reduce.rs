//! The command line of `wc-reduce`, which runs in a shell, in a plain Streaming job, or in a job of
//! `wc-hadoop`. Each of the three has a function of its own.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;

use super::destination::protect_inputs;
use super::output::Output;
use super::report::{OutputFormat, ReportArgs};
use super::summing::{MemoryArgs, TASK_MEMORY};
use super::{is_stdin, start_progress, warnings};
use crate::budget::Budget;
use crate::hadoop::Task;
use crate::hadoop::task::{Adaptor, DISTINCT_COUNTER};
use crate::input::{Content, Input, Search, Source};
use crate::progress::Progress;
use crate::record::{Counted, Dialect, Sink};
use crate::reduce;
use crate::sum::Adjacent;

pub(super) const PROGRAM: &str = "wc-reduce";

const EXAMPLES: &str = "\
Examples:
  wc-map book.txt | sort | wc-reduce
  wc-reduce monday.tsv tuesday.tsv > both.tsv
  wc-reduce --top 20 --format chart job-output/
  wc-reduce --grouped --top 10 per-file.tsv -o top.csv";

/// Sum lines of word TAB count, sorted or not, and write one total per word in byte order
#[derive(Parser)]
#[command(name = PROGRAM, version, after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// Files of counts and folders of them, such as a job's output. With none, or -, read stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The lines are word TAB group TAB count: rank within each group, and show the group apart
    #[arg(long)]
    grouped: bool,

    #[command(flatten)]
    memory: MemoryArgs,

    #[command(flatten)]
    report: ReportArgs,
}

pub fn main() -> ExitCode {
    super::main(wild::args_os(), run)
}

fn run(args: Args) -> Result<()> {
    // Named files have not been through the shuffle, even inside a task.
    let reads_only_stdin = args.paths.iter().all(|path| path == Path::new("-"));
    match Task::current().filter(|_| reads_only_stdin) {
        None => in_shell(&args),
        Some(task) => match task.adaptor() {
            None => in_streaming(&args, task),
            Some(adaptor) => behind_adaptor(&args, task, &adaptor),
        },
    }
}

/// The records come in any order, and may have been edited.
fn in_shell(args: &Args) -> Result<()> {
    let options = reduce::options();
    let search = Search::new(&options).without_outputs(args.report.output.as_slice());
    let (sources, mut tally) = search.sources(&args.paths)?;
    // A named input may be the output, since that is how new counts are merged into earlier ones.
    if let Some(output) = &args.report.output
        && sources.iter().any(Source::is_stdin)
    {
        protect_inputs(output, "-o", [Path::new("-")])?;
    }
    let output = Output::open(
        &args.report,
        args.grouped,
        b'\t',
        args.memory.on_whole_machine(),
    )?;
    // At the end of a pipe, the bar is wc-map's.
    let progress = start_progress(
        None,
        &sources,
        !is_stdin(&sources) || sources[0].size.is_some(),
    );
    let input = Input {
        watcher: progress.watcher(),
        ..Input::new(sources, options)
    };
    let (runs, read) = reduce::sum(&input, Dialect::Edited, output.budget)?;
    progress.finish();
    tally.add(read);
    warnings::check_something_was_read(&input.options, &tally)?;
    warnings::say_all(&tally);
    let wanted = output.wanted();
    output.write_merged(runs, wanted).map(drop)
}

/// Hadoop has sorted the records, and as a combiner the program has to keep their order.
fn in_streaming(args: &Args, task: Task) -> Result<()> {
    check_report_fits(&args.report, task)?;
    let wire = task.reduce_wire()?;
    let output = Output::open(
        &args.report,
        args.grouped,
        wire.output,
        args.memory.on_whole_machine(),
    )?;
    let progress = start_progress(Some(task), &[], false);
    output.write(|report| {
        let mut totals = wire.guard(Adjacent::new(report));
        reduce::stream(
            &shuffled(&progress),
            Dialect::Exact(wire.input),
            &mut totals,
        )?;
        totals.finish()
    })?;
    progress.finish();
    Ok(())
}

/// Each mapper's records come as sorted runs, which Hadoop has not merged.
fn behind_adaptor(args: &Args, task: Task, adaptor: &Adaptor) -> Result<()> {
    let resources = args.memory.in_task(Some(task), TASK_MEMORY);
    let budget = Budget::new(resources.memory, resources.threads);
    let progress = start_progress(Some(task), &[], false);
    let (runs, _) = reduce::sum(&shuffled(&progress), Dialect::Exact(b'\t'), budget)?;
    let mut part_file = Counted::new(Box::new(adaptor.part_file()));
    runs.merge_into(budget, &mut part_file)?;
    progress.finish();
    task.reporter(PROGRAM)
        .count(DISTINCT_COUNTER, part_file.rows);
    part_file.finish()
}

/// What Hadoop writes to a reducer is never compressed or in another encoding.
fn shuffled(progress: &std::sync::Arc<Progress>) -> Input {
    let open = || {
        Ok(Content::Lines {
            lines: Box::new(io::stdin()),
            is_start: false,
        })
    };
    Input {
        // Dropping one would move its word out of the order that a combiner has to keep.
        keeps_boms: true,
        watcher: progress.watcher(),
        ..Input::new(
            vec![Source::new(Source::STDIN, None, open)],
            reduce::options(),
        )
    }
}

/// A task sees only part of the data, unless it is the job's one reducer.
fn check_report_fits(report: &ReportArgs, task: Task) -> Result<()> {
    const CURE: &str = "run wc-reduce on the job's output folder instead, or use wc-hadoop";
    let arguments: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|argument| argument.to_string_lossy().into())
        .collect();
    let changes_rows =
        report.top.is_some() || report.min_count.is_some() || report.format() != OutputFormat::Tsv;
    ensure!(
        !changes_rows || !task.may_be_combiner(&arguments),
        "--top, --min-count and --format would give wrong totals in a combiner; {CURE}"
    );
    ensure!(
        report.top.is_none() || !task.has_several_reducers(),
        "--top would give a partial ranking in one reducer of several; {CURE}"
    );
    ensure!(
        report.format() == OutputFormat::Tsv,
        "--format cannot be used in a reducer, since Hadoop rewrites each line; {CURE}"
    );
    Ok(())
}
