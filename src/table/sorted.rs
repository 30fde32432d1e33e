//! Puts a table's words in byte order, in place.

use std::ops::Range;

use anyhow::Result;

use super::radix::Sorter;
use super::slot::{Key, SHORT, Slot};
use super::{Arena, SLOT, Table, add_counts, as_slots_mut, pages};

/// A long word is fetched so many slots before it is needed.
const LOOK_AHEAD: usize = 16;

/// Past a common prefix of this many bytes, words are compared whole. That bounds the recursion.
const DEEPEST: usize = 16 * SHORT;

/// The first slots of this table hold its words in order. It can no longer be searched.
pub struct Sorted(Table);

impl Table {
    pub fn into_sorted(mut self) -> Result<Sorted> {
        self.sort()?;
        Ok(Sorted(self))
    }

    /// Empties the table, in byte order.
    pub fn drain_sorted(&mut self, mut emit: impl FnMut(&[u8], u64) -> Result<()>) -> Result<()> {
        self.sort()?;
        entries(&self.slots()[..self.len], &self.arena)
            .try_for_each(|(_, (word, count))| emit(word, count))?;
        self.clear()
    }

    fn sort(&mut self) -> Result<()> {
        let mut len = self.gather_short_words();
        if self.len + self.unhashed > self.slots().len() {
            let mut more = pages::allocate((self.len + self.unhashed) * SLOT)?;
            more[..len * SLOT].copy_from_slice(&self.slots[..len * SLOT]);
            self.slots = more;
        }
        let slots = as_slots_mut(&mut self.slots);
        // The arena's words get new slots, in the order in which it is cheapest to read.
        self.arena.retain(|address, (word, count)| {
            let key = Key::of(word);
            let value = if key.is_long() { address } else { count };
            slots[len] = Slot { key, value };
            len += 1;
            key.is_long()
        })?;
        sort_by_keys(0, &mut slots[..len], &self.arena, &mut Sorter::default());
        if self.unhashed > 0 {
            self.len = sum_repeats(&mut slots[..len], &mut self.arena)?;
        }
        Ok(())
    }
}

/// Sorts by keys that hold 15 bytes of each word from `depth` on, and then each group of ties by
/// the next 15. So the arena is read once a round and not once a comparison.
fn sort_by_keys(depth: usize, slots: &mut [Slot], arena: &Arena, sorter: &mut Sorter) {
    sorter.sort(slots);
    let depth = depth + SHORT;
    let rest = |slot: &Slot| &arena.get(slot.value).0[depth..];
    let mut start = 0;
    while let Some(&Slot { key, .. }) = slots.get(start) {
        let mut end = start;
        while slots.get(end).is_some_and(|slot| slot.key == key) {
            if let Some([first, second, ..]) = slots.get(end + LOOK_AHEAD..)
                && first.key.is_long()
                && first.key == second.key
            {
                arena.prefetch(first.value, depth + SHORT);
                arena.prefetch(second.value, depth + SHORT);
            }
            end += 1;
        }
        let ties = &mut slots[start..end];
        let go_on = ties.len() > 1 && key.is_long();
        if go_on && depth == DEEPEST {
            ties.sort_unstable_by_key(rest);
        } else if go_on {
            ties.iter_mut()
                .for_each(|slot| slot.key = Key::of(rest(slot)));
            sort_by_keys(depth, ties, arena, sorter);
            ties.iter_mut().for_each(|slot| slot.key = key);
        }
        start = end;
    }
}

/// Sums the equal neighbours that unhashed words leave, and returns how many slots are left.
fn sum_repeats(slots: &mut [Slot], arena: &mut Arena) -> Result<usize> {
    let mut last = 0;
    for at in 1..slots.len() {
        prefetch_after(at, slots, arena);
        let (kept, next) = (slots[last], slots[at]);
        if kept.key != next.key || kept.entry(arena).0 != next.entry(arena).0 {
            last += 1;
            slots[last] = next;
            continue;
        }
        let ((word, total), (_, count)) = (kept.entry(arena), next.entry(arena));
        match add_counts(word, total, count)? {
            total if kept.key.is_long() => arena.set(kept.value, total),
            total => slots[last].value = total,
        }
    }
    Ok(last + 1)
}

impl Sorted {
    pub fn len(&self) -> usize {
        self.0.len
    }

    pub fn word(&self, at: usize) -> &[u8] {
        self.0.slots()[at].entry(&self.0.arena).0
    }

    /// Yields each record with the key of its word's first bytes.
    pub fn entries(&self, range: Range<usize>) -> impl Iterator<Item = (Key, (&[u8], u64))> {
        entries(&self.0.slots()[range], &self.0.arena)
    }
}

fn entries<'a>(
    slots: &'a [Slot],
    arena: &'a Arena,
) -> impl Iterator<Item = (Key, (&'a [u8], u64))> {
    slots.iter().enumerate().map(|(at, slot)| {
        prefetch_after(at, slots, arena);
        (slot.key, slot.entry(arena))
    })
}

/// Starts to fetch a word that a reader of the slots in their order will soon need.
#[inline(always)]
fn prefetch_after(at: usize, slots: &[Slot], arena: &Arena) {
    if let Some(later) = slots.get(at + LOOK_AHEAD).filter(|slot| slot.key.is_long()) {
        arena.prefetch(later.value, 2 * SHORT);
    }
}
