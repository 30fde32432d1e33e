//! Words and their counts, packed end to end in chunks that never move.

use anyhow::Result;
use memmap2::MmapMut;
use prefetch_index::prefetch_index;

use super::pages;
use crate::record::Record;

/// An entry is its count (8 bytes), its length (4 bytes) and the word.
const HEADER: usize = 12;
const SMALLEST_CHUNK: usize = 4 << 10;
const LARGEST_CHUNK: usize = 8 << 20;

/// Where an entry is: the chunk's number in the high half, the offset in the low half.
pub type Place = u64;

struct Chunk {
    bytes: MmapMut,
    used: usize,
}

impl Chunk {
    fn entry(&self, offset: usize) -> (&[u8], u64) {
        let (header, rest) = self.bytes[offset..].split_at(HEADER);
        let len: u32 = bytemuck::pod_read_unaligned(&header[8..]);
        let count = bytemuck::pod_read_unaligned(&header[..8]);
        (&rest[..len as usize], count)
    }

    /// Each after its offset.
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
    chunks: Vec<Chunk>,
    size: usize,
    largest_chunk: usize,
}

impl Arena {
    /// `budget` only scales the chunks; keeping to it is the owner's job.
    pub fn new(budget: usize) -> Self {
        Self {
            chunks: Vec::new(),
            size: 0,
            largest_chunk: (budget / 16).clamp(SMALLEST_CHUNK, LARGEST_CHUNK),
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// By how much pushing `word` would raise the size.
    #[inline]
    pub fn growth(&self, word: &[u8]) -> usize {
        let needed = HEADER + word.len();
        match self.chunks.last() {
            Some(chunk) if chunk.bytes.len() - chunk.used >= needed => 0,
            _ => pages::round_down(self.size.clamp(SMALLEST_CHUNK, self.largest_chunk)).max(needed),
        }
    }

    #[inline]
    pub fn push(&mut self, word: &[u8], count: u64) -> Result<Place> {
        let growth = self.growth(word);
        if growth > 0 {
            let bytes = pages::allocate(growth)?;
            self.chunks.push(Chunk { bytes, used: 0 });
            self.size += growth;
        }
        let number = self.chunks.len() - 1;
        let chunk = &mut self.chunks[number];
        let offset = chunk.used;
        chunk.used += HEADER + word.len();
        let entry = &mut chunk.bytes[offset..chunk.used];
        entry[..8].copy_from_slice(&count.to_ne_bytes());
        entry[8..HEADER].copy_from_slice(&(word.len() as u32).to_ne_bytes());
        entry[HEADER..].copy_from_slice(word);
        Ok(place(number, offset))
    }

    #[inline]
    pub fn get(&self, place: Place) -> (&[u8], u64) {
        let (chunk, offset) = locate(place);
        self.chunks[chunk].entry(offset)
    }

    #[inline]
    pub fn set(&mut self, place: Place, count: u64) {
        let (chunk, offset) = locate(place);
        self.chunks[chunk].bytes[offset..][..8].copy_from_slice(&count.to_ne_bytes());
    }

    /// Adds one if the entry holds `word`, which has at least 16 bytes.
    #[inline(always)]
    pub fn count_if_equal(&mut self, place: Place, word: &[u8]) -> bool {
        let (chunk, offset) = locate(place);
        let (header, rest) = self.chunks[chunk].bytes[offset..].split_at_mut(HEADER);
        let len: u32 = bytemuck::pod_read_unaligned(&header[8..]);
        let stored = &rest[..len as usize];
        // The two ends cover most words, without the call and the branches of a comparison.
        let is_equal = stored.len() == word.len()
            && stored.first_chunk::<16>() == word.first_chunk()
            && stored.last_chunk::<16>() == word.last_chunk()
            && (word.len() <= 32 || stored == word);
        let count: u64 = bytemuck::pod_read_unaligned(&header[..8]);
        header[..8].copy_from_slice(&(count + u64::from(is_equal)).to_ne_bytes());
        is_equal
    }

    /// Starts to fetch an entry whose word has about `len` bytes.
    #[inline(always)]
    pub fn prefetch(&self, place: Place, len: usize) {
        let (chunk, offset) = locate(place);
        let bytes: &[u8] = &self.chunks[chunk].bytes;
        prefetch_index(bytes, offset);
        prefetch_index(bytes, offset + HEADER + len.min(64) - 1);
    }

    /// The entries in the order of pushing.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], u64)> {
        self.chunks
            .iter()
            .flat_map(Chunk::entries)
            .map(|(_, entry)| entry)
    }

    /// Visits them in that order, and gives back each chunk of which `visit` keeps nothing.
    pub fn retain(&mut self, mut visit: impl FnMut(Place, Record) -> bool) -> Result<()> {
        for (number, chunk) in self.chunks.iter_mut().enumerate() {
            let kept = chunk
                .entries()
                .filter(|&(offset, entry)| visit(place(number, offset), entry));
            if kept.count() == 0 {
                *chunk = Chunk {
                    bytes: pages::allocate(0)?,
                    used: 0,
                };
            }
        }
        Ok(())
    }
}

fn place(chunk: usize, offset: usize) -> Place {
    (chunk as u64) << 32 | offset as u64
}

fn locate(place: Place) -> (usize, usize) {
    ((place >> 32) as usize, place as u32 as usize)
}
