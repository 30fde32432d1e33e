//! Writes each key with a count of 1, as the Java mapper does.

use anyhow::Result;

use super::Target;
use crate::batch::{Batch, Span};
use crate::record::{Sink, append_group};
use crate::words::Phrases;

pub struct Lister<'a> {
    sink: &'a mut dyn Sink,
    /// A candidate has to be in this list. `listed` is a buffer for those of a batch that are.
    phrases: Option<&'a Phrases>,
    listed: Vec<Span>,
    /// If there are groups, this follows each word. `key` is a buffer for the two together.
    suffix: Vec<u8>,
    key: Vec<u8>,
    pub total: u64,
}

impl<'a> Lister<'a> {
    pub fn new(sink: &'a mut dyn Sink, phrases: Option<&'a Phrases>) -> Self {
        Self {
            sink,
            phrases,
            listed: Vec::new(),
            suffix: Vec::new(),
            key: Vec::new(),
            total: 0,
        }
    }
}

impl Target for Lister<'_> {
    fn end_file(&mut self) -> Result<()> {
        self.sink.end_file()
    }

    fn enter_group(&mut self, group: &[u8]) -> Result<()> {
        self.suffix.clear();
        append_group(group, &mut self.suffix);
        Ok(())
    }

    fn add(&mut self, batch: Batch) -> Result<()> {
        let mut spans = batch.spans;
        if let Some(phrases) = self.phrases {
            self.listed.clear();
            self.listed.extend(
                spans
                    .iter()
                    .filter(|&&span| phrases.contains(batch.piece(span))),
            );
            spans = &self.listed;
        }
        self.total += spans.len() as u64;
        let batch = Batch { spans, ..batch };
        if self.suffix.is_empty() {
            return self.sink.add_ones(batch);
        }
        batch.pieces().try_for_each(|word| {
            word.clone_into(&mut self.key);
            self.key.extend_from_slice(&self.suffix);
            self.sink.add(&self.key, 1)
        })
    }
}
