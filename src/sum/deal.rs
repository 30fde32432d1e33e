//! Cuts one range of words after another off all runs.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::run::{Entry, Part, Run};

/// The usual number of entries in a range, which should stay in the L2 cache.
const RANGE: usize = 8 << 10;

const NARROWEST_WINDOW: usize = 32;

/// What a thread's range can take for each of very many runs, with room to be sorted.
pub const BYTES_PER_RUN: usize = NARROWEST_WINDOW * 2 * size_of::<Entry>();

struct Cursor {
    part: Arc<Part>,
    at: usize,
    rest: Run,
}

impl Cursor {
    fn start(mut run: Run) -> Result<Option<Self>> {
        let part = run.next_part()?;
        Ok(part.map(|part| Self {
            part: part.into(),
            at: 0,
            rest: run,
        }))
    }

    fn window_end(&self, window: usize) -> usize {
        self.part.len().min(self.at + window)
    }

    /// Where the words up to `last` end, within the window.
    fn end_of(&self, last: &[u8], window: usize) -> usize {
        if self.part.word(self.at) > last {
            return self.at;
        }
        let Range { mut start, mut end } = self.at + 1..self.window_end(window);
        while start < end {
            let middle = start.midpoint(end);
            match self.part.word(middle) <= last {
                true => start = middle + 1,
                false => end = middle,
            }
        }
        start
    }
}

pub struct Dealer {
    cursors: Vec<Cursor>,
    dealt: usize,
    /// Widens where few of the runs overlap, since each deal has to look at all of them.
    window: usize,
}

pub type Slices = Vec<(Arc<Part>, Range<usize>)>;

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

    pub fn has_few(&self) -> bool {
        self.cursors
            .iter()
            .map(|cursor| cursor.part.len())
            .sum::<usize>()
            < RANGE / 8
    }

    /// Where each cursor's share of the next range ends. No share is longer than the window.
    fn ends(&self) -> Vec<usize> {
        let window = self.window;
        let lasts =
            (self.cursors.iter()).map(|cursor| cursor.part.word(cursor.window_end(window) - 1));
        let last = lasts.min().unwrap_or_default();
        (self.cursors.iter())
            .map(|cursor| cursor.end_of(last, window))
            .collect()
    }

    /// The next range's number, and all entries up to some word: none when the runs have ended.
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
                slices.push((cursor.part.clone(), range));
            }
            self.cursors.extend(match cursor.at == cursor.part.len() {
                true => Cursor::start(cursor.rest)?,
                false => Some(cursor),
            });
        }
        self.dealt += 1;
        Ok((self.dealt - 1, slices))
    }
}
