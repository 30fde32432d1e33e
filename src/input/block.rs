//! A stretch of text that one thread works on.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::origin::{Location, Origin, line_feeds};
use crate::batch::PADDING;

/// A block of this size stays in the L2 cache beside the hot part of the table.
pub const BLOCK_SIZE: usize = 128 << 10;

#[derive(Default)]
pub struct Block {
    /// The text lies at `start`, and at least [`PADDING`] bytes follow it.
    pub(super) buffer: Vec<u8>,
    pub(super) start: usize,
    pub(super) len: usize,
    pub origin: Arc<Origin>,
    pub(super) first_line: u64,
    /// Whether what follows depends on this block. If so, the same thread gets the next one.
    pub is_unfinished: bool,
    /// The text was taken from these records, in order. Plain text has none.
    pub(super) records: Vec<Record>,
    /// The records' values of the field that they are grouped by lie here one after another.
    pub(super) groups: Vec<u8>,
    /// Whether U+FFFD stands for escapes that name no character.
    pub had_surrogates: bool,
}

/// A record is one document. Its text reaches to the start of the next, and lies in one block.
pub(super) struct Record {
    pub start: usize,
    /// The record starts in this line or row.
    pub line: u64,
    /// Its group starts here in `groups`, and also reaches to the start of the next.
    pub group: usize,
}

/// A passage is a stretch of a block's text: all of it, or one document's part.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    block: &'a Block,
    start: usize,
    end: usize,
    /// Only a passage that is one record has a group.
    pub group: &'a [u8],
    /// Whether the thread's next passage goes on with this one.
    pub is_unfinished: bool,
}

impl<'a> Passage<'a> {
    pub fn text(self) -> &'a [u8] {
        &self.block.text()[self.start..self.end]
    }

    pub fn padded(self) -> &'a [u8] {
        &self.block.padded()[self.start..self.end + PADDING]
    }

    #[cfg(feature = "regex")]
    pub fn location(self, offset: usize) -> Location {
        self.block.location(self.start + offset)
    }
}

impl Block {
    pub fn text(&self) -> &[u8] {
        &self.buffer[self.start..][..self.len]
    }

    pub fn padded(&self) -> &[u8] {
        &self.buffer[self.start..][..self.len + PADDING]
    }

    /// Returns the line or record that holds the byte at `offset`.
    pub fn location(&self, offset: usize) -> Location {
        let line = match self.records.iter().rfind(|record| record.start <= offset) {
            Some(record) => record.line,
            None => self.first_line + line_feeds(&self.text()[..offset]),
        };
        Location::of_line(&self.origin, line)
    }

    /// Yields all of the text at once, or `by_document` each document's part of it.
    pub fn passages(&self, by_document: bool) -> impl Iterator<Item = Passage<'_>> {
        let (mut next, mut records, mut group) = (Some(0), self.records.iter().skip(1), 0..0);
        std::iter::from_fn(move || {
            let start = next?;
            next = if !by_document {
                None
            } else if self.origin.lines_are_documents {
                next_line(self.text(), start).filter(|&next| next < self.len)
            } else {
                let record = records.next();
                group = group.end..record.map_or(self.groups.len(), |record| record.group);
                record.map(|record| record.start)
            };
            let is_unfinished = self.is_unfinished && next.is_none();
            Some(Passage {
                block: self,
                start,
                end: next.unwrap_or(self.len),
                group: &self.groups[group.clone()],
                is_unfinished,
            })
        })
    }

    /// Shortens the text of each record in place. `shorten` returns the new length.
    pub(super) fn shorten_records(&mut self, shorten: impl Fn(&mut [u8]) -> usize) {
        let text = &mut self.buffer[self.start..][..self.len];
        let (mut start, mut len) = (0, 0);
        for next in 1..=self.records.len().max(1) {
            let end = self
                .records
                .get(next)
                .map_or(text.len(), |record| record.start);
            let kept = shorten(&mut text[start..end]);
            text.copy_within(start..start + kept, len);
            (start, len) = (end, len + kept);
            if let Some(record) = self.records.get_mut(next) {
                record.start = len;
            }
        }
        self.len = len;
    }

    /// Returns the first `len` bytes from `start` on, whatever the text's own length.
    pub(super) fn room(&mut self, len: usize) -> Result<&mut [u8]> {
        let needed = self.start + len + PADDING;
        if let Some(missing) = needed.checked_sub(self.buffer.len()) {
            self.buffer.try_reserve(missing).context("out of memory")?;
            self.buffer.resize(needed, 0);
        }
        Ok(&mut self.buffer[self.start..][..len])
    }
}

/// Returns where the line after the one at `offset` starts. Lines end as they do for Hadoop: at LF,
/// CRLF or a lone CR.
pub fn next_line(text: &[u8], offset: usize) -> Option<usize> {
    let end = offset + memchr::memchr2(b'\n', b'\r', &text[offset..])?;
    Some(end + 1 + usize::from(text[end..].starts_with(b"\r\n")))
}
