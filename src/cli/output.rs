//! The last step of every program that gives totals: the report, within its memory, to its destination.

use anyhow::Result;

use super::destination::Destination;
use super::report::ReportArgs;
use super::summing::Resources;
use crate::budget::Budget;
use crate::record::{Counted, Sink};
use crate::report::Settings;
use crate::sum::{Runs, Wanted, merge_wanted};

pub struct Output {
    /// Summing gets the memory that the report leaves.
    pub budget: Budget,
    for_report: usize,
    settings: Settings,
    destination: Destination,
}

impl Output {
    /// Opens the destination at once, so that a mistake in it shows before any work is done.
    pub fn open(
        args: &ReportArgs,
        has_groups: bool,
        separator: u8,
        resources: Resources,
    ) -> Result<Self> {
        let settings = args.settings(has_groups, separator);
        let (budget, for_report) =
            Budget::beside_report(resources.memory, resources.threads, settings.held_words());
        Ok(Self {
            budget,
            for_report,
            settings,
            destination: args.destination()?,
        })
    }

    pub fn wanted(&self) -> Wanted {
        self.settings.wanted()
    }

    /// Whether the report ranks its rows, and so takes them in any order.
    pub fn ranks(&self) -> bool {
        self.settings.top.is_some()
    }

    /// Calls `add`, which has to give the report all totals and finish it. Returns how many there were.
    pub fn write(self, add: impl FnOnce(&mut dyn Sink) -> Result<()>) -> Result<u64> {
        self.destination.fill(|out| {
            let mut report = Counted::new(self.settings.open(out, self.for_report)?);
            add(&mut report).map(|()| report.rows)
        })
    }

    /// Merges the runs into the report, and may leave out the totals that are not `wanted`.
    pub fn write_merged(self, runs: Runs, wanted: Wanted) -> Result<u64> {
        let budget = self.budget;
        self.write(|report| {
            merge_wanted(runs, wanted, budget, report).and_then(|()| report.finish())
        })
    }
}
