//! Sums one thread's records, in any order. Those that come sorted are neither hashed nor sorted.

use anyhow::Result;

use super::page::{InMemory, Pager};
use super::{Adjacent, Run, Runs};
use crate::budget::Budget;
use crate::record::{AHEAD, Record, Sink};
use crate::table::Table;

/// Merging more stretches than this costs more than hashing their words.
const MOST_STRETCHES: usize = 64;

pub struct Summer<'a> {
    runs: &'a Runs,
    /// Records are added to this sorted stretch. `stretches` has those before it.
    rising: Adjacent<Pager<InMemory>>,
    stretches: Vec<Run>,
    /// The stretches before `rising` take this many bytes.
    stretches_size: usize,
    budget: Budget,
    unsorted: Table,
}

impl<'a> Summer<'a> {
    pub fn new(runs: &'a Runs, budget: Budget) -> Result<Self> {
        let (_, for_unsorted) = budget.for_sorted_and_unsorted();
        Ok(Self {
            runs,
            rising: Adjacent::new(Pager::default()),
            stretches: Vec::new(),
            stretches_size: 0,
            budget,
            unsorted: Table::new(for_unsorted)?,
        })
    }

    pub fn add(&mut self, records: &[Record]) -> Result<()> {
        self.add_in_memory(records)?;
        // Sorted input may borrow the table's share for as long as that is nearly unused.
        let (small, large) = self.budget.for_sorted_and_unsorted();
        let room = if self.unsorted.size() < small / 8 {
            large
        } else {
            small
        };
        if self.stretches_size + self.rising.next.store.size > room {
            self.end_stretch()?;
            self.stretches_size = 0;
            self.runs
                .spill_merged(std::mem::take(&mut self.stretches), 1)?;
        }
        Ok(())
    }

    fn add_in_memory(&mut self, records: &[Record]) -> Result<()> {
        if records.is_sorted_by_key(|record| record.0) {
            if records
                .first()
                .is_some_and(|first| self.rising.last_word() <= first.0)
            {
                return self.add_rising(records);
            }
            if records.len() == AHEAD && self.stretches.len() < MOST_STRETCHES {
                self.end_stretch()?;
                return self.add_rising(records);
            }
        }
        self.unsorted
            .add_records(records.iter().copied(), &mut |full| self.runs.spill(full))
    }

    fn add_rising(&mut self, records: &[Record]) -> Result<()> {
        records
            .iter()
            .try_for_each(|&(word, count)| self.rising.add(word, count))
    }

    fn end_stretch(&mut self) -> Result<()> {
        self.rising.finish()?;
        let held = std::mem::take(&mut self.rising.next.store);
        self.stretches_size += held.size;
        if !held.pages.is_empty() {
            self.stretches
                .push(Run::of_pages(held.pages.into_iter().map(Ok)));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.end_stretch()?;
        self.runs.keep(self.unsorted);
        self.runs.keep_sorted(self.stretches);
        Ok(())
    }
}
