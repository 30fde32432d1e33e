//! Remembers what the rules have made of recent pieces, so that they run about once for each
//! distinct piece even where every occurrence is needed.
//!
//! The cache is direct-mapped: a piece has one slot, and takes it from whatever was there. A batch is
//! looked up in passes, so that neither a cache miss nor an unknown piece holds up the known ones.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;
use prefetch_index::prefetch_index;

use super::Rules;
use crate::batch::{BATCH, Batch, Positions};
use crate::table::{Key, SHORT, pages};

const SLOTS: usize = 1 << 16;

/// The seed need not be secret, since a collision costs no more than a miss.
const SEED: u64 = 0x243f_6a88_85a3_08d3;

/// These are a piece's words as they stand in a sequence, and in the last byte their length.
pub type Words = [u8; 16];
pub const LEN_AT: usize = size_of::<Words>() - 1;

/// This length stands for words that do not fit. They are the next entry of [`Memo::long_words`].
pub const LONG: u8 = u8::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    piece: Key,
    words: Words,
}

pub struct Memo {
    slots: MmapMut,
    /// These two have an entry for each piece of the current batch.
    keys: [Key; BATCH],
    pub words: [Words; BATCH],
    /// The long entries lie end to end, and `long_lens` has their lengths.
    pub long_words: Vec<u8>,
    pub long_lens: Vec<usize>,
    scratch: String,
}

impl Memo {
    pub const SIZE: usize = SLOTS * size_of::<Slot>();

    pub fn new() -> Result<Box<Self>> {
        Ok(Box::new(Self {
            slots: pages::allocate_touched(Self::SIZE)?,
            keys: [Key::zeroed(); BATCH],
            words: [[0; _]; BATCH],
            long_words: Vec::new(),
            long_lens: Vec::new(),
            scratch: String::new(),
        }))
    }

    /// Fills in the words of each piece.
    #[inline(never)]
    pub fn look_up(&mut self, pieces: Batch, rules: &Rules) -> Result<()> {
        let slots: &[Slot] = &bytemuck::cast_slice(&self.slots)[..SLOTS];
        let mut homes = [0u16; BATCH];
        for ((&[start, end], key), home) in pieces.spans.iter().zip(&mut self.keys).zip(&mut homes)
        {
            let start = start as usize;
            *key = Key::load(&pieces.padded[start..start + 16], end as usize - start);
            *home = key.hash(SEED) as u16;
            prefetch_index(slots, usize::from(*home));
        }
        // Listing the unknown pieces at once would make each load wait for the one before.
        let mut is_known = [false; BATCH];
        for position in 0..pieces.spans.len().min(BATCH) {
            let slot = &slots[usize::from(homes[position])];
            self.words[position] = slot.words;
            is_known[position] = slot.piece.is_same(self.keys[position]);
        }
        self.long_words.clear();
        self.long_lens.clear();
        for position in Positions::of_false(&is_known[..pieces.spans.len()]).iter() {
            let piece = pieces.piece(pieces.spans[position]);
            let words = self.apply(piece, rules)?;
            self.words[position] = words;
            if piece.len() <= SHORT && words[LEN_AT] != LONG {
                let piece = self.keys[position];
                bytemuck::cast_slice_mut(&mut self.slots)[usize::from(homes[position])] =
                    Slot { piece, words };
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn apply(&mut self, piece: &[u8], rules: &Rules) -> Result<Words> {
        let (text, mut words) = (&mut self.long_words, [0; _]);
        let start = text.len();
        rules.append_words(piece, &mut self.scratch, text)?;
        let len = text.len() - start;
        if len > LEN_AT {
            self.long_lens.push(len);
            words[LEN_AT] = LONG;
        } else {
            text.extend(words);
            words.copy_from_slice(&text[start..][..size_of::<Words>()]);
            text.truncate(start);
            words[LEN_AT] = len as u8;
        }
        Ok(words)
    }
}
