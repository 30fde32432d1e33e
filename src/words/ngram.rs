//! Finds the n-grams in a sequence of words.

use std::hint::select_unpredictable;

use anyhow::{Result, ensure};
use fearless_simd::Level;

use super::edges;
use super::sequence::TOO_LONG;
use crate::MAX_WORD;
use crate::batch::{BATCH, Batch, Span};

pub const LONGEST_NGRAM: usize = 100;

#[derive(Clone, Copy)]
pub struct NgramFinder {
    pub n: u8,
    pub level: Level,
}

impl NgramFinder {
    /// Visits the n-grams of a sequence that is followed by its padding.
    pub fn for_each_batch(
        self,
        padded: &[u8],
        visit: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let mut ngrams = Ngrams::new(self.n);
        edges::for_each_batch(self.level, padded, *b" \n   ", |words| {
            visit(ngrams.add(words)?)
        })
    }
}

/// Takes the words of one chunk of a sequence, a batch at a time.
struct Ngrams {
    n: u8,
    /// The last 256 words start at these offsets. The lowest byte of a word's number picks its own.
    starts: [u32; 256],
    number: u8,
    /// How many words have come since the last break, and where the last of them ended.
    in_a_row: usize,
    last_end: u32,
    spans: [Span; BATCH],
}

impl Ngrams {
    fn new(n: u8) -> Self {
        Self {
            n,
            starts: [0; _],
            number: 0,
            in_a_row: 0,
            last_end: 0,
            spans: [[0; 2]; _],
        }
    }

    /// Returns the n-grams that end with these words.
    #[inline(never)]
    fn add<'a>(&'a mut self, words: Batch<'a>) -> Result<Batch<'a>> {
        let Self {
            n,
            mut number,
            mut in_a_row,
            mut last_end,
            ..
        } = *self;
        let mut found = 0;
        for &[start, end] in words.spans {
            in_a_row = select_unpredictable(start == last_end + 1, in_a_row + 1, 1);
            last_end = end;
            self.starts[usize::from(number)] = start;
            number = number.wrapping_add(1);
            self.spans[found % BATCH] = [self.starts[usize::from(number.wrapping_sub(n))], end];
            found += usize::from(in_a_row >= n.into());
        }
        (self.number, self.in_a_row, self.last_end) = (number, in_a_row, last_end);
        let ngrams = Batch {
            spans: &self.spans[..found],
            ..words
        };
        ensure!(
            last_end as usize <= MAX_WORD || ngrams.pieces().all(|ngram| ngram.len() <= MAX_WORD),
            TOO_LONG
        );
        Ok(ngrams)
    }
}
