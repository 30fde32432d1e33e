//! `--pattern`: the words are the matches of a regular expression.

use std::borrow::Cow;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;

use super::normalize::{compose, fold_case};
use super::pattern::{Pattern, TooSlow};

const TOO_SLOW: &str =
    "--pattern reads a long piece of text again for every match; limit its repeats, as in {0,200}";

pub struct Matches {
    pattern: Pattern,
    lowercase: bool,
}

impl Matches {
    pub fn new(pattern: &str, lowercase: bool, warnings: &mut Vec<String>) -> Result<Self> {
        let pattern = Pattern::new(&compose(pattern))?;
        if lowercase && pattern.needs_capitals() {
            warnings.push(
                "warning: --pattern needs a capital letter, so with --lowercase it never matches"
                    .into(),
            );
        } else if pattern.needs(char::is_whitespace) {
            warnings.push(
                "warning: --pattern needs white space, which no word holds, so it never matches"
                    .into(),
            );
        }
        Ok(Self { pattern, lowercase })
    }

    pub fn for_each_word(
        &self,
        text: &str,
        emit: &mut impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let has_capitals =
            self.lowercase && text.contains(|c: char| c.is_ascii_uppercase() || !c.is_ascii());
        let text = if has_capitals {
            Cow::Owned(fold_case(text))
        } else {
            text.into()
        };
        for piece in text.split_whitespace() {
            let mut outcome = Ok(());
            let searched = self
                .pattern
                .for_each_match(piece.as_bytes(), None, |range| {
                    // A pattern can ask for single bytes, and a part of a character is no word.
                    if let (Ok(()), Some(word)) = (&outcome, piece.get(range)) {
                        outcome = emit(word);
                    }
                });
            searched.map_err(|TooSlow| anyhow!(TOO_SLOW)).and(outcome)?;
        }
        Ok(())
    }

    /// Whether a word with bad bytes would hold a match, if those were letters.
    pub fn might_match(&self, word: &[u8]) -> Result<bool> {
        let mut has_match = false;
        self.for_each_word(
            &word
                .to_str_lossy()
                .replace(char::REPLACEMENT_CHARACTER, "a"),
            &mut |_| {
                has_match = true;
                Ok(())
            },
        )?;
        Ok(has_match)
    }
}
