//! Writes each key with a count of 1, as the Java mapper does.

use anyhow::Result;

use super::Target;
use crate::batch::{Batch, Span};
use crate::record::Sink;
use crate::words::Phrases;

pub struct Lister<'a> {
    sink: &'a mut dyn Sink,
    /// The list that a candidate has to be in, and those of a batch that are.
    phrases: Option<&'a Phrases>,
    listed: Vec<Span>,
    pub total: u64,
}

impl<'a> Lister<'a> {
    pub fn new(sink: &'a mut dyn Sink, phrases: Option<&'a Phrases>) -> Self {
        Self {
            sink,
            phrases,
            listed: Vec::new(),
            total: 0,
        }
    }
}

impl Target for Lister<'_> {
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
        self.sink.add_ones(Batch { spans, ..batch })
    }
}
