//! Finds the exact totals of the commonest keys without summing or sorting the others.
//!
//! 1. All keys, those in the threads' tables and those in their journals, are added to a sketch.
//! 2. A threshold is chosen that far more of its counters reach than keys are wanted.
//! 3. The keys are gone through again, and those whose counter reaches the threshold are summed.
//!    Every total that reaches it is among them, and goes to the report.
//! 4. If those are too few, step 3 is repeated with a threshold that enough of the sums reached.
//!
//! Where the sketch cannot tell the keys apart, as when all are equally rare, all are summed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use anyhow::Result;

use super::runs::{Runs, Share};
use super::sketch::{Cell, Filter, Sketch};
use crate::batch::BATCH;
use crate::budget::Budget;
use crate::record::Sink;
use crate::table::Table;
use crate::threads;

/// The first threshold is what so many counters reach for each key that is wanted. The last wanted key
/// then nearly always reaches it by itself, without the rare keys that share its counter.
const COUNTERS_PER_WANTED: u64 = 32;

/// Even the commonest long n-grams of a small corpus occur only a few times, so few keys may share a
/// counter. In a large one they stand out more, and a sketch beyond the cache's size is made coarser.
const KEYS_PER_COUNTER: RangeInclusive<u64> = 4..=16;
const CACHED_COUNTERS: u64 = 8 << 20;

/// The sketch has at least so many counters for each that should pass, so that few keys pass by chance.
const COUNTERS_PER_PASSING: u64 = 64;

/// If a larger part of the counters reaches the threshold, summing all keys is as quick.
const DENSEST_FILTER: f64 = 0.25;

/// Says which totals a report can use.
#[derive(Clone, Copy, PartialEq)]
pub struct Wanted {
    /// If there is a limit, the report ranks the totals, and so takes them in any order.
    pub top: Option<usize>,
    pub min_count: u64,
}

impl Wanted {
    pub const ALL: Self = Self {
        top: None,
        min_count: 0,
    };

    /// Whether most keys of a large input are likely to be left out.
    pub fn is_few(self) -> bool {
        self.min_count > 1 || self.top.is_some_and(|top| top <= 1 << 20)
    }

    /// Returns how many counters should reach the first threshold, if that is few of the `keys`.
    fn passing_counters(self, keys: u64) -> Option<u64> {
        let counters = (self.top? as u64).saturating_mul(COUNTERS_PER_WANTED);
        (counters < keys / KEYS_PER_COUNTER.end()).then_some(counters)
    }

    /// Returns how many counters a sketch needs to tell the wanted keys from the others, if it can.
    fn counters(self, keys: u64) -> Option<u64> {
        let needed = match self.passing_counters(keys) {
            Some(passing) => passing * COUNTERS_PER_PASSING,
            // The rare keys on a counter should add up to a quarter of the threshold.
            None if self.min_count > 1 => 4 * keys / self.min_count,
            None => return None,
        };
        let usual = CACHED_COUNTERS.clamp(
            keys / KEYS_PER_COUNTER.end(),
            keys / KEYS_PER_COUNTER.start(),
        );
        Some(needed.clamp(usual, 2 * keys))
    }
}

/// Adds to `sink` the totals that are `wanted`, and perhaps others. Without a limit on their number,
/// they come in byte order.
pub fn merge_wanted(
    mut runs: Runs,
    wanted: Wanted,
    budget: Budget,
    sink: &mut dyn Sink,
) -> Result<()> {
    let mut band = Band::new(sink);
    if let Some(shares) = runs.only_shares()
        && add_commonest(shares, wanted, budget, &mut band)?
    {
        return Ok(());
    }
    match band.totals.clone().into_inner() {
        (0, u64::MAX) => runs.merge_into(budget, band.next),
        _ => runs.merge_into(budget, &mut band),
    }
}

