//! Merges sorted runs on several threads.
//!
//! The threads take turns to cut the next range of words off all runs. Each merges its range by
//! itself, and then waits until the ranges before it have been passed on.

use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use anyhow::Result;

use super::page::Page;
use crate::record::Sink;
use crate::table::{Key, Sorted, add_counts};
use crate::threads::{self, lock};

/// The most entries in a range, which should stay in the L2 cache.
const RANGE: usize = 8 << 10;

/// Words in byte order, each once.
pub struct Run(Box<dyn Iterator<Item = Result<Part>> + Send>);

impl Run {
    /// The table must not be empty.
    pub fn of_table(table: Sorted) -> Self {
        Self(Box::new(std::iter::once(Ok(Part::Table(table)))))
    }

    pub(super) fn of_pages(pages: impl Iterator<Item = Result<Page>> + Send + 'static) -> Self {
        Self(Box::new(pages.map(|page| page.map(Part::Page))))
    }
}

/// As much of a run as is in memory at once. Never empty.
enum Part {
    Table(Sorted),
    Page(Page),
}

impl Part {
    fn len(&self) -> usize {
        match self {
            Self::Table(table) => table.len(),
            Self::Page(page) => page.len(),
        }
    }

    fn word(&self, at: usize) -> &[u8] {
        match self {
            Self::Table(table) => table.word(at),
            Self::Page(page) => page.entry(at).0,
        }
    }

    fn append_to<'a>(&'a self, entries: &mut Vec<Entry<'a>>, range: Range<usize>) {
        let entry = |key: Key, (word, count)| Entry {
            order: key.order(),
            word,
            count,
        };
        match self {
            Self::Table(table) => {
                entries.extend(table.entries(range).map(|(key, e)| entry(key, e)))
            }
            Self::Page(page) => {
                entries.extend(
                    range
                        .map(|at| page.entry(at))
                        .map(|e| entry(Key::of(e.0), e)),
                );
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    /// Of the word's first bytes, which nearly always decide.
    order: u128,
    word: &'a [u8],
    count: u64,
}

struct Cursor {
    part: Arc<Part>,
    at: usize,
    rest: Run,
}

impl Cursor {
    fn start(mut run: Run) -> Result<Option<Self>> {
        let part = run.0.next().transpose()?;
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

struct Dealer {
    cursors: Vec<Cursor>,
    dealt: usize,
    /// Widens where few of the runs overlap, since each deal has to look at all of them.
    window: usize,
}

type Slices = Vec<(Arc<Part>, Range<usize>)>;

impl Dealer {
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

    /// All entries up to some word. Empty when the runs are.
    fn deal(&mut self) -> Result<Slices> {
        let narrowest = (RANGE / self.cursors.len().max(1)).max(32);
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
        Ok(slices)
    }
}

/// Lets the ranges into the sink in their order.
struct Gate<'a> {
    /// The number of the next range, or `None` after a failure.
    turn: Mutex<Option<usize>>,
    /// One for each thread, taken by the number of its range, so that a turn wakes only the next.
    bells: Vec<Condvar>,
    sink: Mutex<&'a mut dyn Sink>,
}

/// Ends a turn when it is dropped. If that is by an error or a panic, it stops all threads.
struct Turn<'g, 'a> {
    gate: &'g Gate<'a>,
    is_done: bool,
}

impl Drop for Turn<'_, '_> {
    fn drop(&mut self) {
        let mut turn = lock(&self.gate.turn);
        *turn = turn.filter(|_| self.is_done).map(|number| number + 1);
        match *turn {
            Some(next) => self.gate.bell(next).notify_all(),
            None => self.gate.bells.iter().for_each(Condvar::notify_all),
        }
    }
}

impl Gate<'_> {
    fn bell(&self, number: usize) -> &Condvar {
        &self.bells[number % self.bells.len()]
    }

    /// False if another thread has failed.
    fn wait_for(&self, number: usize) -> bool {
        let turn = self
            .bell(number)
            .wait_while(lock(&self.turn), |turn| turn.is_some_and(|n| n < number));
        turn.unwrap_or_else(PoisonError::into_inner).is_some()
    }
}

/// Adds each word of the runs to `sink` once, with its total, in byte order.
pub fn merge(runs: Vec<Run>, threads: usize, sink: &mut dyn Sink) -> Result<()> {
    let cursors = runs
        .into_iter()
        .filter_map(|run| Cursor::start(run).transpose());
    let cursors = cursors.collect::<Result<Vec<_>>>()?;
    // One thread is quicker for a few words.
    let is_small = cursors
        .iter()
        .map(|cursor| cursor.part.len())
        .sum::<usize>()
        < RANGE / 8;
    let threads = if is_small { 1 } else { threads };
    let dealer = Mutex::new(Dealer {
        cursors,
        dealt: 0,
        window: 0,
    });
    let gate = Gate {
        turn: Mutex::new(Some(0)),
        bells: (0..threads).map(|_| Condvar::new()).collect(),
        sink: Mutex::new(sink),
    };
    let work = || loop {
        let mut turn = Turn {
            gate: &gate,
            is_done: false,
        };
        let (number, slices) = {
            let mut dealer = lock(&dealer);
            dealer.dealt += 1;
            (dealer.dealt - 1, dealer.deal()?)
        };
        let entries = merge_slices(&slices)?;
        if !gate.wait_for(number) {
            return Ok(());
        }
        let mut sink = lock(&gate.sink);
        entries
            .iter()
            .try_for_each(|entry| sink.add(entry.word, entry.count))?;
        turn.is_done = true;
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
        .for_each(|(part, range)| part.append_to(&mut entries, range.clone()));
    if slices.len() > 1 {
        // The stable sort finds the slices, and merges them.
        entries.sort_by(|a, b| a.order.cmp(&b.order).then_with(|| a.word.cmp(b.word)));
        let mut outcome = Ok(());
        entries.dedup_by(|next, kept| {
            let is_same = next.order == kept.order && next.word == kept.word;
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
