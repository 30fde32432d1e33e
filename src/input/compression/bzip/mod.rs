//! Decompresses bzip2 on several threads, since one is twenty times as slow as counting.
//!
//! A bzip2 file is one or more streams, and a stream is a header, blocks and an end. Each block is
//! compressed by itself, but no index says where it lies. A block and an end each start with a mark of
//! 48 bits, at any bit of a byte. So the file is read in rounds:
//!
//! 1. `marks` finds the next marks, which divide the bytes into sections.
//! 2. The threads wrap each block in a stream of its own, and have the library decompress it.
//! 3. The sections are taken in order. One that failed may have been cut at bits that only look like a
//!    mark, so it is tried again together with those after it.
//! 4. At a stream's end, the checksums of its blocks must add up to its own, so no block can be lost.

mod marks;

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::ops::Range;

use bzip2::bufread::BzDecoder;

use crate::threads;
use marks::{BLOCK, END, MARK_BITS, Marks, number};

const CHECKSUM_BITS: usize = 32;

/// A block can hold the bits of a mark by chance. It is then sound only with the sections after it.
const MOST_SECTIONS: usize = 4;

/// Most blocks hold less text than this. The rest of a larger one is decompressed as it is read.
const DECOMPRESSED_AHEAD: u64 = 2 << 20;

/// A round ends when its slowest block does. With so many for each thread, they wait little.
const SECTIONS_PER_THREAD: usize = 6;

type BlockText = Box<dyn Read + Send>;

/// A section is what lies between two marks.
enum Section {
    Block {
        checksum: u32,
        text: BlockText,
    },
    /// A joint is the end of a stream, the header of the next, or both.
    Joint {
        checksum: Option<u32>,
        has_header: bool,
    },
}

pub struct Decoder<R> {
    marks: Marks<R>,
    threads: usize,
    ready: VecDeque<BlockText>,
    /// This combines the checksums of the stream's blocks so far. It is `None` outside a stream.
    checksum: Option<u32>,
}

impl<R: Read> Decoder<R> {
    pub fn new(file: R, threads: usize) -> Self {
        Self {
            marks: Marks::new(file),
            threads,
            ready: VecDeque::new(),
            checksum: None,
        }
    }

    /// Decompresses enough sections to keep the threads busy. Returns false at the end of the file.
    fn advance(&mut self) -> io::Result<bool> {
        // One thread alone waits for nobody, and so need hold only one block.
        let wanted = 1 + SECTIONS_PER_THREAD * (self.threads - 1);
        self.marks.fill(wanted + MOST_SECTIONS)?;
        let Marks { bytes, offsets, .. } = &mut self.marks;
        let ranges = offsets.windows(2).take(wanted).map(|ends| ends[0]..ends[1]);
        let mut sections = threads::map(ranges, self.threads, |bits| Section::read(bytes, bits));

        let mut done = 0;
        while let Some(section) = sections.get_mut(done) {
            let longer = (done + 2..offsets.len()).take(MOST_SECTIONS - 1);
            let mut longer = longer
                .filter_map(|end| Some((Section::read(bytes, offsets[done]..offsets[end])?, end)));
            let section = section
                .take()
                .map(|section| (section, done + 1))
                .or_else(|| longer.next());
            let (section, end) = section.ok_or_else(|| io::Error::other("invalid data"))?;
            done = end;
            match (section, self.checksum) {
                (Section::Block { checksum, text }, Some(before)) => {
                    self.checksum = Some(before.rotate_left(1) ^ checksum);
                    self.ready.push_back(text);
                }
                (
                    Section::Joint {
                        checksum,
                        has_header,
                    },
                    expected,
                ) if checksum == expected => {
                    self.checksum = has_header.then_some(0);
                }
                _ => return Err(io::Error::other("a stream's checksum is wrong")),
            }
        }
        offsets.drain(..done);
        match (done, self.checksum) {
            (0, Some(_)) => Err(io::Error::other("its end is missing")),
            _ => Ok(done > 0),
        }
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(text) = self.ready.front_mut() {
                match text.read(buffer)? {
                    0 if !buffer.is_empty() => self.ready.pop_front(),
                    read => return Ok(read),
                };
            } else if !self.advance()? {
                return Ok(0);
            }
        }
    }
}