/// Returns whether all wanted totals have gone through the band. If not, it is left open for the rest.
fn add_commonest(
    shares: &[Share],
    wanted: Wanted,
    budget: Budget,
    band: &mut Band,
) -> Result<bool> {
    let keys = shares.iter().map(Share::likely_keys).sum();
    // Tables that have stopped looking their keys up have found nearly all of them to be unique.
    let is_flat = shares.iter().any(|share| share.table.has_unhashed())
        && shares.iter().all(|share| share.journal.is_none());
    let (Some(counters), false) = (wanted.counters(keys), is_flat) else {
        return Ok(false);
    };
    let (for_sketch, budget) =
        budget.beside_tables(shares.iter().map(|share| share.table.size()).sum());
    let counters = counters.min((for_sketch / size_of::<Cell>()) as u64) as usize;
    let sketches = threads::map(shares, budget.threads, |share| sketch_of(share, counters));
    let Some(sketch) = sketches
        .into_iter()
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .reduce(Sketch::merged)
    else {
        return Ok(true);
    };

    let passing = wanted.passing_counters(keys);
    let mut threshold = passing.map_or(0, |passing| sketch.reached_by(passing as usize));
    band.keep = passing.and(wanted.top).unwrap_or(0);
    loop {
        threshold = threshold.max(wanted.min_count);
        let filter = sketch.filter(threshold);
        if filter.density() > DENSEST_FILTER {
            return Ok(false);
        }
        band.totals = threshold..=*band.totals.end();
        band.highest.clear();
        sum_passing(shares, &filter, budget)?.merge_into(budget, band)?;
        let reached = band.lowest_of_highest();
        if reached >= threshold || threshold == wanted.min_count {
            return Ok(true);
        }
        (band.totals, threshold) = (0..=threshold - 1, reached);
    }
}

fn sketch_of(share: &Share, counters: usize) -> Result<Sketch> {
    let mut sketch = Sketch::new(counters)?;
    share
        .table
        .iter()
        .for_each(|(key, count)| sketch.add(key, count));
    if let Some(journal) = &share.journal {
        journal.replay(&mut |keys| {
            sketch.add_batch(keys);
            Ok(())
        })?;
    }
    Ok(sketch)
}

fn sum_passing(shares: &[Share], filter: &Filter, budget: Budget) -> Result<Runs> {
    let runs = Runs::default();
    let sum = |share: &Share| {
        let (mut table, spill) = (Table::new(budget.per_thread)?, &mut |full: &mut Table| {
            runs.spill(full)
        });
        for (key, count) in share.table.iter().filter(|(key, _)| filter.passes(key)) {
            table.add(key, count, spill)?;
        }
        if let Some(journal) = &share.journal {
            let mut passing = [[0; 2]; BATCH];
            journal
                .replay(&mut |keys| table.add_batch(filter.select(keys, &mut passing), spill))?;
        }
        runs.keep(table);
        Ok(())
    };
    threads::map(shares, budget.threads, sum)
        .into_iter()
        .collect::<Result<()>>()?;
    Ok(runs)
}

/// Passes on the totals in a range, so that none reaches the report in two rounds.
struct Band<'a> {
    next: &'a mut dyn Sink,
    totals: RangeInclusive<u64>,
    /// These are the `keep` highest of all totals that have come, with the lowest of them on top.
    highest: BinaryHeap<Reverse<u64>>,
    keep: usize,
}

impl<'a> Band<'a> {
    fn new(next: &'a mut dyn Sink) -> Self {
        Self {
            next,
            totals: 0..=u64::MAX,
            highest: BinaryHeap::new(),
            keep: 0,
        }
    }

    /// Returns a total that at least `keep` keys reach.
    fn lowest_of_highest(&self) -> u64 {
        match self.highest.peek() {
            Some(&Reverse(total)) if self.highest.len() == self.keep => total,
            _ => 0,
        }
    }
}

impl Sink for Band<'_> {
    fn add(&mut self, key: &[u8], total: u64) -> Result<()> {
        if self.highest.len() < self.keep {
            self.highest.push(Reverse(total));
        } else if let Some(mut lowest) = self.highest.peek_mut().filter(|lowest| lowest.0 < total) {
            *lowest = Reverse(total);
        }
        if self.totals.contains(&total) {
            self.next.add(key, total)
        } else {
            Ok(())
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.next.finish()
    }
}
