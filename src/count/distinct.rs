//! `--documents`: lets each key through only once in a document.
//!
//! The keys of the current document are kept in a small hash set that never has to be cleared,
//! because each slot is stamped with its document's number. A key that is new passes at once. When
//! a large document has filled the set, its further keys are gathered as any count's are, on disk if
//! need be, and pass when the document ends.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use foldhash::quality::RandomState;

use crate::batch::{BATCH, Batch, BatchBuilder, Positions, Span};
use crate::budget::Budget;
use crate::record::Sink;
use crate::sum::Runs;
use crate::table::{Key, Table};

/// A short document uses only the first slots, which stay in the L1 cache.
const FEWEST_SLOTS: usize = 4 * BATCH;
const MOST_SLOTS: usize = 1 << 15;

/// The set is also full once its long keys take this many bytes.
const MOST_LONG_BYTES: usize = 256 << 10;

type Visit<'a> = &'a mut (dyn FnMut(Batch) -> Result<()> + Send);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    key: Key,
    document: u64,
    /// A long key lies at this span of `long_keys`.
    long: Span,
}

pub struct Distinct {
    slots: Vec<Slot>,
    /// The current document uses so many of the slots, which is a power of two. It is 0 between
    /// documents.
    in_use: usize,
    len: usize,
    document: u64,
    long_keys: Vec<u8>,
    hasher: RandomState,
    /// These are the keys of the current batch.
    keys: Box<[Key; BATCH]>,
    /// This gathers the new keys that come after the set is full.
    overflow: Option<(Table, Runs)>,
    memory: usize,
}

impl Distinct {
    pub fn new(memory: usize) -> Self {
        Self {
            slots: bytemuck::zeroed_vec(MOST_SLOTS),
            in_use: 0,
            len: 0,
            document: 0,
            long_keys: Vec::new(),
            hasher: RandomState::default(),
            keys: bytemuck::zeroed_box(),
            overflow: None,
            memory,
        }
    }

    /// Starts a document, unless one is open. Its `len` in bytes is not known if it is unfinished.
    pub fn open(&mut self, len: Option<usize>) {
        if self.in_use == 0 {
            self.in_use = len.map_or(MOST_SLOTS, |len| {
                (len / 2)
                    .next_power_of_two()
                    .clamp(FEWEST_SLOTS, MOST_SLOTS)
            });
            (self.len, self.document) = (0, self.document + 1);
            self.long_keys.clear();
        }
    }

    /// Visits those of the keys that are new to the document and can pass at once.
    pub fn add(&mut self, batch: Batch, visit: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let is_full = self.len + BATCH > self.in_use / 2 || self.long_keys.len() > MOST_LONG_BYTES;
        let mut new = [[0; 2]; BATCH];
        let count = self.find_new(batch, !is_full, &mut new);
        let new = Batch {
            spans: &new[..count],
            ..batch
        };
        if !is_full {
            self.len += count;
            return visit(new);
        }
        let (table, runs) = match &mut self.overflow {
            Some(overflow) => overflow,
            none => none.insert((Table::new(self.memory)?, Runs::default())),
        };
        table.add_batch(new, &mut |full| runs.spill(full))
    }

    /// Lists the keys that the set does not hold, and adds them if it `has_room`.
    #[inline(never)]
    fn find_new(&mut self, batch: Batch, has_room: bool, new: &mut [Span; BATCH]) -> usize {
        let slots = &mut self.slots[..self.in_use];
        let (mask, seed) = (slots.len() - 1, self.hasher.hash_one(0));
        let mut homes = [0; BATCH];
        for ((&[start, end], key), home) in batch.spans.iter().zip(&mut *self.keys).zip(&mut homes)
        {
            let start = start as usize;
            *key = Key::load(&batch.padded[start..start + 16], end as usize - start);
            *home = key.hash(seed);
        }
        // Most keys are short, and their first slot is free or holds them. That takes no branch.
        let (mut is_new, mut is_settled) = ([false; BATCH], [false; BATCH]);
        let (document, mut unused) = (self.document, Slot::zeroed());
        for position in 0..batch.spans.len().min(BATCH) {
            let (key, slot) = (
                self.keys[position],
                &mut slots[homes[position] as usize & mask],
            );
            is_new[position] = slot.document != document;
            is_settled[position] = (is_new[position] | slot.key.is_same(key)) & !key.is_long();
            // A slot that stays as it is gets no store, which a later load might have to wait for.
            let is_added = is_new[position] & is_settled[position] & has_room;
            let slot = select_unpredictable(is_added, slot, &mut unused);
            (slot.key, slot.document) = (key, document);
        }
        for position in Positions::of_false(&is_settled[..batch.spans.len()]).iter() {
            is_new[position] = self.is_new(batch.piece(batch.spans[position]), has_room, seed);
        }
        let mut count = 0;
        for (&span, is_new) in batch.spans.iter().zip(is_new) {
            new[count % BATCH] = span;
            count += usize::from(is_new);
        }
        count
    }

    /// Searches the set for any key, and adds one that is new if it `has_room`.
    fn is_new(&mut self, piece: &[u8], has_room: bool, seed: u64) -> bool {
        let key = Key::of_any(piece, &self.hasher);
        let mut at = key.hash(seed) as usize;
        loop {
            let slot = &mut self.slots[at & (self.in_use - 1)];
            if slot.document != self.document {
                if has_room {
                    let start = self.long_keys.len();
                    if key.is_long() {
                        self.long_keys.extend_from_slice(piece);
                    }
                    let long = [start as u32, self.long_keys.len() as u32];
                    *slot = Slot {
                        key,
                        document: self.document,
                        long,
                    };
                }
                return true;
            }
            let [start, end] = slot.long.map(|at| at as usize);
            if slot.key == key && (!key.is_long() || self.long_keys[start..end] == *piece) {
                return false;
            }
            at += 1;
        }
    }

    /// Ends the document, and visits the keys that had to wait for that.
    pub fn close(&mut self, visit: Visit) -> Result<()> {
        self.in_use = 0;
        let Some((mut table, runs)) = self.overflow.take() else {
            return Ok(());
        };
        let mut keys = Keys(BatchBuilder::default(), visit);
        if !table.has_unhashed() && !runs.is_on_disk() {
            table.drain(|key, count| keys.add(key, count))?;
        } else {
            runs.keep(table);
            runs.merge_into(Budget::new(self.memory, 1), &mut keys)?;
        }
        keys.finish()
    }
}

/// Passes keys on without their counts.
struct Keys<'a>(BatchBuilder, Visit<'a>);

impl Sink for Keys<'_> {
    fn add(&mut self, key: &[u8], _: u64) -> Result<()> {
        self.0.push(key, b"", self.1)
    }

    fn finish(&mut self) -> Result<()> {
        self.0.flush(self.1)
    }
}
