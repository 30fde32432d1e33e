//! Keeps the words with the highest counts.

use std::cmp::Reverse;

use anyhow::{Context, Result};

use crate::budget::Budget;
use crate::record::Sink;
use crate::sum::Runs;
use crate::table::{Address, Arena};

/// Any budget is enough for a screenful of words.
const LEAST_BUDGET: usize = 1 << 20;

/// Words held until the last total is known.
pub struct Held {
    words: Arena,
    entries: Vec<(u64, Address)>,
    budget: usize,
    /// Comes on top of the budget.
    longest_word: usize,
}

impl Held {
    pub fn new(budget: usize) -> Self {
        Self {
            words: Arena::new(budget),
            entries: Vec::new(),
            budget: budget.max(LEAST_BUDGET),
            longest_word: 0,
        }
    }

    pub fn push(&mut self, word: &[u8], count: u64) -> Result<()> {
        self.longest_word = self.longest_word.max(word.len());
        self.entries
            .try_reserve(1)
            .context("out of memory; try a lower --memory")?;
        self.entries.push((count, self.words.push(word, count)?));
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        let size = self.words.size() + size_of_val(&*self.entries);
        size.saturating_sub(self.longest_word) > self.budget
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], u64)> {
        self.entries
            .iter()
            .map(|&(_, address)| self.words.get(address))
    }

    /// Sorts by falling count, with ties in byte order, and keeps the first so many.
    fn rank(&mut self, keep: usize) {
        // Addresses rise in the order of arrival, which is nearly always byte order already. So this
        // leaves the second sort, which has to fetch the words, one pass of checking to do.
        self.entries
            .sort_unstable_by_key(|&(count, address)| (Reverse(count), address));
        for ties in self.entries.chunk_by_mut(|a, b| a.0 == b.0) {
            ties.sort_unstable_by_key(|&(_, address)| self.words.get(address).0);
        }
        self.entries.truncate(keep);
    }
}

pub struct Top<'a> {
    next: Box<dyn Sink + 'a>,
    keep: usize,
    held: Held,
    /// These rankings did not fit the memory.
    spilled: Runs,
    /// This word was in last place when the list was last cut down to `keep`. Newcomers must beat it.
    bar: Option<(u64, Vec<u8>)>,
}

impl<'a> Top<'a> {
    pub fn new(next: Box<dyn Sink + 'a>, keep: usize, budget: usize) -> Self {
        // Cutting down copies half of the words.
        let is_cut_down = keep < usize::MAX;
        Self {
            next,
            keep,
            held: Held::new(if is_cut_down { budget / 3 * 2 } else { budget }),
            spilled: Runs::default(),
            bar: None,
        }
    }

    fn cut_down(&mut self) -> Result<()> {
        self.held.rank(self.keep);
        let mut kept = Held::new(self.held.budget);
        self.held
            .iter()
            .try_for_each(|(word, count)| kept.push(word, count))?;
        self.bar = kept.iter().last().map(|(word, count)| (count, word.into()));
        self.held = kept;
        Ok(())
    }

    /// With its count's complement in front of each word, a ranking is a run in byte order.
    fn spill(&mut self) -> Result<()> {
        self.held.rank(self.keep);
        let mut key = Vec::new();
        self.spilled.write(|run| {
            self.held.iter().try_for_each(|(word, count)| {
                (!count).to_be_bytes()[..].clone_into(&mut key);
                key.extend(word);
                run.add(&key, count)
            })
        })?;
        self.held.words = Arena::new(self.held.budget);
        self.held.entries.clear();
        Ok(())
    }
}

impl Sink for Top<'_> {
    fn add(&mut self, word: &[u8], count: u64) -> Result<()> {
        if let Some((bar_count, bar_word)) = &self.bar
            && (Reverse(count), word) > (Reverse(*bar_count), bar_word)
        {
            return Ok(());
        }
        self.held.push(word, count)?;
        if self.held.is_full() {
            self.spill()?;
        } else if self.held.entries.len() / 2 > self.keep.max(64) {
            self.cut_down()?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if self.spilled.is_on_disk() {
            self.spill()?;
            let mut first = FirstOfRanking {
                next: &mut *self.next,
                left: self.keep,
            };
            std::mem::take(&mut self.spilled)
                .merge_into(Budget::new(self.held.budget, 1), &mut first)?;
        } else {
            self.held.rank(self.keep);
            self.held
                .iter()
                .try_for_each(|(word, count)| self.next.add(word, count))?;
        }
        self.next.finish()
    }
}

/// Takes the counts off the words of spilled rankings again.
struct FirstOfRanking<'a> {
    next: &'a mut dyn Sink,
    left: usize,
}

impl Sink for FirstOfRanking<'_> {
    fn add(&mut self, key: &[u8], count: u64) -> Result<()> {
        let Some(left) = self.left.checked_sub(1) else {
            return Ok(());
        };
        self.left = left;
        self.next.add(&key[size_of::<u64>()..], count)
    }

    fn finish(&mut self) -> Result<()> {
        self.next.finish()
    }
}
