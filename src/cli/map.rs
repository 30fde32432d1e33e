//! The command line of `wc-map`.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;
use clap::Parser;

use super::summing::TASK_MEMORY;
use super::text::TextArgs;
use super::words::Split;
use super::{start_progress, warnings};
use crate::budget::Budget;
use crate::hadoop::task::{Adaptor, Keys};
use crate::hadoop::{self, Task};
use crate::identity::Identity;
use crate::input::{Input, ReadError, Search, Tally};
use crate::map::Mapper;
use crate::record::{FAILURE_LINE, Sink, Writer};

pub(super) const PROGRAM: &str = "wc-map";

/// What a default container leaves beside the JVM and jieba's dictionary.
const TASK_MEMORY_FOR_CHINESE: usize = 48 << 20;

const EXAMPLES: &str = "\
Examples:
  cat book.txt | wc-map | sort | wc-reduce
  wc-map --combine --split unicode --lowercase book.txt | wc-reduce --top 20
  hadoop jar hadoop-streaming.jar -files wc-map,wc-reduce -input IN -output OUT \\
      -mapper wc-map -reducer wc-reduce";

/// Cut text into words, and write each as word TAB 1
#[derive(Parser)]
#[command(name = PROGRAM, version, after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// Files, folders and archives, packed or not. With none, or -, read stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(super) text: TextArgs,
}

/// A pipe's status is that of its last program, so a failure has to reach `wc-reduce` in the data.
pub fn main() -> ExitCode {
    if Task::current().is_some_and(Task::has_adaptor) {
        let decoded = std::env::args_os()
            .map(|argument| hadoop::percent_decoded(argument.as_encoded_bytes()));
        return super::main(decoded, run);
    }
    let status = super::main(wild::args_os(), run);
    if status != ExitCode::SUCCESS && !io::stdout().is_terminal() && !writes_to_an_input() {
        let _ = writeln!(io::stdout(), "{FAILURE_LINE}");
    }
    status
}

/// The arguments may be what has failed, so each of them is taken for a path that might be read.
fn writes_to_an_input() -> bool {
    let Some(stdout) = Identity::of_stdout() else {
        return false;
    };
    let names_stdout = |argument: OsString| {
        let value = argument.as_encoded_bytes().split_once_str("=");
        stdout.is_at(argument.as_ref())
            || value.is_some_and(|(_, value)| stdout.is_at(&value.to_path_lossy()))
    };
    Identity::of_stdin().as_ref() == Some(&stdout) || wild::args_os().skip(1).any(names_stdout)
}

fn run(Args { paths, text }: Args) -> Result<()> {
    let task = Task::current();
    let adaptor = task.and_then(Task::adaptor);
    let (tokenizer, options) = (text.words.tokenizer()?, text.input_options()?);
    let in_container = if text.words.split == Split::Chinese {
        TASK_MEMORY_FOR_CHINESE
    } else {
        TASK_MEMORY
    };
    let (memory, threads) = text.memory.or_share_of(task, in_container);
    let is_safe = adaptor.is_some() || task.is_some_and(Task::allows_summing);
    let sums = !text.combine.no_combine && (text.combine.combine || is_safe);
    let budget = sums.then(|| Budget::new(memory, threads));

    let words_hold_tabs = text.words.split == Split::Space;
    let mut sink: Box<dyn Sink> = match (&adaptor, task) {
        (Some(adaptor), _) => Box::new(adaptor.shuffle()),
        (None, Some(task)) => Box::new(Writer::new(
            io::stdout(),
            task.map_separator(Keys {
                hold_tabs: words_hold_tabs,
                hold_spaces: tokenizer.unit.most_words() > 1,
                have_groups: options.has_groups(),
            })?,
        )),
        (None, None) => Box::new(Writer::new(io::stdout(), b'\t')),
    };
    let (sources, mut tally) = match adaptor.as_ref().map(Adaptor::split).transpose()?.flatten() {
        Some(split) => (split, Tally::default()),
        None => {
            let search = Search::new(&options).without_lists(text.words.lists());
            let (mut sources, tally) = search.sources(&paths)?;
            // In a task, stdin is the lines that Hadoop has made of a file.
            if let (Some(task), Some(stdin)) =
                (task, sources.iter_mut().find(|source| source.is_stdin()))
            {
                *stdin = task.lines(
                    task.framing(
                        words_hold_tabs || tokenizer.skip.is_some() || options.once_per_document,
                    )?,
                    &options,
                )?;
            }
            (sources, tally)
        }
    };
    let mut input = Input::new(sources, options);
    if task.is_some_and(|task| !task.is_alone()) {
        input.window = input.window.min(Budget::for_window(
            text.memory.memory.unwrap_or(TASK_MEMORY),
        ));
    }
    // Words that scroll by on the terminal would run through the bar.
    let progress = start_progress(task, &input.sources, sums || !io::stdout().is_terminal());
    input.watcher = progress.watcher();

    let mapper = Mapper {
        input: &input,
        tokenizer: &tokenizer,
    };
    let read = match budget {
        None => mapper.list(memory, &mut *sink),
        // Several sorted runs are the worst case of Hadoop's quicksort, but the best of our reducer.
        Some(budget) => mapper.combine(budget, adaptor.is_some(), &mut *sink, || progress.clear()),
    };
    tally.add(read.map_err(|error| match ReadError::behind(&error) {
        Some(ReadError::WindowTooLarge { .. }) if task.is_some() => {
            anyhow!("{error:#}; raise --memory to twice its window, and -D mapreduce.map.memory.mb by both")
        }
        _ => error,
    })?);
    if let Some(adaptor) = &adaptor {
        adaptor.leave_examples(&tally)?;
    }
    sink.finish()?;
    progress.finish();
    if task.is_none() {
        warnings::check_something_was_read(&input.options, &tally)?;
    }
    if adaptor.is_none() {
        warnings::say_all(&tally);
    }
    if let Some(task) = task {
        task.reporter(PROGRAM).count_all(&tally, progress.bytes());
    }
    Ok(())
}
