//! Connects the stages from text to words.

use std::sync::Mutex;

use anyhow::Result;

use crate::batch::Batch;
use crate::budget::Budget;
use crate::count::{Counter, Deferred};
use crate::input::{Feed, Input, Item, Passage, Tally};
use crate::record::Sink;
use crate::sum::Runs;
use crate::table::Table;
use crate::threads::lock;
use crate::words::{Scanner, Tokenizer, Unit, note_undecoded};

/// Adds the number of words that each thread has counted to the tally.
fn with_words((words, mut tally): (Vec<u64>, Tally)) -> Tally {
    tally.count(Item::Words, words.iter().sum());
    tally
}

pub struct Mapper<'a> {
    pub input: &'a Input,
    pub tokenizer: &'a Tokenizer,
}

impl Mapper<'_> {
    /// Adds a 1 for each word, in the order of the text.
    pub fn list(&self, sink: &mut dyn Sink) -> Result<Tally> {
        let sink = Mutex::new(sink);
        let work = |feed: &Feed| {
            let (mut sink, mut words, mut listed) = (lock(&sink), 0, Vec::new());
            self.for_each_passage(feed, |scanner, passage| {
                scanner.for_each_unit(passage, &mut |batch| {
                    let mut spans = batch.spans;
                    if let Some(phrases) = self.tokenizer.unit.phrases() {
                        listed.clear();
                        listed.extend(
                            batch
                                .spans
                                .iter()
                                .filter(|&&span| phrases.contains(batch.piece(span))),
                        );
                        spans = &listed;
                    }
                    words += spans.len() as u64;
                    sink.add_ones(Batch { spans, ..batch })
                })
            })?;
            Ok(words)
        };
        self.input
            .read(self.tokenizer.cut(), 1, work)
            .map(with_words)
    }

    /// Adds sums to `sink` whenever a table is full, in byte order if that `sorts_each`, and the
    /// rest in byte order once the input has ended.
    pub fn combine(
        &self,
        budget: Budget,
        sorts_each: bool,
        sink: &mut dyn Sink,
        input_ended: impl FnOnce(),
    ) -> Result<Tally> {
        let (runs, shared) = (Runs::default(), Mutex::new(sink));
        let tally = self.count(budget, &runs, |full| {
            // Taken only once the table has been sorted.
            let mut sink = None;
            let add =
                |word: &[u8], count| sink.get_or_insert_with(|| lock(&shared)).add(word, count);
            if sorts_each {
                full.drain_sorted(add)
            } else {
                full.drain(add)
            }
        })?;
        input_ended();
        runs.merge_into(budget, *lock(&shared))?;
        Ok(tally)
    }

    /// Gives each thread a table. `spill` drains one that is full; the last go to `runs`.
    pub fn count(
        &self,
        budget: Budget,
        runs: &Runs,
        spill: impl Fn(&mut Table) -> Result<()> + Sync,
    ) -> Result<Tally> {
        let work = |feed: &Feed| {
            let mut spill = &spill;
            // Single words need no rule before they are counted.
            let counts_pieces = matches!(self.tokenizer.unit, Unit::Word);
            let rules = self.tokenizer.rules.as_ref().filter(|_| counts_pieces);
            let deferred = Deferred {
                rules,
                phrases: self.tokenizer.unit.phrases(),
            };
            let mut counter = Counter::new(deferred, budget, &mut spill)?;
            self.for_each_passage(feed, |scanner, passage| {
                let add = &mut |batch: Batch| counter.add(batch);
                if counts_pieces {
                    scanner.for_each_piece(passage, add)
                } else {
                    scanner.for_each_unit(passage, add)
                }
            })?;
            let (rest, words) = counter.finish()?;
            runs.keep(rest, Vec::new());
            Ok(words)
        };
        self.input
            .read(self.tokenizer.cut(), budget.threads, work)
            .map(with_words)
    }

    fn for_each_passage(
        &self,
        feed: &Feed,
        mut visit: impl FnMut(&mut Scanner, Passage) -> Result<()>,
    ) -> Result<()> {
        let mut scanner = Scanner::new(self.tokenizer);
        feed.for_each_block(|block, tally| {
            note_undecoded(self.tokenizer, block, tally)?;
            visit(&mut scanner, block.whole())
        })
    }
}
