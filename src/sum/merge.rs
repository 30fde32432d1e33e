//! Merges sorted runs on several threads.
//!
//! The threads take turns to cut the next range of words off all runs. Each merges its range by
//! itself, and then waits until the ranges before it have been passed on.

use std::sync::Mutex;

use anyhow::Result;

use super::deal::{Dealer, Slices};
use super::gate::Gate;
use super::run::{Entry, Run};
use crate::record::Sink;
use crate::table::add_counts;
use crate::threads::{self, lock};

/// Adds each word of the runs to `sink` once, with its total, in byte order.
pub fn merge(runs: Vec<Run>, threads: usize, sink: &mut dyn Sink) -> Result<()> {
    let dealer = Dealer::new(runs)?;
    // One thread is quicker for a few words.
    let threads = if dealer.has_few() { 1 } else { threads };
    let (dealer, gate, sink) = (Mutex::new(dealer), Gate::new(threads), Mutex::new(sink));
    let work = || loop {
        let turn = gate.turn();
        let (number, slices) = lock(&dealer).deal()?;
        let entries = merge_slices(&slices)?;
        if !turn.wait_for(number) {
            return Ok(());
        }
        let mut sink = lock(&sink);
        entries
            .iter()
            .try_for_each(|entry| sink.add(entry.word, entry.count))?;
        drop(sink);
        turn.finish();
        if slices.is_empty() {
            return Ok(());
        }
    };
    threads::on_each(threads, work).into_iter().collect()
}

fn merge_slices(slices: &Slices) -> Result<Vec<Entry<'_>>> {
    let mut entries = Vec::with_capacity(slices.iter().map(|(_, range)| range.len()).sum());
    slices
        .iter()
        .for_each(|(portion, range)| portion.append_to(&mut entries, range.clone()));
    if slices.len() > 1 {
        // The stable sort finds the slices, and merges them.
        entries.sort_by(Entry::compare);
        let mut outcome = Ok(());
        entries.dedup_by(|next, kept| {
            let is_same = next.compare(kept).is_eq();
            if is_same {
                match add_counts(kept.word, kept.count, next.count) {
                    Ok(total) => kept.count = total,
                    Err(error) => outcome = Err(error),
                }
            }
            is_same
        });
        outcome?;
    }
    Ok(entries)
}
