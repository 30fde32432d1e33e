//! Connects the stages from text to words.

use std::sync::Mutex;

use anyhow::Result;

use crate::batch::Batch;
use crate::budget::Budget;
use crate::count::Counter;
use crate::input::{Feed, Input, Notes};
use crate::record::Sink;
use crate::sum::Runs;
use crate::table::Table;
use crate::threads::lock;
use crate::words::{Scratch, Tokenizer, Undecoded};

#[derive(Default)]
pub struct Summary {
    pub words: u64,
    pub undecoded: Undecoded,
    pub notes: Notes,
}

impl Summary {
    fn of((threads, notes): (Vec<(u64, Undecoded)>, Notes)) -> Self {
        let mut summary = Self {
            notes,
            ..Self::default()
        };
        for (words, undecoded) in threads {
            summary.words += words;
            summary.undecoded.add(undecoded);
        }
        summary
    }
}

pub struct Mapper<'a> {
    pub input: &'a Input,
    pub tokenizer: &'a Tokenizer,
}

impl Mapper<'_> {
    /// Adds a 1 for each word, in the order of the text.
    pub fn list(&self, sink: &mut dyn Sink) -> Result<Summary> {
        let sink = Mutex::new(sink);
        let work = |feed: &Feed| {
            let (mut sink, mut scratch, mut words) = (lock(&sink), String::new(), 0);
            let undecoded = self.for_each_batch(feed, |batch| {
                let Some(rules) = self.tokenizer.later_rules() else {
                    words += batch.spans.len() as u64;
                    return sink.add_ones(batch);
                };
                batch.pieces().try_for_each(|piece| {
                    rules.for_each_word(piece, &mut scratch, |word| {
                        words += u64::from(word.is_some());
                        word.map_or(Ok(()), |word| sink.add(word, 1))
                    })
                })
            })?;
            Ok((words, undecoded))
        };
        self.input
            .read(self.tokenizer.cut(), 1, work)
            .map(Summary::of)
    }

    /// Adds sums to `sink` whenever a table is full, in byte order if that `sorts_each`, and the
    /// rest in byte order once the input has ended.
    pub fn combine(
        &self,
        budget: Budget,
        sorts_each: bool,
        sink: &mut dyn Sink,
        input_ended: impl FnOnce(),
    ) -> Result<Summary> {
        let (runs, shared) = (Runs::default(), Mutex::new(sink));
        let summary = self.count(budget, &runs, |full| {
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
        Ok(summary)
    }

    /// Gives each thread a table. `spill` drains one that is full; the last go to `runs`.
    pub fn count(
        &self,
        budget: Budget,
        runs: &Runs,
        spill: impl Fn(&mut Table) -> Result<()> + Sync,
    ) -> Result<Summary> {
        let work = |feed: &Feed| {
            let mut spill = &spill;
            let mut counter = Counter::new(self.tokenizer.later_rules(), budget, &mut spill)?;
            let undecoded = self.for_each_batch(feed, |batch| counter.add(batch))?;
            let (rest, words) = counter.finish()?;
            runs.keep(rest, Vec::new());
            Ok((words, undecoded))
        };
        self.input
            .read(self.tokenizer.cut(), budget.threads, work)
            .map(Summary::of)
    }

    fn for_each_batch(
        &self,
        feed: &Feed,
        mut visit: impl FnMut(Batch) -> Result<()>,
    ) -> Result<Undecoded> {
        let (mut undecoded, mut scratch) = (Undecoded::default(), Scratch::default());
        feed.for_each_block(|block| {
            undecoded.add(Undecoded::find(self.tokenizer, block)?);
            self.tokenizer
                .for_each_batch(block, &mut scratch, &mut visit)
        })?;
        Ok(undecoded)
    }
}
