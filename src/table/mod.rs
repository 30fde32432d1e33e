//! Counts words within a budget of bytes: a hash table with linear probing.
//!
//! A word of up to 15 bytes lies in its slot, beside its count. A longer one lies in the arena, and its
//! slot holds its hash and its address. A word's home is the slot at which the search for it starts.
//! When the budget is used up, the caller's `Spill` empties the table.
//!
//! `batch` is the fast way to add words, `unhashed` skips the search where it cannot pay, and `sorted`
//! puts the words in byte order at the end.

mod arena;
mod batch;
pub mod pages;
mod radix;
mod slot;
mod sorted;
mod unhashed;

use std::hash::BuildHasher;

use anyhow::{Result, anyhow};
use foldhash::quality::RandomState;
use memmap2::MmapMut;
use prefetch_index::prefetch_index;

use crate::record::Record;

pub use arena::{Address, Arena};
use slot::Slot;
pub use slot::{Key, SHORT};
pub use sorted::Sorted;
use unhashed::Novelty;

const SLOT: usize = size_of::<Slot>();
const FEWEST_SLOTS: usize = 1 << 10;

/// Below this many slots, memory is cheap and a collision is not, so the table is kept sparse.
/// Above, page faults cost more than probing does.
const SPARSE_SLOTS: usize = 1 << 20;

/// A sparse table also takes at most this part of its budget, since with many threads they add up.
const BUDGET_PER_SPARSE: usize = 8;

/// A table grows when so many percent of its slots are taken: a sparse one, and any other. One that
/// cannot grow is full at the last figure, beyond which searches get long.
const SPARSE_LOAD: usize = 25;
const DENSE_LOAD: usize = 70;
const FULL_LOAD: usize = 80;

const FIRST_LIMIT: usize = FEWEST_SLOTS * SPARSE_LOAD / 100;

pub fn add_counts(word: &[u8], total: u64, count: u64) -> Result<u64> {
    total.checked_add(count).ok_or_else(|| {
        let start = crate::excerpt(word);
        anyhow!("overflow: the total for {start:?} does not fit in 64 bits")
    })
}

/// A spill has to drain the table that it is given.
pub type Spill<'a> = &'a mut (dyn FnMut(&mut Table) -> Result<()> + Send);

pub struct Table {
    slots: MmapMut,
    /// Holds the words that are too long for a slot, and the unhashed ones.
    arena: Arena,
    /// So many words have a slot.
    len: usize,
    /// So many have none, and lie only in the arena. They may be repeats.
    unhashed: usize,
    novelty: Novelty,
    /// At this length the table grows, or is full. It is always below the number of slots.
    limit: usize,
    /// Covers growing too, when old and new slots exist side by side.
    budget: usize,
    /// Each table has seeds of its own, so that no input, not even another table's order, collides by
    /// design.
    hasher: RandomState,
    seeds: Seeds,
    scratch: Box<batch::Scratch>,
}

#[derive(Clone, Copy)]
struct Seeds([u64; 2]);

impl Seeds {
    /// Returns where the search for `key` starts, among any number of slots.
    #[inline(always)]
    fn home(self, Key([low, high]): Key, slots: usize) -> usize {
        let product = u128::from(low ^ self.0[0]) * u128::from(high ^ self.0[1]);
        let hash = (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((u128::from(hash) * slots as u128) >> 64) as usize
    }
}

impl Table {
    pub fn new(budget: usize) -> Result<Self> {
        let hasher = RandomState::default();
        Ok(Self {
            slots: pages::allocate(FEWEST_SLOTS * SLOT)?,
            arena: Arena::new(budget),
            len: 0,
            unhashed: 0,
            novelty: Novelty::default(),
            limit: FIRST_LIMIT,
            budget,
            seeds: Seeds([hasher.hash_one(0), hasher.hash_one(1)]),
            hasher,
            scratch: batch::Scratch::new(),
        })
    }

