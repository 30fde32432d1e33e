//! Finds the marks that start a block and end a stream of bzip2. They lie at any bit.

use std::io::{self, Read};
use std::ops::Range;

use memchr::memmem;

pub const BLOCK: u64 = 0x3141_5926_5359;
pub const END: u64 = 0x1772_4538_5090;
pub const MARK_BITS: usize = 48;

const READ_SIZE: u64 = 256 << 10;

/// No block is this long.
const WIDEST_GAP: usize = 4 << 20;

/// Holds the part of a file that has been read and not yet decompressed.
pub struct Marks<R> {
    /// This is `None` once the file has ended.
    rest: Option<R>,
    pub bytes: Vec<u8>,
    /// The marks lie at these offsets in bits, in rising order. The file's start and end are among
    /// them.
    pub offsets: Vec<usize>,
}

impl<R: Read> Marks<R> {
    pub fn new(file: R) -> Self {
        Self {
            rest: Some(file),
            bytes: Vec::new(),
            offsets: vec![0],
        }
    }

    /// Reads until there are `wanted` offsets, or the file ends.
    pub fn fill(&mut self, wanted: usize) -> io::Result<()> {
        while self.offsets.len() < wanted
            && let Some(rest) = &mut self.rest
        {
            let unused = self.offsets[0] / 8;
            self.bytes.drain(..unused);
            self.offsets
                .iter_mut()
                .for_each(|offset| *offset -= 8 * unused);
            let (old, last) = (self.bytes.len(), self.offsets[self.offsets.len() - 1]);
            if old - last / 8 > WIDEST_GAP {
                return Err(io::Error::other("a block does not end"));
            }
            let read = rest.take(READ_SIZE).read_to_end(&mut self.bytes)?;
            let from = old.saturating_sub(8);
            let found = search(&self.bytes[from..]).map(|offset| 8 * from + offset);
            self.offsets.extend(found.filter(|&offset| offset > last));
            self.offsets.sort_unstable();
            if read == 0 {
                self.offsets.push(8 * old);
                self.rest = None;
            }
        }
        Ok(())
    }
}

fn search(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let shapes = (0..8).flat_map(|shift| [(BLOCK, shift), (END, shift)]);
    shapes.flat_map(move |(mark, shift)| {
        // At any shift, a mark fills these five bytes.
        let middle = &(mark << (16 - shift)).to_be_bytes()[1..6];
        let hits = memmem::find_iter(bytes.get(1..).unwrap_or_default(), middle).into_owned();
        let offsets = hits.map(move |at| 8 * at + shift);
        offsets.filter(move |&offset| number(bytes, offset..offset + MARK_BITS) == Some(mark))
    })
}

/// Returns the number in up to 56 bits, or `None` if they reach past the end.
pub fn number(bytes: &[u8], bits: Range<usize>) -> Option<u64> {
    let around = bytes.get(bits.start / 8..bits.end.div_ceil(8))?;
    let all = around
        .iter()
        .fold(0, |all, &byte| all << 8 | u64::from(byte));
    Some(all >> (bits.end.next_multiple_of(8) - bits.end) & ((1 << bits.len()) - 1))
}
