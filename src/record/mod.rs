//! The wire and file format: word, separator, decimal count, LF.

mod edited;
mod group;
mod line;
mod read;
mod write;

pub use group::{append_group, split_group};
pub use line::{Dialect, FAILURE_LINE};
pub use read::{AHEAD, CUT, read_block};
pub use write::{WRITE_FAILED, Writer};

use anyhow::Result;

use crate::batch::Batch;

/// A separator, the 20 digits of the largest count and a line end take so many bytes.
const TAIL: usize = 22;

/// A record is a word and its count.
pub type Record<'a> = (&'a [u8], u64);

/// A sink is a stage that takes words with counts.
pub trait Sink: Send {
    fn add(&mut self, word: &[u8], count: u64) -> Result<()>;

    /// Adds each piece with a count of 1.
    fn add_ones(&mut self, batch: Batch) -> Result<()> {
        batch.pieces().try_for_each(|word| self.add(word, 1))
    }

    /// Notes that the records of one input file have all come. Only an unsummed list is told.
    fn end_file(&mut self) -> Result<()> {
        Ok(())
    }

    /// Passes on whatever is still held.
    fn finish(&mut self) -> Result<()>;
}

impl Sink for &mut dyn Sink {
    fn add(&mut self, word: &[u8], count: u64) -> Result<()> {
        (**self).add(word, count)
    }

    fn finish(&mut self) -> Result<()> {
        (**self).finish()
    }
}

/// Counts the rows that pass through it.
pub struct Counted<'a> {
    next: Box<dyn Sink + 'a>,
    pub rows: u64,
}

impl<'a> Counted<'a> {
    pub fn new(next: Box<dyn Sink + 'a>) -> Self {
        Self { next, rows: 0 }
    }
}

impl Sink for Counted<'_> {
    fn add(&mut self, word: &[u8], count: u64) -> Result<()> {
        self.rows += 1;
        self.next.add(word, count)
    }

    fn finish(&mut self) -> Result<()> {
        self.next.finish()
    }
}
