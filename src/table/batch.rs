//! Counts a batch of words, which is where most of the time goes.
//!
//! A word-by-word loop would wait for one cache miss after another, and mispredict a branch for every
//! few words. So the batch goes through passes. Each starts the fetches that the next one needs, takes
//! no branch that depends on a word, and leaves fewer words for the next:
//!
//! 1. Every word's key and home slot are worked out, and that slot is prefetched.
//! 2. The short words that are in their home slots are counted. These are the great majority.
//! 3. The long words are hashed, looked for near their homes, and compared with the arena's bytes.
//! 4. The other short words are looked for near their homes. One that has become much commoner than the
//!    word in its home slot takes that slot, so that pass 2 finds it next time.
//! 5. The rest, mostly new words, are added one by one. Only this pass can grow or spill the table.

use std::hint::select_unpredictable;

use anyhow::Result;
use bytemuck::Zeroable;
use prefetch_index::prefetch_index;

use super::slot::{Key, SHORT};
use super::{SLOT, Spill, Table, as_slots, as_slots_mut};
use crate::batch::{BATCH, Batch, Positions};

/// The passes hand these on, by position. They are kept between batches, since clearing them would
/// show.
pub struct Scratch {
    pub keys: [Key; BATCH],
    /// A hint is a word's home slot, and later a long word's likely address in the arena.
    hints: [u64; BATCH],
}

impl Scratch {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            keys: [Key::zeroed(); BATCH],
            hints: [0; BATCH],
        })
    }
}

/// A word is looked for without a branch in so many slots from its home on.
const NEAR: usize = 3;

impl Table {
    /// Adds one for each piece. Has `spill` drain the table whenever there is no room.
    pub fn add_batch(&mut self, batch: Batch, spill: Spill) -> Result<()> {
        let words = batch.spans.iter().map(|&span| (batch.piece(span), 1));
        self.add_some(words, spill, |table, spill| {
            table.look_up_batch(batch, spill)
        })
    }

    fn look_up_batch(&mut self, batch: Batch, spill: Spill) -> Result<()> {
        let missed = self.count_at_home(batch);
        let (mut short, mut long, mut rest) =
            (Positions::new(), Positions::new(), Positions::new());
        for position in missed.iter() {
            let is_long = self.scratch.keys[position].is_long();
            short.push_if(!is_long, position);
            long.push_if(is_long, position);
        }
        for position in short.iter() {
            prefetch_index(
                &*self.slots,
                self.scratch.hints[position] as usize * SLOT + 64 + SLOT,
            );
        }
        self.count_known_long(batch, &long, &mut rest);
        self.count_near_home(&short, &mut rest);
        for position in rest.iter() {
            self.add_by_key(
                self.scratch.keys[position],
                batch.piece(batch.spans[position]),
                1,
                spill,
            )?;
        }
        Ok(())
    }

    /// Counts the words that are in their home slots, and returns the positions of the others.
    #[inline(never)]
    fn count_at_home(&mut self, batch: Batch) -> Positions {
        let (slots, seeds) = (as_slots_mut(&mut self.slots), self.seeds);
        let Scratch { keys, hints: homes } = &mut *self.scratch;
        for ((&[start, end], key), home) in batch.spans.iter().zip(&mut *keys).zip(&mut *homes) {
            let start = start as usize;
            *key = Key::load(&batch.padded[start..start + 16], end as usize - start);
            // A long word misses wherever it looks, so let it look at a slot that is in the cache.
            let is_long = end as usize - start > SHORT;
            let at = select_unpredictable(is_long, 0, seeds.home(*key, slots.len()));
            prefetch_index(&*slots, at);
            prefetch_index(&*slots, at + 1);
            *home = at as u64;
        }
        let mut missed = Positions::new();
        let chunks = keys.chunks(64).zip(homes[..batch.spans.len()].chunks(64));
        for (first, (keys, homes)) in (0..).step_by(64).zip(chunks) {
            // Listing the misses at once would make each load wait for the one before.
            let mut hits = 0u64;
            for (key, &home) in keys.iter().zip(homes).rev() {
                let slot = &mut slots[home as usize];
                // A long word's first bytes may equal some slot's hash, but never with its tag.
                let is_hit = u64::from(slot.key.is_same(*key));
                slot.value += is_hit;
                hits = 2 * hits + is_hit;
            }
            let mut misses = !hits & (u64::MAX >> (64 - homes.len()));
            while misses != 0 {
                missed.push_if(true, first + misses.trailing_zeros() as usize);
                misses &= misses - 1;
            }
        }
        missed
    }

    /// Counts the `short` words that are just past their home slots, and adds the others to `rest`.
    #[inline(never)]
    fn count_near_home(&mut self, short: &Positions, rest: &mut Positions) {
        let slots = as_slots_mut(&mut self.slots);
        for position in short.iter() {
            let (key, home) = (
                self.scratch.keys[position],
                self.scratch.hints[position] as usize,
            );
            let Some(window) = slots[home..].first_chunk_mut::<NEAR>() else {
                rest.push_if(true, position);
                continue;
            };
            let pick = |picked, at: usize| {
                select_unpredictable(window[at].key.0[0] == key.0[0], at, picked)
            };
            let at = (1..NEAR).fold(0, pick);
            let is_hit = window[at].key.is_same(key);
            window[at].value += u64::from(is_hit);
            rest.push_if(!is_hit, position);
            if is_hit & window[at].deserves_place_of(window[0]) {
                window.swap(0, at);
            }
            prefetch_index(&*slots, select_unpredictable(is_hit, home, home + 2 * NEAR));
        }
    }

    /// Fetches first the slots of the `long` words and then what those point to. Counts the words
    /// that it finds there, and adds the others to `rest`.
    #[inline(never)]
    fn count_known_long(&mut self, batch: Batch, long: &Positions, rest: &mut Positions) {
        let word = |position: usize| batch.piece(batch.spans[position]);
        let slots = as_slots(&self.slots);
        for position in long.iter() {
            let key = self.key(word(position));
            let home = self.seeds.home(key, slots.len());
            (self.scratch.keys[position], self.scratch.hints[position]) = (key, home as u64);
            prefetch_index(slots, home);
            prefetch_index(&*self.slots, home * SLOT + 64);
        }
        let mut near = Positions::new();
        for position in long.iter() {
            let (Key([hash, _]), home) = (
                self.scratch.keys[position],
                self.scratch.hints[position] as usize,
            );
            let Some(window) = slots[home..].first_chunk::<NEAR>() else {
                rest.push_if(true, position);
                continue;
            };
            let pick =
                |picked, at: usize| select_unpredictable(window[at].key.0[0] == hash, at, picked);
            let slot = window[(1..NEAR).fold(0, pick)];
            let is_near = slot.key.is_same(self.scratch.keys[position]);
            self.scratch.hints[position] = slot.value;
            near.push_if(is_near, position);
            rest.push_if(!is_near, position);
            prefetch_index(slots, select_unpredictable(is_near, home, home + 2 * NEAR));
        }
        for position in near.iter() {
            self.arena
                .prefetch(self.scratch.hints[position], word(position).len());
        }
        for position in near.iter() {
            if !self
                .arena
                .count_if_equal(self.scratch.hints[position], word(position))
            {
                rest.push_if(true, position);
            }
        }
    }
}
