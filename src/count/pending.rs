//! Adds keys to a table a few at a time, so that their cache misses overlap.

use anyhow::Result;

use crate::record::{AHEAD, Record};
use crate::table::{Spill, Table};

/// Long keys are not held back past this many bytes.
const MOST_BYTES: usize = 64 << 10;

pub struct Pending<'t, 's> {
    table: &'t mut Table,
    spill: Spill<'s>,
    keys: Vec<u8>,
    /// Where each key ends, and its count.
    entries: Vec<(usize, u64)>,
}

impl<'t, 's> Pending<'t, 's> {
    pub fn new(table: &'t mut Table, spill: Spill<'s>) -> Self {
        Self {
            table,
            spill,
            keys: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// Adds a key that is made of two parts.
    #[inline]
    pub fn add(&mut self, start: &[u8], end: &[u8], count: u64) -> Result<()> {
        self.keys.extend_from_slice(start);
        self.keys.extend_from_slice(end);
        self.entries.push((self.keys.len(), count));
        if self.entries.len() == AHEAD || self.keys.len() >= MOST_BYTES {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        let (mut records, mut start): ([Record; AHEAD], _) = ([(&[], 0); AHEAD], 0);
        for (record, &(end, count)) in records.iter_mut().zip(&self.entries) {
            (*record, start) = ((&self.keys[start..end], count), end);
        }
        self.table
            .add_records(&records[..self.entries.len()], self.spill)?;
        self.keys.clear();
        self.entries.clear();
        Ok(())
    }
}
