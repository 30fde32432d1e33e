//! Finished words in the order of the text, for the counts that need every occurrence: n-grams,
//! phrases and document frequencies.
//!
//! A sequence is a text in which each word is followed by exactly one space. An LF after that space
//! is a break, which nothing may span: a line end, or a word that was left out. So any words in a row
//! are a span of the sequence, already spelled as they are counted.

use std::hint::select_unpredictable;

use anyhow::{Result, ensure};

use super::Rules;
use super::memo::Memo;
use crate::MAX_WORD;
use crate::batch::{Batch, PADDING, copy_wide};

/// A sequence is handed on at this length, while it is still in the cache.
const FULL: usize = 32 << 10;

/// A part of a sequence.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    /// The text and its padding.
    pub padded: &'a [u8],
    /// The first so many bytes repeat the last words of the chunk before.
    pub repeated: usize,
}

#[derive(Default)]
pub struct Sequence {
    /// The sequence is the first `len` bytes.
    text: Vec<u8>,
    len: usize,
    repeated: usize,
    /// Where the last piece ended in the text that it came from.
    piece_end: usize,
    memo: Memo,
}

impl Sequence {
    /// Appends the next pieces of a text, or the words that the rules make of them.
    pub fn add(&mut self, pieces: Batch, rules: Option<&Rules>) -> Result<()> {
        let Some(rules) = rules else {
            self.add_unchanged(pieces);
            return Ok(());
        };
        self.memo.prefetch(pieces)?;
        for (position, &span @ [start, end]) in pieces.spans.iter().enumerate() {
            self.reserve(0);
            self.text[self.len] = b'\n';
            self.len += usize::from(holds_line_end(
                &pieces.padded[self.piece_end..],
                start as usize - self.piece_end,
            ));
            self.piece_end = end as usize;
            match self.memo.copy_words(position, &mut self.text[self.len..]) {
                Some(len) => self.len += len,
                None => {
                    let words = self.memo.apply(position, pieces.piece(span), rules)?;
                    self.text.truncate(self.len);
                    self.text.extend_from_slice(words);
                    self.len = self.text.len();
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn add_unchanged(&mut self, pieces: Batch) {
        let (Some([first, _]), Some([_, last])) = (pieces.spans.first(), pieces.spans.last())
        else {
            return;
        };
        self.reserve((last - first) as usize + 2 * pieces.spans.len());
        let (text, mut len, mut piece_end) = (&mut self.text[..], self.len, self.piece_end);
        for &[start, end] in pieces.spans {
            let (start, end) = (start as usize, end as usize);
            text[len] = b'\n';
            len += usize::from(holds_line_end(
                &pieces.padded[piece_end..],
                start - piece_end,
            ));
            copy_wide(&pieces.padded[start..], end - start, &mut text[len..]);
            len += end - start + 1;
            text[len - 1] = b' ';
            piece_end = end;
        }
        (self.len, self.piece_end) = (len, piece_end);
    }

    #[inline(always)]
    fn reserve(&mut self, bytes: usize) {
        if self.text.len() < self.len + bytes + 2 * PADDING {
            self.text.resize(self.len + bytes + 16 * PADDING, 0);
        }
    }

    pub fn is_full(&self) -> bool {
        self.len - self.repeated >= FULL.max(self.repeated)
    }

    /// Notes that all pieces of `text` have been added. The last words go on into the next text
    /// only if this one `is_unfinished`.
    pub fn end_text(&mut self, text: &[u8], is_unfinished: bool) {
        let tail = &text[std::mem::take(&mut self.piece_end)..];
        if !is_unfinished || memchr::memchr2(b'\n', b'\r', tail).is_some() {
            self.reserve(0);
            self.text[self.len] = b'\n';
            self.len += 1;
        }
    }

    /// Hands on what has been added, and keeps its last words, up to `overlap` of them, to repeat.
    pub fn flush(&mut self, overlap: usize, visit: impl FnOnce(Chunk) -> Result<()>) -> Result<()> {
        self.reserve(0);
        visit(Chunk {
            padded: &self.text[..self.len + PADDING],
            repeated: self.repeated,
        })?;
        let mut start = self.len;
        for _ in 0..overlap {
            let Some(before) = self.text[..start].strip_suffix(b" ") else {
                break;
            };
            start = memchr::memrchr2(b' ', b'\n', before).map_or(0, |at| at + 1);
        }
        ensure!(self.len - start <= MAX_WORD + 1, TOO_LONG);
        self.text.copy_within(start..self.len, 0);
        self.len -= start;
        self.repeated = self.len;
        Ok(())
    }
}

pub const TOO_LONG: &str = "an n-gram is longer than 64 MiB";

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
    // This is one comparison, since either half of the condition is hard to predict by itself.
    if len > select_unpredictable(ends == 0, 8, usize::MAX) {
        at = memchr::memchr2(b'\n', b'\r', &padded[..len]).unwrap_or(len);
    }
    at < len
}
