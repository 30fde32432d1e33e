//! Finds the commonest words of several tables without sorting the others.
//!
//! A word with a total of N has a count of at least N / T in one of T tables. Few words do.

use anyhow::Result;

use crate::record::Record;
use crate::table::{Table, add_counts};
use crate::threads;

/// With more candidates than this, or than a part of all words, sorting is as good.
const MOST_CANDIDATES: usize = 256 << 10;
const WORDS_PER_LOOK_UP: usize = 4;

/// The words that a report can use.
#[derive(Clone, Copy, PartialEq)]
pub struct Wanted {
    pub top: usize,
    pub min_count: u64,
}

impl Wanted {
    pub const ALL: Self = Self {
        top: usize::MAX,
        min_count: 0,
    };
}

/// By N: how many words have a count of at least N bits.
type Census = [usize; 65];

fn bits(count: u64) -> usize {
    (u64::BITS - count.leading_zeros()) as usize
}

fn census(table: &Table) -> Census {
    let mut census = [0; _];
    table.iter().for_each(|(_, count)| census[bits(count)] += 1);
    (1..census.len())
        .rev()
        .for_each(|bits| census[bits - 1] += census[bits]);
    census
}

/// The totals of all `wanted` words and some others, in byte order. `None` if they are too many.
pub fn totals(tables: &[Table], wanted: Wanted, threads: usize) -> Result<Option<Vec<Record<'_>>>> {
    if wanted == Wanted::ALL || tables.is_empty() || !tables.iter().all(Table::is_searchable) {
        return Ok(None);
    }
    let censuses = threads::map(tables, threads, census);
    // Enough words reach this count in one table alone.
    let reached = |census: &Census| census[1..].iter().rposition(|&words| words >= wanted.top);
    let least_total = censuses
        .iter()
        .filter_map(reached)
        .map(|bit| 1 << bit)
        .fold(wanted.min_count, u64::max);
    let least_count = least_total.div_ceil(tables.len() as u64);

    let candidates: usize = censuses
        .iter()
        .map(|census| census[bits(least_count)])
        .sum();
    let all: usize = tables.iter().map(Table::len).sum();
    if candidates > MOST_CANDIDATES.min(all / (WORDS_PER_LOOK_UP * tables.len())) {
        return Ok(None);
    }
    let mut words = threads::map(tables, threads, |table| {
        let frequent = table.iter().filter(|&(_, count)| count >= least_count);
        Vec::from_iter(frequent.map(|(word, _)| word))
    })
    .concat();
    words.sort_unstable();
    words.dedup();
    let total = |word| {
        tables
            .iter()
            .try_fold(0, |total, table| add_counts(word, total, table.get(word)))
    };
    words
        .into_iter()
        .map(|word| Ok(Some((word, total(word)?))))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::properties::config(200))]
        #[test]
        fn no_wanted_word_is_missed(
            common in vec(vec((0..30usize, 0..400u64), 20..40), 1..5),
            top in 1..6usize,
            min_count in prop_oneof![Just(0), 0..900u64],
        ) {
            let (mut tables, mut expected) = (Vec::new(), BTreeMap::<_, u64>::new());
            for common in common {
                let mut table = Table::new(1 << 30).unwrap();
                for (number, count) in (0..1000).map(|rare| (rare, 1)).chain(common) {
                    let word = format!("{}{number}", "w".repeat(number % 20));
                    table.add(word.as_bytes(), count, &mut |_| unreachable!()).unwrap();
                    *expected.entry(word.into_bytes()).or_default() += count;
                }
                tables.push(table);
            }
            let mut ranked: Vec<_> = expected.values().copied().collect();
            ranked.sort();
            let least = ranked[ranked.len() - top].max(min_count);

            let found = totals(&tables, Wanted { top, min_count }, 2).unwrap().unwrap();
            prop_assert!(found.iter().all(|&(word, total)| expected[word] == total));
            let expected = expected.iter().map(|(word, &total)| (&word[..], total));
            let is_wanted = |record: &Record| record.1 >= least;
            prop_assert!(found.into_iter().filter(is_wanted).eq(expected.filter(is_wanted)));
        }
    }
}
