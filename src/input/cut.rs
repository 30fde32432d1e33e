//! Cuts a stream into blocks that can be processed apart.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::Reader;
use super::block::{Block, Origin, Place, line_ends};
use super::field::Records;
use super::stored::{Section, Stored};
use crate::MAX_WORD;

/// A stretch without separators is offered to [`Cut::inside`] at this length.
const LONG_STRETCH: usize = 1 << 20;

/// AMD's Zen copies five times slower to an address 1 to 31 bytes past that of the source, counted
/// within a page. So a byte is read to an address that equals its offset, modulo this.
const ALIGNMENT: usize = 64;

/// Finds a place where a long stretch can be cut without changing its words.
pub trait Breaker: Sync {
    fn last_break(&self, stretch: &[u8]) -> Option<usize>;
}

/// Where a block may end.
#[derive(Clone, Copy)]
pub struct Cut<'a> {
    /// What follows one of these bytes does not depend on what came before.
    pub ends: &'static [u8],
    /// Where there is no such end, a block stops after one of these, and is unfinished.
    pub pauses: &'static [u8],
    pub inside: Option<&'a dyn Breaker>,
    /// What is never cut, for the error message, and its greatest length.
    pub unit: &'static str,
    pub longest: usize,
}

impl Cut<'_> {
    pub const LINES: Self = Self {
        ends: b"\n\r",
        pauses: b"",
        inside: None,
        unit: "line",
        longest: MAX_WORD,
    };

    /// The length of the next block, and whether it is unfinished.
    fn find(&self, text: &[u8]) -> Option<(usize, bool)> {
        if let Some(at) = text.rfind_byteset(self.ends) {
            return Some((at + 1, false));
        }
        let inside = || self.inside?.last_break(text.get(..LONG_STRETCH)?);
        let pause = text.rfind_byteset(self.pauses).map(|at| at + 1);
        pause.or_else(inside).map(|len| (len, true))
    }
}

/// The bytes of the lines that belong to `share`: from after its first LF to after the next share's.
pub fn whole_lines(stored: &Arc<dyn Stored>, share: &Range<u64>) -> io::Result<Range<u64>> {
    let after_line_end = |from: u64, limit: u64| -> io::Result<u64> {
        let skipped = BufReader::new(Section::new(stored, from..limit)).skip_until(b'\n')?;
        Ok(from + skipped as u64)
    };
    // One byte more tells a share that ends in its only LF from one that has none.
    let start = match share.start {
        0 => 0,
        start => after_line_end(start, share.end.saturating_add(1))?,
    };
    Ok(match start > share.end {
        true => start..start,
        false => start..after_line_end(share.end, u64::MAX)?,
    })
}

pub struct Cutter<'a> {
    /// `None` once it has ended.
    reader: Option<Reader<'a>>,
    cut: Cut<'a>,
    size: usize,
    /// Read, but after the end of the last block.
    carried: Vec<u8>,
    /// Where the next block starts.
    offset: usize,
    place: Place,
    is_unfinished: bool,
}

impl<'a> Cutter<'a> {
    pub fn new(reader: Reader<'a>, origin: Origin, cut: Cut<'a>, size: usize) -> Self {
        Self {
            reader: Some(reader),
            cut,
            size,
            carried: Vec::new(),
            offset: origin
                .skipped
                .as_ref()
                .map_or(0, |&(_, start)| start as usize),
            place: Place {
                line: origin.header_lines + 1,
                origin: origin.into(),
            },
            is_unfinished: false,
        }
    }

    /// Puts the next block into `block`; false at the end of the stream.
    pub fn fill(&mut self, block: &mut Block) -> Result<bool> {
        if block.buffer.len() > 4 * LONG_STRETCH {
            // Give back what one huge word took.
            block.buffer = Vec::new();
        }
        let mut filled = self.carried.len();
        block.start = ALIGNMENT;
        block.room(filled + self.size)?;
        block.start = self.offset.wrapping_sub(block.buffer.as_ptr().addr()) % ALIGNMENT;
        block.room(filled)?.copy_from_slice(&self.carried);
        (block.len, block.is_unfinished) = self.read_to_cut(block, &mut filled)?;
        let len = block.len;
        block.room(filled)?[len..].clone_into(&mut self.carried);

        block.origin = self.place.origin.clone();
        block.records.clear();
        block.first_line = self.place.line;
        self.place.line += line_ends(block.text());
        self.offset = self.offset.wrapping_add(len);
        // Even an empty block has to finish an unfinished one.
        Ok(std::mem::replace(&mut self.is_unfinished, block.is_unfinished) || len > 0)
    }

    fn read_to_cut(&mut self, block: &mut Block, filled: &mut usize) -> Result<(usize, bool)> {
        let mut wanted = *filled + self.size;
        loop {
            let buffer = block.room(wanted)?;
            self.read_into(buffer, filled)
                .with_context(|| self.place.origin.name.clone())?;
            if *filled < wanted {
                return Ok((*filled, false));
            }
            // An LF may follow, and a CRLF is never cut.
            let text = buffer.strip_suffix(b"\r").unwrap_or(buffer);
            let found = match &self.place.origin.records {
                Some(Records::Table(table)) => {
                    table.syntax.whole_rows(text).map(|len| (len, false))
                }
                _ => self.cut.find(text),
            };
            if let Some(found) = found {
                return Ok(found);
            }
            if text.len() > self.cut.longest {
                let is_table = matches!(self.place.origin.records, Some(Records::Table(_)));
                let hint = if is_table {
                    ", or a quote in it never closes"
                } else {
                    ""
                };
                bail!(
                    "{}: a {} is longer than 64 MiB{hint}",
                    self.place,
                    self.cut.unit
                );
            }
            // Doubling keeps the searches linear.
            let most = if wanted <= LONG_STRETCH {
                LONG_STRETCH
            } else {
                self.cut.longest
            };
            wanted = (2 * wanted).min(most).max(wanted + 1);
        }
    }

    fn read_into(&mut self, buffer: &mut [u8], filled: &mut usize) -> io::Result<()> {
        while let Some(reader) = self.reader.as_mut().filter(|_| *filled < buffer.len()) {
            match reader.read(&mut buffer[*filled..]) {
                Ok(0) => self.reader = None,
                Ok(read) => *filled += read,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
