//! From a piece to its words: segment, lower-case, filter.

use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use unicode_segmentation::UnicodeSegmentation;

use super::spelling::Spelling;
use super::stop::StopWords;
use super::{Pieces, Segmenter};

/// Which words are left out.
#[derive(Default)]
pub struct Filters<'a> {
    pub stop_lists: &'a [PathBuf],
    pub min_length: usize,
    pub no_numbers: bool,
}

pub struct Rules {
    spelling: Spelling,
    stop_words: StopWords,
    min_length: usize,
    no_numbers: bool,
    leaves_words_out: bool,
}

impl Rules {
    /// Returns `None` if the rules would change nothing.
    pub fn load(
        pieces: Pieces,
        segmenter: Option<Segmenter>,
        lowercase: bool,
        filters: Filters,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let Filters {
            stop_lists,
            min_length,
            no_numbers,
        } = filters;
        let changes_words = segmenter.is_some() || lowercase;
        let spelling = Spelling::new(segmenter, lowercase);
        let stop_words = StopWords::load(stop_lists, pieces, &spelling, warnings)?;
        let leaves_words_out = !stop_words.is_empty() || min_length > 0 || no_numbers;
        Ok((changes_words || leaves_words_out).then_some(Self {
            leaves_words_out,
            spelling,
            stop_words,
            min_length,
            no_numbers,
        }))
    }

    pub fn segmenter(&self) -> Option<&Segmenter> {
        self.spelling.segmenter.as_ref()
    }

    /// The words depend on the piece alone, so a caller may do this once for all its occurrences.
    /// A word that is left out comes as `None`, since it ends an n-gram.
    /// `scratch` saves an allocation per word.
    pub fn for_each_word(
        &self,
        piece: &[u8],
        scratch: &mut String,
        mut emit: impl FnMut(Option<&[u8]>) -> Result<()>,
    ) -> Result<()> {
        self.spelling.for_each_word(piece, scratch, |word| {
            emit((!self.leaves_words_out || self.keeps(word)).then_some(word))
        })
    }

    /// Appends the piece's words as they stand in a sequence.
    #[inline]
    pub fn append_words(
        &self,
        piece: &[u8],
        scratch: &mut String,
        sequence: &mut Vec<u8>,
    ) -> Result<()> {
        if !self.leaves_words_out
            && let Some(words) = self.spelling.quick_words(piece, &mut [0; _])
        {
            sequence.extend_from_slice(words);
            return Ok(());
        }
        self.for_each_word(piece, scratch, |word| {
            sequence.extend_from_slice(word.unwrap_or_default());
            sequence.push(if word.is_some() { b' ' } else { b'\n' });
            Ok(())
        })
    }

    #[inline]
    fn keeps(&self, word: &[u8]) -> bool {
        self.is_long_enough(word)
            && (!self.no_numbers || may_hold_letter(word))
            && !self.stop_words.contains(word)
    }

    /// Under a segmenting rule a letter and its marks are one character, as for `--split characters`.
    #[inline]
    fn is_long_enough(&self, word: &[u8]) -> bool {
        let least = self.min_length;
        if least == 0 || word.is_ascii() {
            word.len() >= least
        } else if self.segmenter().is_some() {
            word.to_str_lossy().graphemes(true).nth(least - 1).is_some()
        } else {
            word.chars().nth(least - 1).is_some()
        }
    }
}

/// Bytes that could not be decoded may be letters. Numerals such as Ⅳ are not, though alphabetic.
fn may_hold_letter(word: &[u8]) -> bool {
    let is_letter = |c: char| c.is_alphabetic() && !c.is_numeric();
    word.chars()
        .any(|c| is_letter(c) || c == char::REPLACEMENT_CHARACTER)
}
