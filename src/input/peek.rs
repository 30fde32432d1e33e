//! Looks at the start of a stream without using it up.

use std::io::{self, Read};

use super::source::Reader;

pub struct Peek<'a> {
    head: Vec<u8>,
    /// How much of the head has been read.
    taken: usize,
    /// The reader is dropped at its end, because a terminal would wait for more if it were asked again.
    rest: Option<Reader<'a>>,
}

impl<'a> Peek<'a> {
    pub fn new(reader: impl Read + 'a) -> Self {
        Self {
            head: Vec::new(),
            taken: 0,
            rest: Some(Box::new(reader)),
        }
    }

    /// Returns the first `len` bytes, or all if there are fewer.
    pub fn head(&mut self, len: usize) -> io::Result<&[u8]> {
        if let (Some(rest), Some(missing)) = (&mut self.rest, len.checked_sub(self.head.len())) {
            self.head.reserve(missing.min(64 << 10));
            if rest.take(missing as u64).read_to_end(&mut self.head)? < missing {
                self.rest = None;
            }
        }
        Ok(&self.head[..len.min(self.head.len())])
    }

    /// Reading starts after this much of the head.
    pub fn skip_head(&mut self, len: usize) {
        self.taken = len;
    }
}

impl Read for Peek<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.taken < self.head.len() {
            let read = (&self.head[self.taken..]).read(buffer)?;
            self.taken += read;
            return Ok(read);
        }
        self.rest.as_mut().map_or(Ok(0), |rest| rest.read(buffer))
    }
}
