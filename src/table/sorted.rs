//! Puts a table's words in byte order, in place, and merges such lists.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use anyhow::Result;
use memmap2::MmapMut;

use super::slot::{Key, SHORT, Slot};
use super::{Arena, Table, add_counts, as_slots, as_slots_mut};

/// How many slots ahead to fetch a long word.
const LOOK_AHEAD: usize = 16;

/// Past a common prefix of this many bytes, words are compared whole. That bounds the recursion.
const DEEPEST: usize = 16 * SHORT;

pub struct Sorted {
    slots: MmapMut,
    len: usize,
    arena: Arena,
}

impl Table {
    pub fn into_sorted(mut self) -> Sorted {
        let slots = as_slots_mut(&mut self.slots);
        let mut len = 0;
        for at in 0..slots.len() {
            slots[len] = slots[at];
            len += usize::from(!slots[at].key.is_free());
        }
        sort_from(0, &mut slots[..len], &self.arena);
        Sorted {
            slots: self.slots,
            len,
            arena: self.arena,
        }
    }
}

/// Sorts words that share their first `depth` bytes, by the next 15 bytes as one integer, and then
/// each group of ties likewise. So the arena is read once a round and not once a comparison.
fn sort_from(depth: usize, slots: &mut [Slot], arena: &Arena) {
    if depth == DEEPEST {
        slots.sort_unstable_by_key(|slot| &arena.get(slot.value).0[depth..]);
        return;
    }
    for at in 0..slots.len() {
        prefetch_ahead(slots, at, arena);
        let slot = &mut slots[at];
        if slot.key.is_long() {
            slot.key = Key::of(&arena.get(slot.value).0[depth..]);
        }
    }
    slots.sort_unstable_by_key(|slot| slot.key.order());
    for ties in slots.chunk_by_mut(|a, b| a.key == b.key) {
        if let [Slot { key, .. }, _, ..] = *ties {
            sort_from(depth + SHORT, ties, arena);
            ties.iter_mut().for_each(|slot| slot.key = key);
        }
    }
}

#[inline(always)]
fn prefetch_ahead(slots: &[Slot], at: usize, arena: &Arena) {
    if let Some(slot) = slots.get(at + LOOK_AHEAD)
        && slot.key.is_long()
    {
        arena.prefetch(slot.value);
    }
}

impl Sorted {
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], u64)> {
        let slots = &as_slots(&self.slots)[..self.len];
        slots.iter().enumerate().map(|(at, slot)| {
            prefetch_ahead(slots, at, &self.arena);
            slot.entry(&self.arena)
        })
    }
}

/// A list's next entry. The smallest word is the greatest head, as the heap wants it.
struct Head<'a> {
    word: &'a [u8],
    count: u64,
    list: usize,
}

impl Ord for Head<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.word.cmp(self.word)
    }
}

impl PartialOrd for Head<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Head<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.word == other.word
    }
}

impl Eq for Head<'_> {}

/// Calls `emit` once for each word of the lists, which are in byte order, with its total.
pub fn merge<'a>(
    lists: &mut [impl Iterator<Item = (&'a [u8], u64)>],
    mut emit: impl FnMut(&'a [u8], u64) -> Result<()>,
) -> Result<()> {
    let mut heads = BinaryHeap::new();
    for (list, entries) in lists.iter_mut().enumerate() {
        heads.extend(
            entries
                .next()
                .map(|(word, count)| Head { word, count, list }),
        );
    }
    while let [Head { word, .. }, _, ..] = *heads.as_slice() {
        let mut total = 0;
        while let Some(mut head) = heads.peek_mut().filter(|head| head.word == word) {
            total = add_counts(word, total, head.count)?;
            match lists[head.list].next() {
                Some(entry) => (head.word, head.count) = entry,
                None => drop(PeekMut::pop(head)),
            }
        }
        emit(word, total)?;
    }
    let Some(last) = heads.pop() else {
        return Ok(());
    };
    emit(last.word, last.count)?;
    lists[last.list].try_for_each(|(word, count)| emit(word, count))
}
