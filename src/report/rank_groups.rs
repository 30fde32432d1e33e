//! Keeps the commonest words of each group, for any number of groups.
//!
//! Each row gets a key that sorts as the report is ordered, and those keys are sorted as any count's
//! are, on disk if need be. Rows that cannot be among their group's first are dropped before that.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use anyhow::Result;
use foldhash::HashMap;

use crate::budget::Budget;
use crate::record::{Sink, split_group};
use crate::sum::Runs;
use crate::table::Table;

/// The groups' highest counts may take so many bytes. Further groups keep all their rows until the end.
const FOR_LEADERS: usize = 4 << 20;

/// What a group takes in `leaders` beside its name and its counts.
const BYTES_PER_GROUP: usize = 96;

pub struct TopOfGroups<'a> {
    next: Box<dyn Sink + 'a>,
    keep: usize,
    /// These are the highest counts so far of each of the first groups, the lowest of them on top.
    leaders: HashMap<Box<[u8]>, BinaryHeap<Reverse<u64>>>,
    leaders_size: usize,
    rows: Table,
    spilled: Runs,
    memory: usize,
    key: Vec<u8>,
}

impl<'a> TopOfGroups<'a> {
    pub fn new(next: Box<dyn Sink + 'a>, keep: usize, memory: usize) -> Result<Self> {
        Ok(Self {
            next,
            keep,
            leaders: HashMap::default(),
            leaders_size: 0,
            rows: Table::new(memory)?,
            spilled: Runs::default(),
            memory,
            key: Vec::new(),
        })
    }

    /// Whether enough of the group's words are known to be commoner.
    fn is_outranked(&mut self, group: &[u8], count: u64) -> bool {
        let Some(leaders) = self.leaders.get_mut(group) else {
            let size = self
                .keep
                .saturating_mul(2 * size_of::<u64>())
                .saturating_add(group.len() + BYTES_PER_GROUP);
            if size <= FOR_LEADERS - self.leaders_size {
                self.leaders_size += size;
                self.leaders.insert(group.into(), [Reverse(count)].into());
            }
            return false;
        };
        if leaders.len() < self.keep {
            leaders.push(Reverse(count));
            return false;
        }
        leaders.peek_mut().is_some_and(|mut lowest| {
            let is_outranked = count < lowest.0;
            lowest.0 = lowest.0.max(count);
            is_outranked
        })
    }
}

impl Sink for TopOfGroups<'_> {
    fn add(&mut self, key: &[u8], count: u64) -> Result<()> {
        let (word, group) = split_group(key)?;
        if self.is_outranked(group, count) {
            return Ok(());
        }
        // A group holds no TAB, so the bytes below that can move up to leave 0 as the group's end.
        self.key.clear();
        self.key
            .extend(group.iter().map(|&byte| byte + u8::from(byte < b'\t')));
        self.key.push(0);
        self.key.extend((!count).to_be_bytes());
        self.key.extend(word);
        self.rows
            .add(&self.key, count, &mut |full| self.spilled.spill(full))
    }

    fn finish(&mut self) -> Result<()> {
        let runs = std::mem::take(&mut self.spilled);
        runs.keep(std::mem::replace(&mut self.rows, Table::new(0)?));
        let mut first = FirstOfEach {
            next: &mut *self.next,
            keep: self.keep,
            group: Vec::new(),
            written: 0,
            key: Vec::new(),
        };
        runs.merge_into(Budget::new(self.memory, 1), &mut first)?;
        first.finish()
    }
}

/// Turns the sorted keys back into rows, and passes on the first of each group.
struct FirstOfEach<'a> {
    next: &'a mut dyn Sink,
    keep: usize,
    /// This is the current group as it stands in the sorted keys. `written` of its rows have come.
    group: Vec<u8>,
    written: usize,
    key: Vec<u8>,
}

impl Sink for FirstOfEach<'_> {
    fn add(&mut self, sorted: &[u8], count: u64) -> Result<()> {
        let (group, rest) = sorted.split_at(memchr::memchr(0, sorted).unwrap_or(0));
        if group != self.group {
            group.clone_into(&mut self.group);
            self.written = 0;
        }
        if self.written == self.keep {
            return Ok(());
        }
        self.written += 1;
        rest[1 + size_of::<u64>()..].clone_into(&mut self.key);
        self.key.push(b'\t');
        self.key
            .extend(group.iter().map(|&byte| byte - u8::from(byte <= b'\t')));
        self.next.add(&self.key, count)
    }

    fn finish(&mut self) -> Result<()> {
        self.next.finish()
    }
}
