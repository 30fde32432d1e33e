//! The last step of every program that gives totals: the report, within its memory, to its place.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};

use super::destination::Destination;
use crate::budget::Budget;
use crate::input::names_binary_file;
use crate::record::Sink;
use crate::report::Settings;
use crate::sum::Runs;

#[derive(Args)]
#[command(next_help_heading = "Answer")]
pub struct OutputArgs {
    /// Write to FILE, which is replaced only by a complete result; .csv, .json and .svg pick the format
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(text_file))]
    pub output: Option<PathBuf>,
}

fn text_file(path: PathBuf) -> Result<PathBuf, &'static str> {
    if names_binary_file(path.as_os_str().as_encoded_bytes()) {
        return Err(
            "that kind of file cannot be written; end the name in .tsv, .csv, .json or .svg",
        );
    }
    Ok(path)
}

impl OutputArgs {
    pub fn open(&self) -> Result<Destination> {
        (self.output.as_deref()).map_or_else(|| Ok(Destination::stdout()), Destination::file)
    }
}

pub struct Answer {
    /// What the report leaves for summing.
    pub budget: Budget,
    for_report: usize,
    settings: Settings,
    destination: Destination,
}

impl Answer {
    pub fn new(
        settings: Settings,
        (memory, threads): (usize, usize),
        destination: Destination,
    ) -> Self {
        let (budget, for_report) = Budget::beside_report(memory, threads, settings.held_words());
        Self {
            budget,
            for_report,
            settings,
            destination,
        }
    }

    /// Has `add` give the report all totals, and finish it.
    pub fn write(self, add: impl FnOnce(&mut dyn Sink) -> Result<()>) -> Result<()> {
        self.destination
            .fill(|out| add(&mut *self.settings.open(out, self.for_report)))
    }

    pub fn write_merged(self, runs: Runs) -> Result<()> {
        let (wanted, budget) = (self.settings.wanted(), self.budget);
        self.write(|report| {
            runs.merge_wanted(wanted, budget, report)
                .and_then(|()| report.finish())
        })
    }
}
