//! Connects the stages from records to totals.

use std::sync::Mutex;

use anyhow::Result;

use crate::budget::Budget;
use crate::input::{Feed, Format, Input, Options, Tally};
use crate::record::{self, Dialect, Sink};
use crate::sum::{Runs, Summer};
use crate::threads::lock;

/// Files of counts are decompressed and decoded as any others, but have no fields.
pub fn options() -> Options {
    Options {
        format: Some(Format::Counts),
        ..Options::default()
    }
}

/// Sums records in any order. The totals come from merging the runs.
pub fn sum(input: &Input, dialect: Dialect, budget: Budget) -> Result<(Runs, Tally)> {
    let runs = Runs::watched(input.watcher.clone());
    let (_, tally) = input.read(record::CUT, budget.threads, |feed| {
        let mut summer = Summer::new(&runs, budget)?;
        feed.for_each_block(|block, _| {
            record::read_block(block, dialect, |records| summer.add(records))
        })?;
        summer.finish()
    })?;
    Ok((runs, tally))
}

/// Adds each record to `sink` as it comes.
pub fn stream(input: &Input, dialect: Dialect, sink: &mut dyn Sink) -> Result<()> {
    let sink = Mutex::new(sink);
    let work = |feed: &Feed| {
        let mut sink = lock(&sink);
        feed.for_each_block(|block, _| {
            record::read_block(block, dialect, |records| {
                records
                    .iter()
                    .try_for_each(|&(word, count)| sink.add(word, count))
            })
        })
    };
    input.read(record::CUT, 1, work).map(drop)
}