    /// Yields the words in no particular order. One may come several times, if the table has unhashed
    /// ones.
    pub fn iter(&self) -> impl Iterator<Item = Record<'_>> {
        let slots = self.slots().iter().filter(|slot| slot.key.is_short());
        slots
            .map(|slot| slot.entry(&self.arena))
            .chain(self.arena.iter())
    }

    pub fn len(&self) -> usize {
        self.len + self.unhashed
    }

    pub fn has_unhashed(&self) -> bool {
        self.unhashed > 0
    }

    /// Returns the bytes that the words would take if no slot were free.
    pub fn content_size(&self) -> usize {
        self.len() * SLOT + self.arena.size()
    }

    /// Empties the table, in no particular order.
    pub fn drain(&mut self, mut emit: impl FnMut(&[u8], u64) -> Result<()>) -> Result<()> {
        let len = self.gather_short_words();
        let short = self.slots()[..len]
            .iter()
            .map(|slot| slot.entry(&self.arena));
        short
            .chain(self.arena.iter())
            .try_for_each(|(word, count)| emit(word, count))?;
        self.clear()
    }

    /// Moves the slots that hold a whole word to the front, with no branch, and returns their number.
    fn gather_short_words(&mut self) -> usize {
        let (slots, mut len) = (as_slots_mut(&mut self.slots), 0);
        for at in 0..slots.len() {
            slots[len] = slots[at];
            len += usize::from(slots[at].key.is_short());
        }
        len
    }

    /// Keeps the slots, unless most words were too long for them, or unhashed.
    fn clear(&mut self) -> Result<()> {
        if self.len < self.limit / 2 || self.unhashed > 0 {
            self.slots = pages::allocate(FEWEST_SLOTS * SLOT)?;
            self.limit = FIRST_LIMIT;
        } else {
            self.slots.fill(0);
        }
        self.arena = Arena::new(self.budget);
        (self.len, self.unhashed) = (0, 0);
        Ok(())
    }

    /// Returns the bytes that the table takes, with the room that sorting will need.
    pub fn size(&self) -> usize {
        self.size_with(self.unhashed)
    }

    #[inline(always)]
    fn size_with(&self, unhashed: usize) -> usize {
        copies(unhashed) * self.slots.len() + unhashed * SLOT + self.arena.size()
    }

