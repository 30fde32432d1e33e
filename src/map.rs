//! Connects the stages from text to keys: words, n-grams or phrases, perhaps with their group.

use std::sync::{Arc, Mutex};

use anyhow::Result;

use crate::batch::Batch;
use crate::budget::Budget;
use crate::count::{Counter, Deferred, Distinct, Lister, Target};
use crate::input::{Cut, Ends, Feed, Input, Item, Tally};
use crate::record::Sink;
use crate::sum::{Journal, Runs, Wanted};
use crate::table::Table;
use crate::threads::lock;
use crate::words::{Memo, NgramFinder, Scanner, Tokenizer, Unit, note_undecoded};

pub struct Mapper<'a> {
    pub input: &'a Input,
    pub tokenizer: &'a Tokenizer,
}

impl Mapper<'_> {
    /// Adds a 1 for each key, in the order of the text. Only a document's keys take any `memory`.
    pub fn list(&self, memory: usize, sink: &mut dyn Sink) -> Result<Tally> {
        let sink = Mutex::new(sink);
        self.read(1, |feed| {
            let mut sink = lock(&sink);
            let mut lister = Lister::new(*sink, self.tokenizer.unit.phrases());
            self.scan(feed, false, memory, &mut lister)?;
            Ok(lister.total)
        })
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
        let tally = self.count_into(&runs, Wanted::ALL, budget, |full| {
            // The lock is taken only once the table has been sorted.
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

    /// Counts in memory, and then on disk. The tally has the number of words only if all are `wanted`.
    pub fn count(&self, wanted: Wanted, budget: Budget) -> Result<(Runs, Tally)> {
        let runs = Runs::default();
        let tally = self.count_into(&runs, wanted, budget, |full| runs.spill(full))?;
        Ok((runs, tally))
    }

    /// Gives each thread a table. `spill` drains one that is full, and the last ones go to `runs`.
    fn count_into(
        &self,
        runs: &Runs,
        wanted: Wanted,
        budget: Budget,
        spill: impl Fn(&mut Table) -> Result<()> + Sync,
    ) -> Result<Tally> {
        let once_per_document = self.input.options.once_per_document;
        let (for_document, budget) = if once_per_document {
            budget.beside_document()
        } else {
            (0, budget)
        };
        // Where each occurrence of a single word counts, the rules can wait until the pieces are summed.
        let defers_rules = matches!(self.tokenizer.unit, Unit::Word) && !once_per_document;
        let has_memo = self.tokenizer.rules.is_some() && !defers_rules;
        let budget = budget.beside_cache(if has_memo { Memo::SIZE } else { 0 });
        let deferred = Deferred {
            rules: self.tokenizer.rules.as_ref().filter(|_| defers_rules),
            phrases: self.tokenizer.unit.phrases(),
            has_groups: self.input.options.has_groups(),
        };
        let finder = match self.tokenizer.unit {
            Unit::Ngram(n) if wanted.is_few() => Some(NgramFinder {
                n,
                level: self.tokenizer.level,
            }),
            _ => None,
        };
        self.read(budget.threads, |feed| {
            let mut spill = &spill;
            let mut counter = Counter::new(deferred, finder.map(Journal::new), budget, &mut spill)?;
            self.scan(feed, defers_rules, for_document, &mut counter)?;
            counter.finish(runs)
        })
    }

    /// Runs `work` on each thread. It returns the sum of that thread's counts.
    fn read(&self, threads: usize, work: impl Fn(&Feed) -> Result<u64> + Sync) -> Result<Tally> {
        let (options, cut) = (&self.input.options, self.tokenizer.cut());
        // One thread has to see all of a document whose keys count only once.
        let ends = if !options.once_per_document {
            cut.ends
        } else if options.lines_are_documents() {
            Cut::LINES.ends
        } else {
            Ends::Nowhere
        };
        let (totals, mut tally) = self.input.read(Cut { ends, ..cut }, threads, work)?;
        tally.count(Item::Words, totals.iter().sum());
        Ok(tally)
    }

    /// Passes the thread's share of the text to `target`, as pieces if it `defers_rules`.
    fn scan(
        &self,
        feed: &Feed,
        defers_rules: bool,
        for_document: usize,
        target: &mut dyn Target,
    ) -> Result<()> {
        let (mut scanner, options) = (Scanner::new(self.tokenizer), &self.input.options);
        let mut distinct = options
            .once_per_document
            .then(|| Distinct::new(for_document));
        let by_document = options.once_per_document || options.fields.group.is_some();
        let mut file = Arc::default();
        feed.for_each_block(|block, tally| {
            note_undecoded(self.tokenizer, block, tally)?;
            if !Arc::ptr_eq(&file, &block.origin) {
                file = block.origin.clone();
                target.end_file()?;
                if options.by_file {
                    target.enter_group(&file.name)?;
                }
            }
            for passage in block.passages(by_document) {
                if options.fields.group.is_some() {
                    target.enter_group(passage.group)?;
                }
                if distinct.is_none() && matches!(self.tokenizer.unit, Unit::Ngram(_)) {
                    scanner.for_each_chunk(passage, &mut |chunk| match target.journal() {
                        Some(journal) => journal.append(chunk),
                        None => self
                            .tokenizer
                            .for_each_unit_in(chunk, &mut |batch| target.add(batch)),
                    })?;
                    continue;
                }
                let add = &mut |batch: Batch| target.add(batch);
                match &mut distinct {
                    None if defers_rules => scanner.for_each_piece(passage, add)?,
                    None => scanner.for_each_unit(passage, add)?,
                    Some(distinct) => {
                        distinct.open((!passage.is_unfinished).then_some(passage.text().len()));
                        scanner.for_each_unit(passage, &mut |batch| distinct.add(batch, add))?;
                        if !passage.is_unfinished {
                            distinct.close(add)?;
                        }
                    }
                }
            }
            Ok(())
        })
    }
}
