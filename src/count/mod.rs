//! Sums one thread's keys in memory.
//!
//! What comes from the text is counted as it is, in a first table. Whatever work is left, such as
//! the word rules and spelling out the group, is then done once for each distinct entry, and not for each occurrence. Its
//! results are summed in a second table.

mod distinct;
mod groups;
mod lister;
mod pending;

use anyhow::Result;

use crate::batch::Batch;
use crate::budget::Budget;
use crate::sum::{Journal, Runs};
use crate::table::{Spill, Table};
use crate::words::{Phrases, Rules};
pub use distinct::Distinct;
use groups::{Groups, Tagger};
pub use lister::Lister;
use pending::Pending;

/// Takes the keys that one thread finds in the text.
pub trait Target: Send {
    /// Notes that the keys that follow come from another file than those before.
    fn end_file(&mut self) -> Result<()> {
        Ok(())
    }

    /// The keys that follow belong to this group.
    fn enter_group(&mut self, group: &[u8]) -> Result<()>;

    fn add(&mut self, batch: Batch) -> Result<()>;

    /// Returns the journal, if the next n-grams should go there and not be added.
    fn journal(&mut self) -> Option<&mut Journal> {
        None
    }
}

/// A table of up to this many bytes is quicker than a journal, and needs no temporary file.
const SMALL_TABLE: u64 = 2 << 20;

/// Beyond that, the table may grow by one byte for so many of the journal. If the n-grams repeat, it
/// comes to hold them all, and the journal stops growing.
const JOURNAL_PER_TABLE: u64 = 16;

/// Says which work is left after the first table.
#[derive(Clone, Copy, Default)]
pub struct Deferred<'a> {
    /// These turn a piece into words.
    pub rules: Option<&'a Rules>,
    /// A candidate has to be in this list.
    pub phrases: Option<&'a Phrases>,
    pub has_groups: bool,
}

pub struct Counter<'a> {
    first: Table,
    tagger: Option<Box<Tagger>>,
    second: Option<Second<'a>>,
    /// Takes the finished keys when the memory is full.
    spill: Spill<'a>,
    total: u64,
    /// Takes most of the n-grams if only the commonest are wanted. They are not in `total`.
    journal: Option<Journal>,
    memory: usize,
}

struct Second<'a> {
    deferred: Deferred<'a>,
    groups: Groups,
    table: Table,
    total: u64,
}

impl<'a> Counter<'a> {
    pub fn new(
        deferred: Deferred<'a>,
        journal: Option<Journal>,
        budget: Budget,
        spill: Spill<'a>,
    ) -> Result<Self> {
        let (mut for_first, mut second) = (budget.per_thread, None);
        if deferred.rules.is_some() || deferred.phrases.is_some() || deferred.has_groups {
            let for_second;
            (for_first, for_second) = budget.for_two_tables();
            second = Some(Second {
                deferred,
                groups: Groups::default(),
                table: Table::new(for_second)?,
                total: 0,
            });
        }
        Ok(Self {
            first: Table::new(for_first)?,
            tagger: deferred.has_groups.then(|| Tagger::new().into()),
            second,
            spill,
            total: 0,
            journal,
            memory: budget.per_thread,
        })
    }

    /// Leaves the keys that have not been spilled to `runs`, and returns the sum of all counts.
    pub fn finish(mut self, runs: &Runs) -> Result<u64> {
        let Some(mut second) = self.second else {
            runs.keep_with_journal(self.first, self.journal);
            return Ok(self.total);
        };
        second.take(&mut self.first, self.spill)?;
        runs.keep(second.table);
        Ok(second.total)
    }
}

impl Target for Counter<'_> {
    fn journal(&mut self) -> Option<&mut Journal> {
        let journal = self.journal.as_mut().filter(|_| self.second.is_none())?;
        // A table that is spilled can no longer be searched for the commonest, so it stays far from full.
        let allowance =
            (SMALL_TABLE + journal.len() / JOURNAL_PER_TABLE).min(self.memory as u64 / 8);
        (self.first.content_size() as u64 >= allowance).then_some(journal)
    }

    fn enter_group(&mut self, group: &[u8]) -> Result<()> {
        while let Some(second) = &mut self.second
            && !second.groups.enter(group)
        {
            second.take(&mut self.first, self.spill)?;
            second.groups = Groups::default();
        }
        Ok(())
    }

    fn add(&mut self, mut batch: Batch) -> Result<()> {
        let Some(second) = &mut self.second else {
            self.total += batch.spans.len() as u64;
            return self.first.add_batch(batch, self.spill);
        };
        while !batch.spans.is_empty() {
            let part = self
                .tagger
                .as_mut()
                .map_or(batch, |tagger| tagger.tag(batch, &second.groups));
            self.first
                .add_batch(part, &mut |full| second.take(full, self.spill))?;
            batch.spans = &batch.spans[part.spans.len()..];
        }
        Ok(())
    }
}

impl Second<'_> {
    /// Empties the first table into this one.
    fn take(&mut self, first: &mut Table, spill: Spill) -> Result<()> {
        let Deferred {
            rules,
            phrases,
            has_groups,
        } = self.deferred;
        let (mut pending, mut scratch) = (Pending::new(&mut self.table, spill), String::new());
        first.drain(|entry, count| {
            let (entry, suffix) = if has_groups {
                self.groups.untag(entry)
            } else {
                (entry, &[][..])
            };
            let mut add = |word: &[u8]| {
                self.total += count;
                pending.add(word, suffix, count)
            };
            match rules {
                Some(rules) => {
                    rules.for_each_word(entry, &mut scratch, |word| word.map_or(Ok(()), &mut add))
                }
                None if phrases.is_none_or(|phrases| phrases.contains(entry)) => add(entry),
                None => Ok(()),
            }
        })?;
        pending.flush()
    }
}
