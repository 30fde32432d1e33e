//! Remembers what the rules have made of recent pieces, so that they run about once for each
//! distinct piece even where every occurrence is needed.
//!
//! The cache is direct-mapped: a piece has one slot, and takes it from whatever was there.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use prefetch_index::prefetch_index;

use super::Rules;
use crate::batch::{BATCH, Batch};
use crate::table::{Key, SHORT};

const SLOTS: usize = 1 << 16;

/// The seed need not be secret, since a collision costs no more than a miss.
const SEED: u64 = 0x243f_6a88_85a3_08d3;

/// The most bytes of a sequence that a slot holds.
const WORDS: usize = 15;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    piece: Key,
    /// The piece's words, as they stand in a sequence, and last their length.
    words: [u8; WORDS + 1],
}

#[derive(Default)]
pub struct Memo {
    slots: Vec<Slot>,
    /// The key and the slot of each piece of the current batch.
    batch: Vec<(Key, usize)>,
    words: Vec<u8>,
    scratch: String,
}

impl Memo {
    /// Starts on a batch, and fetches the slots of all its pieces so that their cache misses overlap.
    pub fn prefetch(&mut self, pieces: Batch) -> Result<()> {
        if self.slots.is_empty() {
            (self.slots, self.batch) = (bytemuck::zeroed_vec(SLOTS), Vec::with_capacity(BATCH));
        }
        self.batch.clear();
        self.batch.extend(pieces.spans.iter().map(|&[start, end]| {
            let key = Key::load(&pieces.padded[start as usize..], (end - start) as usize);
            let slot = key.hash(SEED) as usize % SLOTS;
            prefetch_index(&self.slots, slot);
            (key, slot)
        }));
        Ok(())
    }

    /// If the piece at this position of the batch is known, copies its words, and returns their length.
    #[inline(always)]
    pub fn copy_words(&self, position: usize, out: &mut [u8]) -> Option<usize> {
        let (key, slot) = self.batch[position];
        let Slot { piece, words } = &self.slots[slot];
        out[..=WORDS].copy_from_slice(words);
        piece.is_same(key).then_some(words[WORDS].into())
    }

    /// Runs the rules on the piece at this position of the batch, and returns its words.
    pub fn apply(&mut self, position: usize, piece: &[u8], rules: &Rules) -> Result<&[u8]> {
        self.words.clear();
        rules.for_each_word(piece, &mut self.scratch, |word| {
            self.words.extend_from_slice(word.unwrap_or_default());
            self.words.push(if word.is_some() { b' ' } else { b'\n' });
            Ok(())
        })?;
        if piece.len() <= SHORT && self.words.len() <= WORDS {
            let (key, slot) = self.batch[position];
            let slot = &mut self.slots[slot];
            slot.piece = key;
            slot.words[..self.words.len()].copy_from_slice(&self.words);
            slot.words[WORDS] = self.words.len() as u8;
        }
        Ok(&self.words)
    }
}
