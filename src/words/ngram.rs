//! Runs of N words, joined by one space.
//!
//! The words of a line are written one after another, so each n-gram is a span of that text and no
//! word is copied more than once.

use std::hint::select_unpredictable;

use anyhow::{Result, ensure};

use super::Rules;
use crate::MAX_WORD;
use crate::batch::{BATCH, Batch, PADDING, Span};

pub const LONGEST_NGRAM: usize = 9;

/// Words up to this long are copied with one move of this width.
const WIDE_COPY: usize = 32;

/// More than [`LONGEST_NGRAM`].
const RING: usize = 16;

pub struct Ngrams {
    /// Words, each with a space after it, in the first `len` bytes.
    text: Vec<u8>,
    len: usize,
    /// Where the last words start, by their number.
    starts: [u32; RING],
    words: usize,
    /// The words since the last line end.
    run: usize,
    /// Where the last word ended in its block.
    word_end: usize,
    spans: [Span; BATCH],
}

impl Default for Ngrams {
    fn default() -> Self {
        Self {
            text: Vec::new(),
            len: 0,
            starts: [0; RING],
            words: 0,
            run: 0,
            word_end: 0,
            spans: [[0; 2]; BATCH],
        }
    }
}

impl Ngrams {
    /// Takes a block's next words, and returns the n-grams that end with them.
    #[inline(never)]
    pub fn add(&mut self, n: usize, batch: Batch) -> Result<Batch<'_>> {
        self.make_room(n, batch);
        let Self {
            mut len,
            mut words,
            mut run,
            mut word_end,
            ..
        } = *self;
        let (text, mut found) = (&mut self.text[..], 0);
        for &[start, end] in batch.spans {
            let (start, end) = (start as usize, end as usize);
            let starts_line = holds_line_end(&batch.padded[word_end..], start - word_end);
            run = select_unpredictable(starts_line, 1, run + 1);
            word_end = end;

            text[len..len + WIDE_COPY].copy_from_slice(&batch.padded[start..start + WIDE_COPY]);
            if end - start > WIDE_COPY {
                text[len..len + end - start].copy_from_slice(&batch.padded[start..end]);
            }
            self.starts[words % RING] = len as u32;
            words = words.wrapping_add(1);
            len += end - start + 1;
            text[len - 1] = b' ';
            self.spans[found % BATCH] = [self.starts[words.wrapping_sub(n) % RING], len as u32 - 1];
            found += usize::from(run >= n);
        }
        (self.len, self.words, self.run, self.word_end) = (len, words, run, word_end);
        let spans = &self.spans[..found];
        ensure!(
            len <= MAX_WORD
                || spans
                    .iter()
                    .all(|[start, end]| (end - start) as usize <= MAX_WORD),
            "an n-gram is longer than 64 MiB"
        );
        Ok(Batch {
            padded: text,
            spans,
        })
    }

    /// The run goes on in the next block only if this one `is_unfinished`.
    pub fn end_block(&mut self, text: &[u8], is_unfinished: bool) {
        let tail = &text[std::mem::take(&mut self.word_end)..];
        if !is_unfinished || tail.contains(&b'\n') {
            self.run = 0;
        }
    }

    /// Keeps only the words that later n-grams start with.
    fn make_room(&mut self, n: usize, batch: Batch) {
        let first = match self.run.min(n - 1) {
            0 => self.len,
            kept => self.starts[self.words.wrapping_sub(kept) % RING] as usize,
        };
        self.text.copy_within(first..self.len, 0);
        self.len -= first;
        self.starts = self.starts.map(|start| start.wrapping_sub(first as u32));
        let coming = batch
            .spans
            .last()
            .map_or(0, |&[_, end]| end - batch.spans[0][0]);
        let needed = self.len + coming as usize + PADDING;
        self.text.resize(needed.max(self.text.len()), 0);
    }
}

/// Writes the words that rules make of a block's pieces as a text, in which a word that is left out
/// is a line end.
pub struct Refiner<'a> {
    pub rules: &'a Rules,
    pub out: &'a mut Vec<u8>,
    pub piece_end: usize,
}

impl Refiner<'_> {
    pub fn add(&mut self, pieces: Batch) -> Result<()> {
        let mut scratch = String::new();
        for &span @ [start, end] in pieces.spans {
            if holds_line_end(
                &pieces.padded[self.piece_end..],
                start as usize - self.piece_end,
            ) {
                self.out.push(b'\n');
            }
            self.piece_end = end as usize;
            self.rules
                .for_each_word(pieces.piece(span), &mut scratch, |word| {
                    self.out.extend_from_slice(word.unwrap_or(b"\n"));
                    self.out.push(b' ');
                    Ok(())
                })?;
        }
        Ok(())
    }
}

/// Looks at the first `len` bytes. Nearly every gap is decided by its first eight, with no branch.
#[inline(always)]
fn holds_line_end(padded: &[u8], len: usize) -> bool {
    const ONES: u64 = u64::MAX / 0xff;
    let first = u64::from_le(bytemuck::pod_read_unaligned(&padded[..8]));
    // The lowest bit that this sets is in the first byte that equals `byte`.
    let find = |byte: u8| {
        let differences = first ^ (ONES * u64::from(byte));
        differences.wrapping_sub(ONES) & !differences & (ONES << 7)
    };
    let ends = find(b'\n') | find(b'\r');
    let mut at = ends.trailing_zeros() as usize / 8;
    // One comparison, since either half of the condition is hard to predict by itself.
    if len > select_unpredictable(ends == 0, 8, usize::MAX) {
        at = memchr::memchr2(b'\n', b'\r', &padded[..len]).unwrap_or(len);
    }
    at < len
}
