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
            len += usize::from(slots[at].key.is_short());
        }
        // The long words get new slots, in the order in which the arena is cheapest to read.
        for (value, (word, _)) in self.arena.with_places() {
            let key = Key::of(word);
            slots[len] = Slot { key, value };
            len += 1;
        }
        sort_by_keys(0, &mut slots[..len], &self.arena);
        Sorted {
            slots: self.slots,
            len,
            arena: self.arena,
        }
    }
}

/// Sorts by keys that hold 15 bytes of each word from `depth` on, and then each group of ties by
/// the next 15. So the arena is read once a round and not once a comparison.
fn sort_by_keys(depth: usize, slots: &mut [Slot], arena: &Arena) {
    slots.sort_unstable_by_key(|slot| slot.key.order());
    let depth = depth + SHORT;
    let rest = |slot: &Slot| &arena.get(slot.value).0[depth..];
    let mut start = 0;
    while let Some(&Slot { key, .. }) = slots.get(start) {
        let mut end = start;
        while slots.get(end).is_some_and(|slot| slot.key == key) {
            if let Some([first, second, ..]) = slots.get(end + LOOK_AHEAD..)
                && first.key == second.key
            {
                arena.prefetch(first.value);
                arena.prefetch(second.value);
            }
            end += 1;
        }
        let ties = &mut slots[start..end];
        if depth == DEEPEST {
            ties.sort_unstable_by_key(rest);
        } else if ties.len() > 1 {
            ties.iter_mut()
                .for_each(|slot| slot.key = Key::of(rest(slot)));
            sort_by_keys(depth, ties, arena);
            ties.iter_mut().for_each(|slot| slot.key = key);
        }
        start = end;
    }
}

impl Sorted {
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], u64)> {
        let slots = &as_slots(&self.slots)[..self.len];
        slots.iter().enumerate().map(|(at, slot)| {
            if let Some(later) = slots.get(at + LOOK_AHEAD).filter(|slot| slot.key.is_long()) {
                self.arena.prefetch(later.value);
            }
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