impl Section {
    /// Returns `None` unless the bits are one whole section.
    fn read(bytes: &[u8], bits: Range<usize>) -> Option<Self> {
        let mark = number(bytes, bits.start..bits.start + MARK_BITS);
        let is_marked = matches!(mark, Some(BLOCK | END));
        let body = bits.start
            + if is_marked {
                MARK_BITS + CHECKSUM_BITS
            } else {
                0
            };
        let checksum = if is_marked {
            Some(number(bytes, body - CHECKSUM_BITS..body)? as u32)
        } else {
            None
        };
        if let (Some(BLOCK), Some(checksum)) = (mark, checksum) {
            let text = decompress(as_stream(bytes, bits, checksum)?).ok()?;
            return Some(Self::Block { checksum, text });
        }
        let header = bytes.get(body.div_ceil(8)..bits.end / 8)?;
        let has_header = matches!(header, [b'B', b'Z', b'h', b'1'..=b'9']);
        let is_whole = bits.end.is_multiple_of(8) && (has_header || header.is_empty());
        is_whole.then_some(Self::Joint {
            checksum,
            has_header,
        })
    }
}

/// Returns a header, the block in `bits`, and an end. Such a stream has the checksum of its one block.
fn as_stream(bytes: &[u8], bits: Range<usize>, checksum: u32) -> Option<Vec<u8>> {
    let (shift, odd) = (bits.start % 8, bits.len() % 8);
    let shifted = |pair: &[u8]| (u16::from_be_bytes([pair[0], pair[1]]) << shift >> 8) as u8;
    let mut stream = b"BZh9".to_vec();
    // A block is never the last thing in its file, so a byte follows.
    stream.extend(
        bytes
            .get(bits.start / 8..=bits.start / 8 + bits.len() / 8)?
            .windows(2)
            .map(shifted),
    );
    let last_bits = u128::from(number(bytes, bits.end - odd..bits.end)?);
    let tail = (last_bits << MARK_BITS | u128::from(END)) << CHECKSUM_BITS | u128::from(checksum);
    stream.extend((tail << (128 - odd - MARK_BITS - CHECKSUM_BITS)).to_be_bytes());
    Some(stream)
}

fn decompress(stream: Vec<u8>) -> io::Result<BlockText> {
    let (mut decoder, mut text) = (BzDecoder::new(Cursor::new(stream)), Vec::new());
    let len = decoder
        .by_ref()
        .take(DECOMPRESSED_AHEAD)
        .read_to_end(&mut text)?;
    Ok(if len as u64 == DECOMPRESSED_AHEAD {
        Box::new(Cursor::new(text).chain(decoder))
    } else {
        Box::new(Cursor::new(text))
    })
}

#[cfg(test)]
mod tests {
    use bzip2::Compression;
    use bzip2::read::BzEncoder;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;

    fn all_of(mut reader: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map(|_| bytes)
    }

    fn compress(text: &[u8]) -> Vec<u8> {
        all_of(BzEncoder::new(text, Compression::fast())).unwrap()
    }

    #[test]
    fn a_block_may_hold_the_bits_of_a_mark() {
        for mark in [BLOCK, END] {
            // A block starts with a bit for each byte that its text uses.
            let used = (0..48).filter(|bit| mark >> (47 - bit) & 1 == 1);
            let text: Vec<u8> = used.map(|bit| b' ' + bit).cycle().take(250_000).collect();
            let compressed = compress(&text);
            let mut marks = Marks::new(&compressed[..]);
            marks.fill(usize::MAX).unwrap();
            assert_eq!(marks.offsets.len(), 3 + 2 * 3);
            for threads in [1, 3] {
                assert!(all_of(Decoder::new(&compressed[..], threads)).unwrap() == text);
            }
        }
    }

    /// Makes a text for no block, for one, for several, or for one that is compressed a great deal.
    fn stream() -> impl Strategy<Value = Vec<u8>> {
        let numbers = |len: u64| {
            (0..len)
                .flat_map(|n| (n * n).to_string().into_bytes())
                .collect()
        };
        prop_oneof![
            4 => (0..20u64).prop_map(numbers),
            1 => select(&[30_000, 70_000][..]).prop_map(numbers),
            1 => Just(vec![b' '; 3 << 20]),
        ]
    }

    proptest! {
        #![proptest_config(crate::properties::config(40))]
        #[test]
        fn streams_come_out_whole_and_in_order_or_are_refused(
            texts in vec(stream(), 1..5),
            threads in 1..4usize,
            at: Index,
            in_checksum in 2..5usize,
            change in 1..=255u8,
        ) {
            let compressed: Vec<u8> = texts.iter().flat_map(|text| compress(text)).collect();
            let read = |compressed: &[u8]| all_of(Decoder::new(compressed, threads));
            let changed = |at: usize| [&compressed[..at], &[compressed[at] ^ change], &compressed[at + 1..]].concat();
            prop_assert!(read(&compressed)? == texts.concat());
            prop_assert!(read(&changed(compressed.len() - in_checksum)).is_err());
            prop_assert!(read(&changed(at.index(compressed.len()))).ok().is_none_or(|text| text == texts.concat()));
            let cut = 1 + at.index(compress(&texts[texts.len() - 1]).len() - 1);
            prop_assert!(read(&compressed[..compressed.len() - cut]).is_err());
        }
    }
}
