//! What the programs write to stderr: one line for each thing to say.

use std::io::{self, Write};
use std::sync::OnceLock;

use clap::error::{ContextKind, ErrorKind};

/// Starts every line.
pub static PROGRAM: OnceLock<String> = OnceLock::new();

pub fn program() -> &'static str {
    PROGRAM.get().map_or("", String::as_str)
}

pub fn say(message: &str) {
    // There is nowhere left to report that this failed.
    let _ = io::stderr().write_all(line(message).as_bytes());
}

/// Makes one line of the message, even if a file's name holds a line end or an escape sequence.
fn line(message: &str) -> String {
    let mut line = format!("{}: ", program());
    for c in message.chars() {
        if c.is_control() {
            line.extend(c.escape_default())
        } else {
            line.push(c)
        }
    }
    line + "\n"
}

pub fn usage_error(problem: &str) -> anyhow::Error {
    clap::Error::raw(ErrorKind::ArgumentConflict, problem).into()
}

/// Returns clap's message and tip, without the usage text.
pub fn explain(usage: &clap::Error) -> String {
    if let Some(elsewhere) = other_programs_option(usage) {
        return elsewhere;
    }
    let text = usage.to_string();
    let lines = text.trim_start_matches("error: ").lines().map(str::trim);
    let lines =
        lines.take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    lines.join(" ").replace(" tip: ", "; ")
}

fn other_programs_option(usage: &clap::Error) -> Option<String> {
    let unknown = (usage.kind() == ErrorKind::UnknownArgument).then_some(usage)?;
    let option = unknown.get(ContextKind::InvalidArg)?.to_string();
    let is_it = |arg: &clap::Arg| {
        let long = arg.get_long().map(|long| format!("--{long}"));
        [long, arg.get_short().map(|short| format!("-{short}"))].contains(&Some(option.clone()))
    };
    let commands = super::commands();
    let owners = commands
        .iter()
        .filter(|command| command.get_arguments().any(is_it));
    let owners: Vec<_> = owners.map(clap::Command::get_name).collect();
    (!owners.is_empty()).then(|| format!("{option} is an option of {}", owners.join(", ")))
}
