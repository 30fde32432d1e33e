//! Sums input in which equal words are neighbours, as Hadoop's shuffle guarantees.

use anyhow::Result;

use crate::record::Sink;
use crate::table::add_counts;

/// Holds one word, and keeps the order that it is given.
pub struct Adjacent<S> {
    pub next: S,
    word: Vec<u8>,
    /// There is no total before the first record.
    total: Option<u64>,
}

impl<S> Adjacent<S> {
    /// Returns an empty word before the first record.
    pub fn last_word(&self) -> &[u8] {
        &self.word
    }

    pub fn new(next: S) -> Self {
        Self {
            next,
            word: Vec::new(),
            total: None,
        }
    }
}

impl<S: Sink> Sink for Adjacent<S> {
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
        if let Some(total) = self.total.take() {
            self.next.add(&std::mem::take(&mut self.word), total)?;
        }
        self.next.finish()
    }
}
