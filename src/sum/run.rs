//! A sorted run, wherever it lies.

use std::cmp::Ordering;
use std::ops::Range;

use anyhow::Result;

use super::page::Page;
use crate::table::{Key, SHORT, Sorted};

/// A run has words in byte order, each of them once.
pub struct Run(Box<dyn Iterator<Item = Result<Portion>> + Send>);

impl Run {
    pub fn of_table(table: Sorted) -> Self {
        let whole = (table.len() > 0).then(|| Ok(Portion::Table(table)));
        Self(Box::new(whole.into_iter()))
    }

    pub fn next_portion(&mut self) -> Result<Option<Portion>> {
        self.0.next().transpose()
    }

    pub fn of_pages(pages: impl Iterator<Item = Result<Page>> + Send + 'static) -> Self {
        Self(Box::new(pages.map(|page| page.map(Portion::Page))))
    }
}

/// As much of a run as is in memory at once. Never empty.
pub enum Portion {
    Table(Sorted),
    Page(Page),
}

impl Portion {
    pub fn len(&self) -> usize {
        match self {
            Self::Table(table) => table.len(),
            Self::Page(page) => page.len(),
        }
    }

    pub fn word(&self, at: usize) -> &[u8] {
        match self {
            Self::Table(table) => table.word(at),
            Self::Page(page) => page.entry(at).0,
        }
    }

    pub fn append_to<'a>(&'a self, entries: &mut Vec<Entry<'a>>, range: Range<usize>) {
        let entry = |key: Key, (word, count)| Entry {
            order: key.order(),
            word,
            count,
        };
        match self {
            Self::Table(table) => {
                entries.extend(table.entries(range).map(|(key, e)| entry(key, e)))
            }
            Self::Page(page) => {
                entries.extend(
                    range
                        .map(|at| page.entry(at))
                        .map(|e| entry(Key::of(e.0), e)),
                );
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// This number holds the word's first bytes, which nearly always decide its place.
    order: u128,
    pub word: &'a [u8],
    pub count: u64,
}

impl Entry<'_> {
    #[inline(always)]
    pub fn compare(&self, other: &Self) -> Ordering {
        match self.order.cmp(&other.order) {
            Ordering::Equal if self.word.len() > SHORT => self.word.cmp(other.word),
            ordering => ordering,
        }
    }
}
