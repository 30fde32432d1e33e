//! Cuts a stream into blocks that can be processed apart.

use std::io::{self, ErrorKind, Read};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::cut::{End, Fault, Framing, LONG_STRETCH};
use crate::input::block::Block;
use crate::input::origin::{Location, Origin, line_feeds};
use crate::input::source::Reader;

/// AMD's Zen copies five times slower to an address 1 to 31 bytes past that of the source, counted
/// within a page. So a byte is read to an address that equals its offset, modulo this.
const ALIGNMENT: usize = 64;

/// A buffer that one huge word has made larger than this is given back.
const LARGEST_KEPT_BUFFER: usize = 4 * LONG_STRETCH;

pub struct Cutter<'a> {
    /// The reader is dropped at its end.
    reader: Option<Reader<'a>>,
    pub origin: Arc<Origin>,
    block_size: usize,
    /// What has been read past the end of the last block.
    carried: Vec<u8>,
    /// The next block starts at this offset and in this line.
    offset: usize,
    line: u64,
    /// Whether the last block was unfinished.
    is_unfinished: bool,
}

impl<'a> Cutter<'a> {
    pub fn new(reader: Reader<'a>, origin: Origin, first_line: u64, block_size: usize) -> Self {
        Self {
            reader: Some(reader),
            block_size,
            carried: Vec::new(),
            offset: origin
                .skipped
                .as_ref()
                .map_or(0, |&(_, start)| start as usize),
            line: first_line,
            origin: origin.into(),
            is_unfinished: false,
        }
    }

    /// Puts the next block into `block`, and returns false at the end of the stream.
    pub fn fill(&mut self, block: &mut Block, framing: &mut dyn Framing) -> Result<bool> {
        if block.buffer.len() > LARGEST_KEPT_BUFFER {
            block.buffer = Vec::new();
        }
        let mut filled = self.carried.len();
        block.start = ALIGNMENT;
        block.room(filled + self.block_size)?;
        block.start = self.offset.wrapping_sub(block.buffer.as_ptr().addr()) % ALIGNMENT;
        block.room(filled)?.copy_from_slice(&self.carried);
        let End { len, is_unfinished } = self.read_to_end_of_block(block, &mut filled, framing)?;
        block.room(filled)?[len..].clone_into(&mut self.carried);

        (block.len, block.is_unfinished) = (len, is_unfinished);
        (block.origin, block.first_line) = (self.origin.clone(), self.line);
        block.records.clear();
        block.had_surrogates = false;
        self.line += line_feeds(block.text());
        self.offset = self.offset.wrapping_add(len);
        // Even an empty block has to finish an unfinished one.
        Ok(std::mem::replace(&mut self.is_unfinished, is_unfinished) || len > 0)
    }

    fn read_to_end_of_block(
        &mut self,
        block: &mut Block,
        filled: &mut usize,
        framing: &mut dyn Framing,
    ) -> Result<End> {
        let mut wanted = *filled + self.block_size;
        loop {
            let buffer = block.room(wanted)?;
            self.read_into(buffer, filled)
                .with_context(|| self.origin.to_string())?;
            let locate = |Fault(offset, problem)| {
                let line = self.line + line_feeds(&buffer[..offset]);
                anyhow!("{}: {problem}", Location::of_line(&self.origin, line))
            };
            if *filled < wanted {
                framing.finish(&buffer[..*filled]).map_err(locate)?;
                return Ok(End {
                    len: *filled,
                    is_unfinished: false,
                });
            }
            // An LF may follow, and a CRLF is never cut.
            let text = buffer.strip_suffix(b"\r").unwrap_or(buffer);
            if let Some(end) = framing.find_end(text).map_err(locate)? {
                return Ok(end);
            }
            let (longest, too_long) = framing.limit();
            if text.len() > longest {
                bail!(locate(Fault(0, too_long)));
            }
            // Doubling keeps the searches linear.
            let most = if wanted <= LONG_STRETCH {
                LONG_STRETCH
            } else {
                longest
            };
            wanted = (2 * wanted).min(most).max(wanted + 1);
        }
    }

    fn read_into(&mut self, buffer: &mut [u8], filled: &mut usize) -> io::Result<()> {
        while *filled < buffer.len()
            && let Some(reader) = &mut self.reader
        {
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
