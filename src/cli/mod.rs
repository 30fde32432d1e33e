//! Arguments and environment into settings; errors into a message and an exit status.

mod destination;
mod forward;
pub mod hadoop;
mod input;
pub mod local;
pub mod map;
mod messages;
mod output;
pub mod reduce;
mod report;
mod stages;
mod summary;
mod summing;
mod text;
mod warnings;
mod words;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use clap::{CommandFactory, Parser};

use crate::hadoop::Task;
use crate::hadoop::job::Interrupted;
use crate::input::Source;
use crate::progress::Progress;
use crate::threads::lock;
use messages::{say, usage_error};

/// Returns all programs, for their manuals and for messages.
pub fn commands() -> Vec<clap::Command> {
    vec![
        map::Args::command(),
        reduce::Args::command(),
        local::Args::command(),
        hadoop::Args::command(),
    ]
}

/// Parses the arguments and calls `run`. The status is 0, 1 for a failure, or 2 for wrong usage.
fn main<Args: Parser>(
    arguments: impl IntoIterator<Item = OsString>,
    run: impl FnOnce(Args) -> Result<()>,
) -> ExitCode {
    #[cfg(target_os = "linux")]
    widen_pipes();
    let mut command = Args::command();
    messages::PROGRAM.get_or_init(|| command.get_name().into());
    let Err(error) = without_panic(|| {
        let matches = command.try_get_matches_from_mut(arguments)?;
        run(Args::from_arg_matches(&matches)?)
    }) else {
        return ExitCode::SUCCESS;
    };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        if !usage.use_stderr() {
            usage.exit();
        }
        return fail(&format!("{}; see --help", messages::explain(usage)), 2);
    }
    // `head` may stop reading when it likes, but Hadoop going away means that counts are lost.
    let cause = error.downcast_ref::<io::Error>().map(io::Error::kind);
    if cause == Some(io::ErrorKind::BrokenPipe) && Task::current().is_none() {
        return ExitCode::SUCCESS;
    }
    if error.is::<Interrupted>() {
        return ExitCode::from(Interrupted::STATUS);
    }
    fail(&format!("{error:#}"), 1)
}

fn fail(cause: &str, status: u8) -> ExitCode {
    say(cause);
    if let Some(task) = Task::current().filter(|task| task.has_adaptor()) {
        task.leave_cause(&format!("{}: {cause}", messages::program()));
    }
    ExitCode::from(status)
}

/// A library's panic on damaged input is caught where it happens, and must print nothing. Any
/// other becomes an error like the rest.
fn without_panic(run: impl FnOnce() -> Result<()>) -> Result<()> {
    static LAST: Mutex<String> = Mutex::new(String::new());
    panic::set_hook(Box::new(|report| *lock(&LAST) = report.to_string()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    outcome.unwrap_or_else(|_| Err(anyhow!("a fault in the program: {}", lock(&LAST))))
}

/// A default pipe holds half a block, so its two ends take turns instead of working side by side.
#[cfg(target_os = "linux")]
fn widen_pipes() {
    use rustix::pipe::{fcntl_getpipe_size, fcntl_setpipe_size};
    use std::os::fd::AsFd;

    const SIZE: usize = 2 * crate::input::BLOCK_SIZE;
    for end in [io::stdin().as_fd(), io::stdout().as_fd()] {
        if fcntl_getpipe_size(end).is_ok_and(|size| size < SIZE) {
            // A refusal costs only speed.
            let _ = fcntl_setpipe_size(end, SIZE);
        }
    }
}

/// Shows Hadoop's status line in a task, a bar at a terminal if it `wants_bar`, and otherwise nothing.
fn start_progress(task: Option<Task>, sources: &[Source], wants_bar: bool) -> Arc<Progress> {
    Arc::new(if let Some(task) = task {
        let reporter = task.reporter(messages::program());
        Progress::status(move |bytes| reporter.show_bytes_read(bytes))
    } else if is_stdin(sources) && io::stdin().is_terminal() {
        let end = if cfg!(windows) {
            "Ctrl-Z, Enter"
        } else {
            "Ctrl-D"
        };
        say(&format!(
            "waiting for input; end it with {end}, or name a file (see --help)"
        ));
        Progress::hidden()
    } else if wants_bar && io::stderr().is_terminal() {
        Progress::bar(Source::total_len(sources))
    } else {
        Progress::hidden()
    })
}

fn is_stdin(sources: &[Source]) -> bool {
    matches!(sources, [source] if source.is_stdin())
}
