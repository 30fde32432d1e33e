//! Finds the marks that start a block and end a stream of bzip2. They lie at any bit.

use std::io::{self, Read};
use std::ops::Range;

use memchr::memmem;

pub const BLOCK: u64 = 0x3141_5926_5359;
pub const END: u64 = 0x1772_4538_5090;
pub const MARK_BITS: usize = 48;

const READ: u64 = 256 << 10;

/// No block is this long.
const WIDEST_GAP: usize = 4 << 20;

/// A window on a file.
pub struct Marks<R> {
    /// `None` once it has ended.
    rest: Option<R>,
    pub bytes: Vec<u8>,
    /// In bits, rising. The file's start and end are among them.
    pub places: Vec<usize>,
}

impl<R: Read> Marks<R> {
    pub fn new(file: R) -> Self {
        Self {
            rest: Some(file),
            bytes: Vec::new(),
            places: vec![0],
        }
    }

    /// Reads until there are `wanted` places, or the file ends.
    pub fn fill(&mut self, wanted: usize) -> io::Result<()> {
        while let Some(rest) = self.rest.as_mut().filter(|_| self.places.len() < wanted) {
            let unused = self.places[0] / 8;
            self.bytes.drain(..unused);
            self.places
                .iter_mut()
                .for_each(|place| *place -= 8 * unused);
            let (old, last) = (self.bytes.len(), self.places[self.places.len() - 1]);
            if old - last / 8 > WIDEST_GAP {
                return Err(io::Error::other("a block does not end"));
            }
            let read = rest.take(READ).read_to_end(&mut self.bytes)?;
            let from = old.saturating_sub(8);
            let found = search(&self.bytes[from..]).map(|place| 8 * from + place);
            self.places.extend(found.filter(|&place| place > last));
            self.places.sort_unstable();
            if read == 0 {
                self.places.push(8 * old);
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
        let places = hits.map(move |at| 8 * at + shift);
        places.filter(move |&place| number(bytes, place..place + MARK_BITS) == Some(mark))
    })
}

/// The number in up to 56 bits. `None` if they reach past the end.
pub fn number(bytes: &[u8], bits: Range<usize>) -> Option<u64> {
    let around = bytes.get(bits.start / 8..bits.end.div_ceil(8))?;
    let all = around
        .iter()
        .fold(0, |all, &byte| all << 8 | u64::from(byte));
    Some(all >> (bits.end.next_multiple_of(8) - bits.end) & ((1 << bits.len()) - 1))
}
