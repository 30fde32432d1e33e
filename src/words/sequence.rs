//! Finished words in the order of the text, for the counts that need every occurrence: n-grams,
//! phrases and document frequencies.
//!
//! A sequence is a text in which each word is followed by exactly one space. An LF after that space
//! is a break, which nothing may span: a line end, or a word that was left out. So any words in a row
//! are a span of the sequence, already spelled as they are counted.

use anyhow::{Result, ensure};

use super::Rules;
use super::memo::{self, Memo, Words};
use crate::MAX_WORD;
use crate::batch::{Batch, PADDING, copy_wide};

/// A sequence is handed on at this length, while it is still in the cache.
const FULL: usize = 32 << 10;

#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    /// This is the text and its padding.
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
    /// The last piece ended at this offset of the text that it came from.
    piece_end: usize,
    memo: Option<Box<Memo>>,
}

impl Sequence {
    /// Appends the next pieces of a text, or the words that the rules make of them.
    pub fn add(&mut self, pieces: Batch, rules: Option<&Rules>) -> Result<()> {
        let Some(rules) = rules else {
            self.add_unchanged(pieces);
            return Ok(());
        };
        let mut memo = self.memo.take().map_or_else(Memo::new, Ok)?;
        memo.look_up(pieces, rules)?;
        self.add_words(pieces, &memo);
        self.memo = Some(memo);
        Ok(())
    }

    #[inline(never)]
    fn add_words(&mut self, pieces: Batch, memo: &Memo) {
        self.reserve(pieces.spans.len() * size_of::<Words>() + memo.long_words.len());
        let (text, mut len, mut piece_end) = (&mut self.text[..], self.len, self.piece_end);
        let (mut long_words, mut long_lens) = (&memo.long_words[..], memo.long_lens.iter());
        for (&[start, end], words) in pieces.spans.iter().zip(&memo.words) {
            text[len] = b'\n';
            len += usize::from(holds_line_end(pieces.padded, piece_end, start as usize));
            piece_end = end as usize;
            text[len..len + size_of::<Words>()].copy_from_slice(words);
            len += match words[memo::LEN_AT] {
                memo::LONG => {
                    let words;
                    (words, long_words) = long_words.split_at(*long_lens.next().unwrap_or(&0));
                    text[len..][..words.len()].copy_from_slice(words);
                    words.len()
                }
                short => short.into(),
            };
        }
        (self.len, self.piece_end) = (len, piece_end);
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
            len += usize::from(holds_line_end(pieces.padded, piece_end, start));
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

/// Looks at the gap between two pieces. Nearly every gap is short, and is decided all at once.
#[inline(always)]
fn holds_line_end(padded: &[u8], start: usize, end: usize) -> bool {
    const ONES: u64 = u64::MAX / 0xff;
    let len = end - start;
    if len > 8 {
        return memchr::memchr2(b'\n', b'\r', &padded[start..end]).is_some();
    }
    // Of the five separators, only LF has bit 1, and only CR has both bit 0 and bit 2.
    let bytes = u64::from_le(bytemuck::pod_read_unaligned(&padded[start..start + 8]));
    let ends = (bytes >> 1 | (bytes >> 2 & bytes)) & ONES;
    (ends.trailing_zeros() as usize) < 8 * len
}
