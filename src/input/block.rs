//! A stretch of text that one thread works on, and where it came from.

use std::fmt;
use std::io::{BufRead, BufReader};
use std::sync::Arc;

use anyhow::{Context, Result};
use encoding_rs::Encoding;

use super::field::Records;
use super::stored::{Section, Stored};
use crate::batch::PADDING;

/// Small enough to stay in the L2 cache beside the hot part of the table.
pub const BLOCK_SIZE: usize = 128 << 10;

/// A message does not wait for more of a file than this to be read again for its line number.
const FURTHEST_RECOUNT: u64 = 1 << 30;

/// A file, or the share of it that one thread reads.
#[derive(Clone, Default)]
pub struct Origin {
    pub name: String,
    /// Its place in the order of all input.
    pub(super) rank: (usize, u64),
    /// The file and the share's offset in it, if that is not 0.
    pub(super) skipped: Option<(Arc<dyn Stored>, u64)>,
    /// Lines before the first block.
    pub(super) header_lines: u64,
    /// Of the decoder that the text came through.
    pub encoding: Option<&'static Encoding>,
    /// Set if the blocks are not yet the text.
    pub(super) records: Option<Records>,
}

/// A line of the input, for a message.
#[derive(Clone)]
pub struct Place {
    pub origin: Arc<Origin>,
    pub(super) line: u64,
}

impl Place {
    /// The earlier of two.
    pub fn first(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        let places = one.into_iter().chain(other);
        places.min_by_key(|place| (place.origin.rank, place.line))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, line) = (&self.origin.name, self.line);
        let Some((stored, start)) = &self.origin.skipped else {
            return write!(f, "{name}:{line}");
        };
        match (*start <= FURTHEST_RECOUNT).then(|| count_lines(Section::new(stored, 0..*start))) {
            Some(Ok(before)) => write!(f, "{name}:{}", before + line),
            _ => write!(f, "{name} from byte {start}:{line}"),
        }
    }
}

fn count_lines(section: Section) -> std::io::Result<u64> {
    let (mut reader, mut lines) = (BufReader::with_capacity(BLOCK_SIZE, section), 0);
    while let text @ [_, ..] = reader.fill_buf()? {
        let len = text.len();
        lines += line_ends(text);
        reader.consume(len);
    }
    Ok(lines)
}

pub(super) fn line_ends(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

#[derive(Default)]
pub struct Block {
    /// At least `start + len + PADDING` long.
    pub(super) buffer: Vec<u8>,
    pub(super) start: usize,
    pub(super) len: usize,
    pub origin: Arc<Origin>,
    pub(super) first_line: u64,
    /// Whether it ends inside a line. If so, the same thread gets the next block.
    pub is_unfinished: bool,
    /// For text out of fields: where each record's text starts, and the record's line.
    pub(super) records: Vec<(usize, u64)>,
    /// Whether U+FFFD stands for escapes that name no character.
    pub had_surrogates: bool,
}

impl Block {
    pub fn text(&self) -> &[u8] {
        &self.buffer[self.start..][..self.len]
    }

    pub(super) fn text_mut(&mut self) -> &mut [u8] {
        &mut self.buffer[self.start..][..self.len]
    }

    pub fn padded(&self) -> &[u8] {
        &self.buffer[self.start..][..self.len + PADDING]
    }

    /// The line that holds the byte at `offset`.
    pub fn place(&self, offset: usize) -> Place {
        let record = self.records.iter().rfind(|&&(start, _)| start <= offset);
        let by_counting = || self.first_line + line_ends(&self.text()[..offset]);
        self.place_of_line(record.map_or_else(by_counting, |&(_, line)| line))
    }

    pub(super) fn place_of_line(&self, line: u64) -> Place {
        let origin = self.origin.clone();
        Place { origin, line }
    }

    /// Replaces the text with the whole lines that `write` appends.
    pub fn rewrite<T>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        self.buffer.clear();
        let result = write(&mut self.buffer);
        (self.start, self.len) = (0, self.buffer.len());
        self.buffer.resize(self.len + PADDING, 0);
        result
    }

    /// Returns the first `len` bytes from `start` on, whatever the text's own length.
    pub(super) fn room(&mut self, len: usize) -> Result<&mut [u8]> {
        let needed = self.start + len + PADDING;
        if let Some(missing) = needed.checked_sub(self.buffer.len()) {
            (self.buffer.try_reserve(missing)).context("out of memory")?;
            self.buffer.resize(needed, 0);
        }
        Ok(&mut self.buffer[self.start..][..len])
    }
}
