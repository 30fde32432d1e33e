//! Sums input in any order, and passes the totals on in byte order.
//!
//! Nothing is passed on until the input ends or the memory is full. From then on the input has to
//! be in byte order, by word or by whole line, and a word that comes too late is an error.

use std::cmp::Ordering;

use anyhow::{Result, bail, ensure};

use crate::record::Sink;
use crate::table::{Arena, Place, Sorted, Table, merge};

/// Room for the smallest table and a few chunks.
const LEAST_BUDGET: usize = 64 << 10;

const REFUSAL: &str = "the input is not in byte order of its words, and the totals outgrow --memory; \
                       pipe it through `LC_ALL=C sort` first, or raise --memory";

pub struct Ordered<'a> {
    next: Box<dyn Sink + 'a>,
    budget: usize,
    /// Comes on top of the budget.
    longest_word: usize,
    /// Each word that was greater than all before it, so sorted input needs no hashing or sorting.
    rising: Arena,
    greatest: Option<Place>,
    /// All other words.
    late: Table,
    /// Whether a word came later than any byte order allows.
    unsorted: bool,
    /// Every word below this has been passed on.
    released: Vec<u8>,
}

/// The least word that can follow `word` in sorted input. Sorting whole lines compares a shorter
/// word's TAB with a longer one's next byte, so `a` can come after `a\x01` and after `a\tb`.
fn floor(word: &[u8]) -> &[u8] {
    let end = word.iter().position(|&byte| byte <= b'\t');
    &word[..end.unwrap_or(word.len())]
}

impl<'a> Ordered<'a> {
    pub fn new(next: Box<dyn Sink + 'a>, budget: usize) -> Result<Self> {
        Ok(Self {
            next,
            budget: budget.max(LEAST_BUDGET),
            longest_word: 0,
            rising: Arena::new(budget),
            greatest: None,
            late: Table::new(budget)?,
            unsorted: false,
            released: Vec::new(),
        })
    }

    fn room_beside(&self, used: usize) -> usize {
        (self.budget.saturating_add(self.longest_word)).saturating_sub(used)
    }

    fn add_rising(&mut self, word: &[u8], count: u64) -> Result<()> {
        let growth = self.rising.growth(word);
        if growth > 0 && growth > self.room_beside(self.size()) {
            self.make_room(
                word,
                |sum| Ok(sum.size() <= sum.room_beside(sum.budget / 8)),
            )?;
        }
        self.greatest = Some(self.rising.push(word, count)?);
        Ok(())
    }

    fn add_late(&mut self, word: &[u8], count: u64) -> Result<()> {
        let try_add = |sum: &mut Self| {
            sum.late.budget = sum.room_beside(sum.rising.size());
            sum.late.try_add(word, count)
        };
        ensure!(try_add(self)? || self.make_room(word, try_add)?, REFUSAL);
        Ok(())
    }

    fn size(&self) -> usize {
        self.rising.size() + self.late.size()
    }

    /// Releases words until `is_enough`, and says whether that was reached.
    #[cold]
    fn make_room(
        &mut self,
        current: &[u8],
        is_enough: impl Fn(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        ensure!(!self.unsorted, REFUSAL);
        self.release(floor(current))?;
        if is_enough(self)? {
            return Ok(true);
        }
        // Too much to hold back. This is still right if the input is sorted by word, and
        // otherwise a word will come too late.
        self.release(current)?;
        is_enough(self)
    }

    /// Passes on the words below `floor`, and keeps the rest.
    fn release(&mut self, floor: &[u8]) -> Result<()> {
        if floor <= &*self.released {
            return Ok(());
        }
        let late = self.late.take()?.into_sorted();
        self.pass_on(&late, |word| word < floor)?;
        floor.clone_into(&mut self.released);
        self.greatest = (self.greatest).map(|place| self.rising.free_below(floor, place));
        for (word, count) in late.iter().skip_while(|&(word, _)| word < floor) {
            ensure!(self.late.try_add(word, count)?, REFUSAL);
        }
        Ok(())
    }

    fn pass_on(&mut self, late: &Sorted, is_due: impl Fn(&[u8]) -> bool) -> Result<()> {
        let rising = self.rising.iter();
        let rising = rising.skip_while(|&(word, _)| word < &*self.released);
        let mut lists: [&mut dyn Iterator<Item = _>; 2] = [
            &mut rising.take_while(|(word, _)| is_due(word)),
            &mut late.iter().take_while(|(word, _)| is_due(word)),
        ];
        merge(&mut lists, |word, total| self.next.add(word, total))
    }
}

impl Sink for Ordered<'_> {
    fn prepare(&self, words: &mut dyn Iterator<Item = &[u8]>) {
        if self.unsorted {
            words.for_each(|word| self.late.prefetch(word));
        }
    }

    #[inline]
    fn add(&mut self, word: &[u8], count: u64) -> Result<()> {
        self.longest_word = self.longest_word.max(word.len());
        if !self.released.is_empty() && word < &*self.released {
            bail!(REFUSAL);
        }
        let Some(place) = self.greatest else {
            return self.add_rising(word, count);
        };
        let greatest = self.rising.get(place).0;
        match word.cmp(greatest) {
            Ordering::Greater => self.add_rising(word, count),
            Ordering::Equal => self.rising.add(place, word, count),
            Ordering::Less => {
                self.unsorted = self.unsorted || word < floor(greatest);
                self.add_late(word, count)
            }
        }
    }

    fn finish(&mut self) -> Result<()> {
        let late = self.late.take()?.into_sorted();
        self.pass_on(&late, |_| true)?;
        self.next.finish()
    }
}
