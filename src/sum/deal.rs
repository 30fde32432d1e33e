//! Cuts one range of words after another off all runs, so that threads can merge ranges side by side.
//!
//! Each run has a cursor, which looks at a window of its next entries. The range ends at the smallest
//! word that is the last of some window. No run can have a smaller word beyond its window, so the
//! range is complete, and a binary search in each window finds that run's slice of it.
//!
//! The window adapts so that a range has about [`RANGE`] entries. Where all runs hold the same words,
//! it is narrow. Where they hardly overlap, one run supplies a whole range, and it has to be wide.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::run::{Entry, Portion, Run};

/// A range has about so many entries, so that it stays in the L2 cache.
const RANGE: usize = 8 << 10;

/// With a narrower window, looking at every run would take longer than merging what it gives.
const NARROWEST_WINDOW: usize = 32;

/// A thread's range can take this much for each of very many runs, with room to be sorted.
pub const BYTES_PER_RUN: usize = NARROWEST_WINDOW * 2 * size_of::<Entry>();

struct Cursor {
    portion: Arc<Portion>,
    at: usize,
    rest: Run,
}

impl Cursor {
    fn start(mut run: Run) -> Result<Option<Self>> {
        let portion = run.next_portion()?;
        Ok(portion.map(|portion| Self {
            portion: portion.into(),
            at: 0,
            rest: run,
        }))
    }

    fn window_end(&self, window: usize) -> usize {
        self.portion.len().min(self.at + window)
    }

    /// Returns where the words up to `last` end, within the window.
    fn end_of(&self, last: &[u8], window: usize) -> usize {
        if self.portion.word(self.at) > last {
            return self.at;
        }
        let Range { mut start, mut end } = self.at + 1..self.window_end(window);
        while start < end {
            let middle = start.midpoint(end);
            if self.portion.word(middle) <= last {
                start = middle + 1
            } else {
                end = middle
            }
        }
        start
    }
}

pub struct Dealer {
    cursors: Vec<Cursor>,
    dealt: usize,
    window: usize,
}

pub type Slices = Vec<(Arc<Portion>, Range<usize>)>;

impl Dealer {
    pub fn new(runs: Vec<Run>) -> Result<Self> {
        let cursors = runs
            .into_iter()
            .filter_map(|run| Cursor::start(run).transpose());
        Ok(Self {
            cursors: cursors.collect::<Result<_>>()?,
            dealt: 0,
            window: 0,
        })
    }

    /// Whether there is too little to merge for a second thread to be worth starting.
    pub fn has_few(&self) -> bool {
        self.cursors
            .iter()
            .map(|cursor| cursor.portion.len())
            .sum::<usize>()
            < RANGE / 8
    }

    /// Returns where each cursor's share of the next range ends. No share is longer than the window.
    fn ends(&self) -> Vec<usize> {
        let window = self.window;
        let lasts = self
            .cursors
            .iter()
            .map(|cursor| cursor.portion.word(cursor.window_end(window) - 1));
        let last = lasts.min().unwrap_or_default();
        self.cursors
            .iter()
            .map(|cursor| cursor.end_of(last, window))
            .collect()
    }

    /// Returns the next range's number, and all entries up to some word. There are none once the runs
    /// have ended.
    pub fn deal(&mut self) -> Result<(usize, Slices)> {
        let narrowest = (RANGE / self.cursors.len().max(1)).max(NARROWEST_WINDOW);
        self.window = self.window.max(narrowest);
        let mut ends = self.ends();
        let len: usize = ends
            .iter()
            .zip(&self.cursors)
            .map(|(end, cursor)| end - cursor.at)
            .sum();
        if len > 2 * RANGE && self.window > narrowest {
            self.window = narrowest;
            ends = self.ends();
        } else if len < RANGE / 2 {
            self.window = RANGE.min(2 * self.window);
        }

        let mut slices = Vec::new();
        for (mut cursor, end) in std::mem::take(&mut self.cursors).into_iter().zip(ends) {
            let range = cursor.at..end;
            cursor.at = range.end;
            if !range.is_empty() {
                slices.push((cursor.portion.clone(), range));
            }
            self.cursors.extend(if cursor.at == cursor.portion.len() {
                Cursor::start(cursor.rest)?
            } else {
                Some(cursor)
            });
        }
        self.dealt += 1;
        Ok((self.dealt - 1, slices))
    }
}
