//! From records to one total per word.

mod adjacent;
mod ordered;

use anyhow::Result;

pub use adjacent::Adjacent;
pub use ordered::Ordered;

/// A stage that takes words with counts.
pub trait Sink {
    fn add(&mut self, word: &[u8], count: u64) -> Result<()>;

    /// Passes on whatever is still held.
    fn finish(&mut self) -> Result<()>;
}

impl<W: std::io::Write> Sink for crate::record::Writer<W> {
    fn add(&mut self, word: &[u8], count: u64) -> Result<()> {
        self.write(word, count)
    }

    fn finish(&mut self) -> Result<()> {
        self.flush()
    }
}
