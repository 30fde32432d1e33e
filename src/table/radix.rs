//! Sorts slots by their keys, in place, about twice as fast as by comparing them.
//!
//! Many slots are divided into buckets by the first bits in which their keys differ. A bucket that
//! fits the cache is sorted through stand-ins, which are plain integers and so sort without branches.

use super::slot::Slot;

/// Up to this many slots are simply compared.
const FEW: usize = 24;

/// Up to this many slots stay in the cache beside a copy of them.
const CACHED: usize = 1 << POSITION_BITS;
const POSITION_BITS: u32 = 15;

#[derive(Default)]
pub struct Sorter {
    /// Each holds some bits of a key, above the position of its slot.
    stand_ins: Vec<u64>,
    copy: Vec<Slot>,
}

impl Sorter {
    pub fn sort(&mut self, slots: &mut [Slot]) {
        if slots.len() <= FEW {
            return slots.sort_unstable_by_key(|slot| slot.key.order());
        }
        let first = slots[0].key.order();
        let differing = slots
            .iter()
            .fold(0, |bits, slot| bits | (slot.key.order() ^ first));
        if differing == 0 {
            return;
        }
        // A digit is the first `bits` bits that not all keys share.
        let digit = |bits: u32| {
            let shift = (differing.ilog2() + 1).saturating_sub(bits);
            move |slot: &Slot| (slot.key.order() >> shift) as u64 & ((1 << bits) - 1)
        };
        if slots.len() <= CACHED {
            let digit = digit(u64::BITS - POSITION_BITS);
            self.sort_stand_ins(slots, digit);
            let ties = slots.chunk_by_mut(|a, b| digit(a) == digit(b));
            ties.filter(|ties| ties.len() > 1)
                .for_each(|ties| self.sort(ties));
        } else {
            let bits = (slots.len().ilog2() - 3).min(16);
            for bucket in distribute(slots, 1 << bits, digit(bits)) {
                self.sort(&mut slots[bucket]);
            }
        }
    }

    fn sort_stand_ins(&mut self, slots: &mut [Slot], digit: impl Fn(&Slot) -> u64) {
        let stand_in = |(position, slot)| digit(slot) << POSITION_BITS | position as u64;
        self.stand_ins.clear();
        self.stand_ins
            .extend(slots.iter().enumerate().map(stand_in));
        self.stand_ins.sort_unstable();
        slots[..].clone_into(&mut self.copy);
        for (slot, &stand_in) in slots.iter_mut().zip(&self.stand_ins) {
            *slot = self.copy[stand_in as usize % CACHED];
        }
    }
}

/// Orders the slots by a digit below `digits`, and returns where each digit that occurs lies.
fn distribute(
    slots: &mut [Slot],
    digits: usize,
    digit: impl Fn(&Slot) -> u64,
) -> Vec<std::ops::Range<usize>> {
    // For each digit, this holds first how many slots have it, and then where the next of them goes.
    let mut next = vec![0; digits];
    slots
        .iter()
        .for_each(|slot| next[digit(slot) as usize] += 1);
    let (mut unfinished, mut end) = (Vec::new(), 0);
    for (digit, next) in next.iter_mut().enumerate().filter(|(_, count)| **count > 0) {
        (*next, end) = (end, end + *next);
        unfinished.push((digit, *next..end));
    }
    let buckets = unfinished
        .iter()
        .map(|(_, bucket)| bucket.clone())
        .collect();
    while unfinished.len() > 1 {
        unfinished.retain(|(own, bucket)| {
            // What a swap brings here is left for the next round, so no swap waits for another.
            for at in next[*own]..bucket.end {
                let to = &mut next[digit(&slots[at]) as usize];
                slots.swap(at, *to);
                prefetch_index::prefetch_index(&*slots, *to + 4);
                *to += 1;
            }
            next[*own] < bucket.end
        });
    }
    buckets
}
