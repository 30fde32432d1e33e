//! Words and their counts, laid end to end in regions that never move.

use anyhow::Result;
use memmap2::MmapMut;
use prefetch_index::prefetch_index;

use super::pages;
use crate::record::Record;

/// An entry is its count (8 bytes), its length (4 bytes) and the word.
const HEADER: usize = 12;
const SMALLEST_REGION: usize = 4 << 10;
const LARGEST_REGION: usize = 8 << 20;

/// Where an entry is: the region's number in the high half, the offset in the low half.
pub type Address = u64;

struct Region {
    bytes: MmapMut,
    used: usize,
}

impl Region {
    fn entry(&self, offset: usize) -> (&[u8], u64) {
        let (header, rest) = self.bytes[offset..].split_at(HEADER);
        let len: u32 = bytemuck::pod_read_unaligned(&header[8..]);
        let count = bytemuck::pod_read_unaligned(&header[..8]);
        (&rest[..len as usize], count)
    }

    /// Yields the offset and the content of each entry.
    fn entries(&self) -> impl Iterator<Item = (usize, Record<'_>)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let offset = next;
            let entry = (offset < self.used).then(|| self.entry(offset))?;
            next += HEADER + entry.0.len();
            Some((offset, entry))
        })
    }
}

pub struct Arena {
    regions: Vec<Region>,
    size: usize,
    largest_region: usize,
}

impl Arena {
    /// `budget` only scales the regions; keeping to it is the owner's job.
    pub fn new(budget: usize) -> Self {
        Self {
            regions: Vec::new(),
            size: 0,
            largest_region: (budget / 16).clamp(SMALLEST_REGION, LARGEST_REGION),
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// By how much pushing `word` would raise the size.
    #[inline]
    pub fn growth(&self, word: &[u8]) -> usize {
        let needed = HEADER + word.len();
        match self.regions.last() {
            Some(region) if region.bytes.len() - region.used >= needed => 0,
            _ => {
                pages::round_down(self.size.clamp(SMALLEST_REGION, self.largest_region)).max(needed)
            }
        }
    }

    #[inline]
    pub fn push(&mut self, word: &[u8], count: u64) -> Result<Address> {
        let growth = self.growth(word);
        if growth > 0 {
            let bytes = pages::allocate(growth)?;
            self.regions.push(Region { bytes, used: 0 });
            self.size += growth;
        }
        let number = self.regions.len() - 1;
        let region = &mut self.regions[number];
        let offset = region.used;
        region.used += HEADER + word.len();
        let entry = &mut region.bytes[offset..region.used];
        entry[..8].copy_from_slice(&count.to_ne_bytes());
        entry[8..HEADER].copy_from_slice(&(word.len() as u32).to_ne_bytes());
        entry[HEADER..].copy_from_slice(word);
        Ok(address(number, offset))
    }

    #[inline]
    pub fn get(&self, address: Address) -> (&[u8], u64) {
        let (region, offset) = locate(address);
        self.regions[region].entry(offset)
    }

    #[inline]
    pub fn set(&mut self, address: Address, count: u64) {
        let (region, offset) = locate(address);
        self.regions[region].bytes[offset..][..8].copy_from_slice(&count.to_ne_bytes());
    }

    /// Adds one if the entry holds `word`, which has at least 16 bytes.
    #[inline(always)]
    pub fn count_if_equal(&mut self, address: Address, word: &[u8]) -> bool {
        let (region, offset) = locate(address);
        let (header, rest) = self.regions[region].bytes[offset..].split_at_mut(HEADER);
        let len: u32 = bytemuck::pod_read_unaligned(&header[8..]);
        let held = &rest[..len as usize];
        // The two ends cover most words, without the call and the branches of a comparison.
        let is_equal = held.len() == word.len()
            && held.first_chunk::<16>() == word.first_chunk()
            && held.last_chunk::<16>() == word.last_chunk()
            && (word.len() <= 32 || held == word);
        let count: u64 = bytemuck::pod_read_unaligned(&header[..8]);
        header[..8].copy_from_slice(&(count + u64::from(is_equal)).to_ne_bytes());
        is_equal
    }

    /// Starts to fetch an entry whose word has about `len` bytes.
    #[inline(always)]
    pub fn prefetch(&self, address: Address, len: usize) {
        let (region, offset) = locate(address);
        let bytes: &[u8] = &self.regions[region].bytes;
        prefetch_index(bytes, offset);
        prefetch_index(bytes, offset + HEADER + len.min(64) - 1);
    }

    /// Yields the entries in the order in which they were pushed.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], u64)> {
        self.regions
            .iter()
            .flat_map(Region::entries)
            .map(|(_, entry)| entry)
    }

    /// Visits them in that order, and gives back each region of which `visit` keeps nothing.
    pub fn retain(&mut self, mut visit: impl FnMut(Address, Record) -> bool) -> Result<()> {
        for (number, region) in self.regions.iter_mut().enumerate() {
            let kept = region
                .entries()
                .filter(|&(offset, entry)| visit(address(number, offset), entry));
            if kept.count() == 0 {
                *region = Region {
                    bytes: pages::allocate(0)?,
                    used: 0,
                };
            }
        }
        Ok(())
    }
}

fn address(region: usize, offset: usize) -> Address {
    (region as u64) << 32 | offset as u64
}

fn locate(address: Address) -> (usize, usize) {
    ((address >> 32) as usize, address as u32 as usize)
}
