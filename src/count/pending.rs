//! Gathers keys with their counts, and adds them to a table a batch at a time.

use anyhow::Result;

use crate::batch::{Batch, BatchBuilder};
use crate::table::{Spill, Table};

pub struct Pending<'t, 's> {
    table: &'t mut Table,
    spill: Spill<'s>,
    keys: BatchBuilder,
    counts: Vec<u64>,
}

impl<'t, 's> Pending<'t, 's> {
    pub fn new(table: &'t mut Table, spill: Spill<'s>) -> Self {
        Self {
            table,
            spill,
            keys: BatchBuilder::default(),
            counts: Vec::new(),
        }
    }

    /// Adds a key that is made of two parts.
    #[inline]
    pub fn add(&mut self, start: &[u8], end: &[u8], count: u64) -> Result<()> {
        self.counts.push(count);
        self.keys.push(start, end, &mut |keys| {
            add_all(keys, &mut self.counts, self.table, self.spill)
        })
    }

    pub fn flush(mut self) -> Result<()> {
        self.keys
            .flush(&mut |keys| add_all(keys, &mut self.counts, self.table, self.spill))
    }
}

fn add_all(keys: Batch, counts: &mut Vec<u64>, table: &mut Table, spill: Spill) -> Result<()> {
    table.add_records(keys.pieces().zip(counts.iter().copied()), spill)?;
    counts.clear();
    Ok(())
}
