//! Upper bounds for the totals of any number of keys, in a few bits a key.
//!
//! Each key adds its count to the one counter that its hash picks. Other keys may add to that counter
//! too, so it is never below the key's total. This is a count-min sketch of one row.

use anyhow::Result;
use memmap2::MmapMut;

use crate::batch::{BATCH, Batch, Span, sketch_hash, sketch_hash_unpadded};
use crate::table::pages;

/// A counter that is full stays so, and stands for any higher number.
pub type Cell = u16;

pub struct Sketch(MmapMut);

#[inline(always)]
fn position(hash: u32, len: usize) -> usize {
    ((u64::from(hash) * len as u64) >> u32::BITS) as usize
}

impl Sketch {
    pub fn new(counters: usize) -> Result<Self> {
        let bytes = counters.clamp(1, i32::MAX as usize) * size_of::<Cell>();
        pages::allocate_touched(pages::round_down(bytes)).map(Self)
    }

    fn counters(&self) -> &[Cell] {
        bytemuck::cast_slice(&self.0)
    }

    fn counters_mut(&mut self) -> &mut [Cell] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    #[inline]
    pub fn add(&mut self, key: &[u8], count: u64) {
        let counters = self.counters_mut();
        let counter = &mut counters[position(sketch_hash_unpadded(key), counters.len())];
        *counter = counter.saturating_add(count.try_into().unwrap_or(Cell::MAX));
    }

    /// Adds one for each key. All are hashed first, so that their cache misses overlap.
    #[inline(never)]
    pub fn add_batch(&mut self, keys: Batch) {
        let (counters, mut positions) = (self.counters_mut(), [0; BATCH]);
        for (&span, at) in keys.spans.iter().zip(&mut positions) {
            *at = position(sketch_hash(keys.padded, span), counters.len()) as u32;
            prefetch_index::prefetch_index(&*counters, *at as usize);
        }
        for &at in &positions[..keys.spans.len()] {
            counters[at as usize] = counters[at as usize].saturating_add(1);
        }
    }

    /// Adds a sketch of the same size.
    pub fn merged(mut self, other: Self) -> Self {
        for (own, other) in self.counters_mut().iter_mut().zip(other.counters()) {
            *own = own.saturating_add(*other);
        }
        self
    }

    /// Returns the highest value that at least so many counters reach.
    pub fn reached_by(&self, counters: usize) -> u64 {
        // A pass with SIMD for each bit of the result is quicker than one that fills a histogram.
        let is_reached = |value: Cell| {
            let reaching = |part: &[Cell]| {
                part.iter()
                    .map(|&counter| u16::from(counter >= value))
                    .sum::<u16>()
            };
            self.counters()
                .chunks(1 << 15)
                .map(|part| usize::from(reaching(part)))
                .sum::<usize>()
                >= counters
        };
        let with_bit = |value: Cell, bit: u32| {
            if is_reached(value | 1 << bit) {
                value | 1 << bit
            } else {
                value
            }
        };
        (0..Cell::BITS).rev().fold(0, with_bit).into()
    }

    /// Returns a filter that passes every key with a total of at least `threshold`, and some others.
    pub fn filter(&self, threshold: u64) -> Filter {
        let threshold = threshold.try_into().unwrap_or(Cell::MAX);
        let to_bits = |counters: &[Cell]| {
            let passes = counters
                .iter()
                .rev()
                .map(|&value| u8::from(value >= threshold));
            passes.fold(0, |bits, passes| bits << 1 | passes)
        };
        Filter {
            bits: self.counters().chunks(8).map(to_bits).collect(),
            len: self.counters().len(),
        }
    }
}

/// Has one bit for each counter of a sketch, so that it stays in the cache.
pub struct Filter {
    bits: Vec<u8>,
    len: usize,
}

impl Filter {
    /// Returns the fraction of all possible keys that would pass.
    pub fn density(&self) -> f64 {
        let passing: u64 = self
            .bits
            .iter()
            .map(|bits| u64::from(bits.count_ones()))
            .sum();
        passing as f64 / self.len as f64
    }

    #[inline(always)]
    fn passes_hash(&self, hash: u32) -> bool {
        let at = position(hash, self.len);
        self.bits[at / 8] >> (at % 8) & 1 == 1
    }

    #[inline]
    pub fn passes(&self, key: &[u8]) -> bool {
        self.passes_hash(sketch_hash_unpadded(key))
    }

    /// Returns the keys that pass.
    #[inline(never)]
    pub fn select<'a>(&self, keys: Batch<'a>, passing: &'a mut [Span; BATCH]) -> Batch<'a> {
        // Listing the keys at once would make each store wait for the look-up before it.
        let mut passes = [false; BATCH];
        for (&span, passes) in keys.spans.iter().zip(&mut passes) {
            *passes = self.passes_hash(sketch_hash(keys.padded, span));
        }
        let mut len = 0;
        for (&span, passes) in keys.spans.iter().zip(passes) {
            passing[len % BATCH] = span;
            len += usize::from(passes);
        }
        Batch {
            spans: &passing[..len],
            ..keys
        }
    }
}