    /// Adds up to a batch of records, whose cache misses overlap.
    #[inline]
    pub fn add_records<'a>(
        &mut self,
        records: impl ExactSizeIterator<Item = Record<'a>> + Clone,
        spill: Spill,
    ) -> Result<()> {
        self.add_some(records.clone(), spill, |table, spill| {
            for (position, (word, _)) in records.clone().enumerate() {
                let key = table.key(word);
                table.scratch.keys[position] = key;
                table.prefetch(key);
            }
            records
                .enumerate()
                .try_for_each(|(position, (word, count))| {
                    table.add_by_key(table.scratch.keys[position], word, count, spill)
                })
        })
    }

    /// Has `spill` drain the table first if there is no room.
    #[inline]
    pub fn add(&mut self, word: &[u8], count: u64, spill: Spill) -> Result<()> {
        self.add_by_key(self.key(word), word, count, spill)
    }

    #[inline(always)]
    fn add_by_key(&mut self, key: Key, word: &[u8], count: u64, spill: Spill) -> Result<()> {
        while !self.try_add_by_key(key, word, count)? {
            spill(self)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn slots(&self) -> &[Slot] {
        as_slots(&self.slots)
    }

    #[inline(always)]
    fn prefetch(&self, key: Key) {
        let home = self.seeds.home(key, self.slots().len());
        // Three cache lines cover nearly every search, even in a crowded table.
        for line in 0..3 {
            prefetch_index(&*self.slots, home * SLOT + line * 64);
        }
    }

    #[inline(always)]
    fn key(&self, word: &[u8]) -> Key {
        Key::of_any(word, &self.hasher)
    }

    /// Returns false if the word is new and there is no room. An empty table takes any word.
    #[inline(always)]
    fn try_add_by_key(&mut self, key: Key, word: &[u8], count: u64) -> Result<bool> {
        let slots = as_slots_mut(&mut self.slots);
        let home = self.seeds.home(key, slots.len());
        let mut at = home;
        while !slots[at].key.is_free() {
            let Slot { key: found, value } = slots[at];
            if found == key && !key.is_long() {
                slots[at].value = add_counts(word, value, count)?;
                if slots[at].deserves_place_of(slots[home]) {
                    slots.swap(at, home);
                }
                return Ok(true);
            }
            if found == key
                && let (held, total) = self.arena.get(value)
                && held == word
            {
                self.arena.set(value, add_counts(word, total, count)?);
                return Ok(true);
            }
            at = next(at, slots);
        }
        self.insert(at, key, word, count)
    }

    fn insert(&mut self, mut at: usize, key: Key, word: &[u8], count: u64) -> Result<bool> {
        if self.len == self.limit {
            if !self.raise_limit()? {
                return Ok(false);
            }
            at = free_slot(self.slots(), self.seeds, key);
        }
        let mut value = count;
        if key.is_long() {
            if self.len() > 0 && self.size() + self.arena.growth(word) > self.budget {
                return Ok(false);
            }
            value = self.arena.push(word, count)?;
        }
        as_slots_mut(&mut self.slots)[at] = Slot { key, value };
        self.len += 1;
        Ok(true)
    }

    /// Grows if the budget allows, or else lets the slots fill up further.
    #[cold]
    fn raise_limit(&mut self) -> Result<bool> {
        let old = self.slots().len();
        let sparse = SPARSE_SLOTS.min(self.budget / SLOT / BUDGET_PER_SPARSE);
        let mut wanted = (4 * old).min(sparse).max(2 * old);
        if old > FEWEST_SLOTS {
            // One huge page takes less time to get than a tenth of its size in small ones.
            wanted = wanted.max(sparse.min(pages::HUGE_PAGE.div_ceil(SLOT)));
        }
        let beside_old = self.budget.saturating_sub(self.size()) / SLOT / copies(self.unhashed);
        // The arena has to be left its share, going by the words so far.
        let when_full = self.budget / (SLOT + self.arena.size() / self.len * DENSE_LOAD / 100);
        let bytes = pages::round_down(wanted.min(beside_old).min(when_full) * SLOT);
        let new = bytes / SLOT;
        // Growing by less than a quarter is not worth moving every word.
        if new < old + old / 4 {
            self.limit = old * FULL_LOAD / 100;
            return Ok(self.len < self.limit);
        }
        let old_slots = std::mem::replace(&mut self.slots, pages::allocate_touched(bytes)?);
        let slots = as_slots_mut(&mut self.slots);
        for slot in as_slots(&old_slots).iter().filter(|s| !s.key.is_free()) {
            slots[free_slot(slots, self.seeds, slot.key)] = *slot;
        }
        let load = if new < sparse / 2 {
            SPARSE_LOAD
        } else {
            DENSE_LOAD
        };
        self.limit = (new * load / 100).max(self.len + 1);
        Ok(true)
    }
}

/// Unhashed words are sorted in new slots, to which the old ones are copied.
fn copies(unhashed: usize) -> usize {
    if unhashed == 0 { 1 } else { 2 }
}

#[inline(always)]
fn as_slots(bytes: &[u8]) -> &[Slot] {
    bytemuck::cast_slice(&bytes[..bytes.len() / SLOT * SLOT])
}

#[inline(always)]
fn as_slots_mut(bytes: &mut [u8]) -> &mut [Slot] {
    let whole = bytes.len() / SLOT * SLOT;
    bytemuck::cast_slice_mut(&mut bytes[..whole])
}

#[inline(always)]
fn next(at: usize, slots: &[Slot]) -> usize {
    if at + 1 == slots.len() { 0 } else { at + 1 }
}

#[inline]
fn free_slot(slots: &[Slot], seeds: Seeds, key: Key) -> usize {
    let mut at = seeds.home(key, slots.len());
    while !slots[at].key.is_free() {
        at = next(at, slots);
    }
    at
}
