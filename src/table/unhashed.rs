//! Where nearly every word is new, as in a list of ids, a look-up finds nothing and costs a cache
//! miss. Such words go straight to the arena, and sorting brings their few repeats together.

use anyhow::Result;

use super::{Spill, Table};

/// One known word outweighs this many new ones.
const WEIGHT_OF_KNOWN: usize = 32;

/// Ordinary text has no stretch of this many new words.
const ENOUGH_NEW: usize = 32 << 10;

/// One batch of this many is still looked up, to notice when words start to repeat.
const SAMPLE: usize = 16;

/// A smaller table stays in the cache, and has no room for a second set of slots.
const LEAST_BUDGET: usize = 1 << 20;

/// Decides which batches are looked up.
#[derive(Default)]
pub struct Novelty {
    /// This counts the recent new words, less the weight of the known ones.
    balance: usize,
    batches: usize,
}

impl Novelty {
    pub fn skips_batch(&mut self) -> bool {
        self.batches = (self.batches + 1) % SAMPLE;
        self.balance >= ENOUGH_NEW && self.batches > 0
    }

    pub fn note(&mut self, words: usize, new: usize) {
        let known = WEIGHT_OF_KNOWN * (words - new);
        self.balance = (self.balance + new)
            .saturating_sub(known)
            .min(2 * ENOUGH_NEW);
    }
}

impl Table {
    /// Adds the words, either by `look_up` or unhashed.
    #[inline(always)]
    pub(super) fn add_some<'a>(
        &mut self,
        mut words: impl ExactSizeIterator<Item = (&'a [u8], u64)>,
        spill: Spill,
        look_up: impl FnOnce(&mut Self, Spill) -> Result<()>,
    ) -> Result<()> {
        if self.budget >= LEAST_BUDGET && self.novelty.skips_batch() {
            return words.try_for_each(|(word, count)| self.append(word, count, spill));
        }
        let before = self.len;
        look_up(self, spill)?;
        // A spill in between hides how many were new.
        if let Some(new) = self.len.checked_sub(before) {
            self.novelty.note(words.len(), new);
        }
        Ok(())
    }

    #[inline(always)]
    fn append(&mut self, word: &[u8], count: u64, spill: Spill) -> Result<()> {
        if self.len() > 0
            && self.size_with(self.unhashed + 1) + self.arena.growth(word) > self.budget
        {
            spill(self)?;
        }
        self.unhashed += 1;
        self.arena.push(word, count).map(drop)
    }
}
