//! Reads the lines that belong to a byte range of a file.
//!
//! They reach from after the range's first LF to after the next range's, so neighbouring ranges
//! agree on their border without knowing of each other. The file is only read forwards, since a
//! backward seek makes an object store start a new request.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use crate::input::seekable::{RangeReader, Seekable};

pub struct LineRange {
    /// The reader is dropped after the last line.
    reader: Option<RangeReader>,
    end: u64,
}

impl LineRange {
    /// Also returns the offset of the first line.
    pub fn new(
        file: &Arc<dyn Seekable>,
        Range { mut start, end }: Range<u64>,
    ) -> io::Result<(Self, u64)> {
        if start > 0 {
            // One byte more tells a range that ends in its only LF from one that has none.
            let range = RangeReader::new(file, start..end.saturating_add(1));
            start += BufReader::new(range).skip_until(b'\n')? as u64;
        }
        let reader = (start <= end).then(|| RangeReader::new(file, start..u64::MAX));
        Ok((Self { reader, end }, start))
    }
}

impl Read for LineRange {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(reader) = &mut self.reader else {
            return Ok(0);
        };
        let before_end = self.end.saturating_sub(reader.position());
        let read = reader.read(buffer)?;
        let before_end = before_end.min(read as u64) as usize;
        match memchr::memchr(b'\n', &buffer[before_end..read]) {
            Some(at) => {
                self.reader = None;
                Ok(before_end + at + 1)
            }
            None => Ok(read),
        }
    }
}
