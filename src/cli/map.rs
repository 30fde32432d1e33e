//! The command line of `wc-map`, which runs in a shell, in a plain Streaming job, or in a job of
//! `wc-hadoop`. [`Mode`] holds all that differs between the three.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;
use clap::Parser;

use super::summary::SummaryArgs;
use super::summing::{CombineArgs, TASK_MEMORY};
use super::text::TextArgs;
use super::words::Split;
use super::{start_progress, warnings};
use crate::budget::Budget;
use crate::hadoop::task::{Adaptor, Keys};
use crate::hadoop::{self, Task};
use crate::identity::Identity;
use crate::input::{Input, Options, ReadError, Search, Source, Tally};
use crate::map::Mapper;
use crate::progress::Progress;
use crate::record::{FAILURE_LINE, Sink, Writer};
use crate::words::{Pieces, Tokenizer};

pub(super) const PROGRAM: &str = "wc-map";

/// A default container leaves this much beside the JVM and jieba's dictionary.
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
    /// Files, folders and archives, compressed or not. With none, or -, read stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(super) text: TextArgs,

    #[command(flatten)]
    combine: CombineArgs,

    #[command(flatten)]
    summary: SummaryArgs,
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

enum Mode {
    Shell,
    /// Stdin is the lines that Hadoop has made of a file, and stdout takes lines.
    Streaming(Task),
    /// Both pipes carry the messages of `wc-hadoop`'s adaptor.
    Adaptor(Task, Adaptor),
}

impl Mode {
    fn current() -> Self {
        match Task::current() {
            None => Self::Shell,
            Some(task) => task.adaptor().map_or(Self::Streaming(task), |adaptor| {
                Self::Adaptor(task, adaptor)
            }),
        }
    }

    fn task(&self) -> Option<Task> {
        match *self {
            Self::Shell => None,
            Self::Streaming(task) | Self::Adaptor(task, _) => Some(task),
        }
    }

    /// Whether the result is sure to be the same if the mapper sums.
    fn allows_summing(&self) -> bool {
        match self {
            Self::Shell => false,
            Self::Streaming(task) => task.allows_summing(),
            Self::Adaptor(..) => true,
        }
    }

    fn sink(&self, tokenizer: &Tokenizer, options: &Options) -> Result<Box<dyn Sink>> {
        let keys = Keys {
            hold_tabs: tokenizer.pieces == Pieces::Space,
            hold_spaces: tokenizer.unit.most_words() > 1,
            have_groups: options.has_groups(),
        };
        Ok(match self {
            Self::Shell => Box::new(Writer::new(io::stdout(), b'\t')),
            Self::Streaming(task) => Box::new(Writer::new(io::stdout(), task.map_separator(keys)?)),
            Self::Adaptor(_, adaptor) => Box::new(adaptor.shuffle()),
        })
    }

    fn sources(
        &self,
        args: &Args,
        tokenizer: &Tokenizer,
        options: &Options,
    ) -> Result<(Vec<Source>, Tally)> {
        if let Self::Adaptor(_, adaptor) = self
            && let Some(split) = adaptor.split()?
        {
            return Ok((split, Tally::default()));
        }
        let (mut sources, tally) = Search::new(options)
            .without_lists(args.text.words.lists())
            .sources(&args.paths)?;
        if let (Some(task), Some(stdin)) = (
            self.task(),
            sources.iter_mut().find(|source| source.is_stdin()),
        ) {
            let needs_exact_lines = tokenizer.pieces == Pieces::Space
                || tokenizer.skip.is_some()
                || options.once_per_document;
            *stdin = task.lines(task.framing(needs_exact_lines)?, options)?;
        }
        Ok((sources, tally))
    }

    fn progress(&self, sources: &[Source], sums: bool) -> Arc<Progress> {
        let (Self::Adaptor(task, adaptor), Some(total @ 1..)) = (self, Source::total_len(sources))
        else {
            // Words that scroll by on the terminal would run through the bar.
            return start_progress(self.task(), sources, sums || !io::stdout().is_terminal());
        };
        let (reporter, show_fraction) = (task.reporter(PROGRAM), adaptor.progress());
        Arc::new(Progress::status(move |bytes| {
            reporter.show_bytes_read(bytes);
            // Some bytes are read twice, so the sum can pass the total.
            show_fraction(bytes.min(total) as f64 / total as f64);
        }))
    }

    /// Says what the mapper has noticed. A task sees only a part of the input, so that may be empty.
    fn report(&self, tally: &Tally, options: &Options) -> Result<()> {
        match self {
            Self::Shell => warnings::check_something_was_read(options, tally)
                .map(|()| warnings::say_all(tally)),
            Self::Streaming(_) => {
                warnings::say_all(tally);
                Ok(())
            }
            Self::Adaptor(_, adaptor) => adaptor.leave_examples(tally),
        }
    }
}

fn run(args: Args) -> Result<()> {
    let (mode, text) = (Mode::current(), &args.text);
    let (task, options, tokenizer) = (mode.task(), text.input_options()?, text.words.tokenizer()?);
    let in_container = if text.words.split == Split::Chinese {
        TASK_MEMORY_FOR_CHINESE
    } else {
        TASK_MEMORY
    };
    let resources = text.memory.in_task(task, in_container);
    let sums = !args.combine.no_combine && (args.combine.combine || mode.allows_summing());

    let mut sink = mode.sink(&tokenizer, &options)?;
    let (sources, mut tally) = mode.sources(&args, &tokenizer, &options)?;
    let (progress, size) = (mode.progress(&sources, sums), Source::total_len(&sources));
    let mut input = Input {
        watcher: progress.watcher(),
        ..Input::new(sources, options)
    };
    if task.is_some_and(|task| !task.is_alone()) {
        input.window = input.window.min(Budget::for_window(
            text.memory.memory.unwrap_or(TASK_MEMORY),
        ));
    }

    let mapper = Mapper {
        input: &input,
        tokenizer: &tokenizer,
    };
    let read = if sums {
        // Several sorted runs are the worst case of Hadoop's quicksort, but the best of our reducer.
        let sorts_each = matches!(mode, Mode::Adaptor(..));
        mapper.combine(
            Budget::new(resources.memory, resources.threads),
            sorts_each,
            &mut *sink,
            || progress.clear(),
        )
    } else {
        mapper.list(resources.memory, &mut *sink)
    };
    tally.add(read.map_err(|error| match ReadError::behind(&error) {
        Some(ReadError::WindowTooLarge { .. }) if task.is_some() => {
            anyhow!("{error:#}; raise --memory to twice its window, and -D mapreduce.map.memory.mb by both")
        }
        _ => error,
    })?);
    progress.finish();
    mode.report(&tally, &input.options)?;
    sink.finish()?;
    if let Some(task) = task {
        task.reporter(PROGRAM)
            .count_all(&tally, size.unwrap_or(progress.bytes()));
    }
    args.summary.say(&tally, None);
    Ok(())
}
