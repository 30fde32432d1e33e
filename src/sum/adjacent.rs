//! Sums input in which equal words are neighbours, as Hadoop's shuffle guarantees.

use anyhow::Result;

use crate::record::Sink;
use crate::table::add_counts;

/// Holds one word, and keeps the order that it is given.
pub struct Adjacent<'a> {
    next: Box<dyn Sink + 'a>,
    word: Vec<u8>,
    /// `None` before the first record.
    total: Option<u64>,
}

impl<'a> Adjacent<'a> {
    pub fn new(next: Box<dyn Sink + 'a>) -> Self {
        Self {
            next,
            word: Vec::new(),
            total: None,
        }
    }
}

impl Sink for Adjacent<'_> {
    fn add(&mut self, word: &[u8], mut count: u64) -> Result<()> {
        match self.total {
            Some(total) if word == self.word => count = add_counts(word, total, count)?,
            Some(total) => {
                self.next.add(&self.word, total)?;
                word.clone_into(&mut self.word);
            }
            None => word.clone_into(&mut self.word),
        }
        self.total = Some(count);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(total) = self.total {
            self.next.add(&self.word, total)?;
        }
        self.next.finish()
    }
}
