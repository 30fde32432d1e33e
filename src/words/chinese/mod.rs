//! Chinese words by jieba's dictionary; any other script by Unicode's rule.

mod dictionary;
mod entry;
mod load;
mod simplified;

use std::ops::Range;

use anyhow::Result;

use super::scripts::{self, is_han, is_spaced_letter};
use super::unicode;
use dictionary::Dictionary;

pub struct Chinese(Dictionary);

/// Text as it is counted and as it is looked up, with each character at the same offset in both.
#[derive(Clone, Copy)]
struct Parallel<'a> {
    written: &'a str,
    simplified: &'a str,
}

impl Parallel<'_> {
    fn slice(self, range: Range<usize>) -> Self {
        Self {
            written: &self.written[range.clone()],
            simplified: &self.simplified[range],
        }
    }
}

impl Chinese {
    /// Whether the dictionary might find a word without Han characters in the piece, such as `C++`.
    pub fn may_know_name_in(&self, piece: &[u8]) -> bool {
        // Normalising writes every apostrophe as the ASCII one, which the piece itself need not hold.
        let marks = self.0.name_marks.as_bytes();
        self.0.phrases.is_some()
            || marks.contains(&b'\'')
            || piece.iter().any(|byte| marks.contains(byte))
    }

    pub fn for_each_word(
        &self,
        written: &str,
        emit: &mut impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let simplified = &self.0.simplify(written);
        let parallel = Parallel {
            written,
            simplified,
        };
        let mut done = 0;
        for phrase in self
            .0
            .phrases
            .iter()
            .flat_map(|p| p.find_iter(simplified.as_bytes()))
        {
            if !tears_a_word(written, phrase.range()) {
                self.cut(parallel.slice(done..phrase.start()), emit)?;
                emit(&written[phrase.range()])?;
                done = phrase.end();
            }
        }
        self.cut(parallel.slice(done..written.len()), emit)
    }

    fn cut(&self, parallel: Parallel, emit: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
        let text = parallel.written;
        let is_name_mark = |c: char| c.is_ascii_punctuation() && self.0.name_marks.contains(c);
        if !text.contains(|c| is_han(c) || is_name_mark(c)) {
            return unicode::for_each_word(text, emit);
        }
        // The end of what has been emitted. jieba breaks up words such as `café` and `isn't`, so
        // the tokens between two of its real words are joined again and cut by Unicode's rule.
        let mut done = 0;
        for token in self.0.jieba.cut(parallel.simplified, true) {
            let has_han = token.word.contains(is_han);
            if !has_han && !self.is_listed_name(token.word) {
                continue;
            }
            let range = token.byte_start..token.byte_end;
            if !tears_a_word(text, range.clone()) {
                unicode::for_each_word(&text[done..range.start], emit)?;
                self.emit_token(parallel.slice(range), emit)?;
                done = token.byte_end;
            } else if has_han {
                // `B超` is a word, but not in `USB超级`: go on with each script by itself.
                return self.cut_by_script(parallel.slice(done..text.len()), emit);
            }
        }
        unicode::for_each_word(&text[done..], emit)
    }

    fn cut_by_script(
        &self,
        parallel: Parallel,
        emit: &mut impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let mut end = 0;
        scripts::stretches(parallel.written, is_han).try_for_each(|(is_han, stretch)| {
            end += stretch.len();
            if is_han {
                self.cut(parallel.slice(end - stretch.len()..end), emit)
            } else {
                unicode::for_each_word(stretch, emit)
            }
        })
    }

    fn emit_token(&self, token: Parallel, emit: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
        if !self.0.removed.contains(token.simplified) {
            return emit(token.written);
        }
        let mut parts = self.0.jieba.cut(token.simplified, false).into_iter();
        parts.try_for_each(|part| emit(&token.written[part.byte_start..part.byte_end]))
    }

    /// Whether this is a dictionary word that Unicode's rule would cut, such as `C++`.
    fn is_listed_name(&self, token: &str) -> bool {
        token.contains(char::is_alphanumeric)
            && !token.chars().all(char::is_alphanumeric)
            && self.0.jieba.has_word(token)
    }
}

/// Whether the range starts or ends between two letters or digits of a script with spaces.
fn tears_a_word(text: &str, range: Range<usize>) -> bool {
    [range.start, range.end].into_iter().any(|at| {
        text[..at].ends_with(is_spaced_letter) && text[at..].starts_with(is_spaced_letter)
    })
}
