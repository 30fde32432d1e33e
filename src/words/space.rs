//! The empty words of Java's `line.split(" ")`.
//!
//! An empty line is one empty word. So is each space that starts a line or follows a space,
//! provided that a real word comes later in the line.

use anyhow::Result;

use crate::batch::{BATCH, Batch, PADDING, Span};

const EMPTY: Span = [0, 0];

/// What is known of the line in which the last block stopped.
#[derive(Clone, Copy)]
pub struct Line {
    last_byte: u8,
    /// So many empty words count only if a real word follows.
    pending: u64,
}

impl Default for Line {
    fn default() -> Self {
        Self {
            last_byte: b'\n',
            pending: 0,
        }
    }
}

/// Passes on the pieces of a text, with the empty words that lie in the gaps between them.
pub struct Gaps<'a, F> {
    padded: &'a [u8],
    visit: F,
    spans: Vec<Span>,
    /// The next gap starts at this offset, and `line` describes the line up to there.
    at: usize,
    line: Line,
}

impl<'a, F: FnMut(Batch) -> Result<()>> Gaps<'a, F> {
    pub fn new(padded: &'a [u8], line: Line, visit: F) -> Self {
        Self {
            padded,
            visit,
            spans: Vec::with_capacity(BATCH),
            at: 0,
            line,
        }
    }

    pub fn fill(&mut self, pieces: Batch) -> Result<()> {
        for &[start, end] in pieces.spans {
            let follows_word_directly = self.at > 0 && start as usize == self.at + 1;
            if !follows_word_directly {
                self.cross_gap(start as usize)?;
                for _ in 0..std::mem::take(&mut self.line.pending) {
                    self.push(EMPTY)?;
                }
            }
            self.push([start, end])?;
            self.at = end as usize;
            self.line.last_byte = pieces.padded[self.at - 1];
        }
        Ok(())
    }

    /// Returns what the next block has to know.
    pub fn finish(mut self, is_unfinished: bool) -> Result<Line> {
        self.cross_gap(self.padded.len() - PADDING)?;
        self.flush()?;
        Ok(if is_unfinished {
            self.line
        } else {
            Line::default()
        })
    }

    fn cross_gap(&mut self, end: usize) -> Result<()> {
        for &byte in &self.padded[self.at..end] {
            match (std::mem::replace(&mut self.line.last_byte, byte), byte) {
                (previous, b' ') => self.line.pending += u64::from(!is_in_word(previous)),
                (b'\r', b'\n') => {}
                (b'\r' | b'\n', _) => self.push(EMPTY)?,
                _ => self.line.pending = 0,
            }
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, span: Span) -> Result<()> {
        if self.spans.len() == BATCH {
            self.flush()?;
        }
        self.spans.push(span);
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        (self.visit)(Batch {
            padded: self.padded,
            spans: &self.spans,
        })?;
        self.spans.clear();
        Ok(())
    }
}

fn is_in_word(byte: u8) -> bool {
    !matches!(byte, b' ' | b'\n' | b'\r')
}
