//! Stop lists. An entry stops the word that it would be counted as in the text.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use foldhash::HashSet;

use super::Pieces;
use super::normalize::normalize;
use super::scripts::needs_dictionary;
use super::spelling::Spelling;
use crate::input::list::{self, List};

#[derive(Default)]
pub struct StopWords(HashSet<Box<[u8]>>);

enum Match {
    Certain,
    /// A dictionary may cut the same letters otherwise in a sentence.
    Possible,
    /// The entry is punctuation, which is left out anyway.
    Needless,
    Never,
}

impl StopWords {
    pub fn load(
        lists: &[PathBuf],
        pieces: Pieces,
        spelling: &Spelling,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut stop_words = Self::default();
        for path in lists {
            let list = List::read(path)?;
            let mut can_match = false;
            warnings.extend(list.for_each_entry(|entry| {
                let entry = entry.trim_start();
                let outcome = stop_words.add(entry, pieces, spelling);
                can_match |= matches!(outcome, Match::Certain | Match::Possible)
                    && !list::is_enumeration(entry);
                Ok(match outcome {
                    Match::Certain | Match::Needless => None,
                    Match::Possible => {
                        Some("--split cuts this into several words, so it may never match")
                    }
                    Match::Never => {
                        Some("--split cuts this into several words, so it never matches")
                    }
                })
            })?);
            ensure!(
                can_match || list.entries().next().is_none(),
                "{}: no entry is one word, so none can match; write one word a line",
                list.name
            );
        }
        Ok(stop_words)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn contains(&self, word: &[u8]) -> bool {
        self.0.contains(word)
    }

    fn add(&mut self, entry: &str, pieces: Pieces, spelling: &Spelling) -> Match {
        if entry
            .bytes()
            .any(|byte| pieces.separators().contains(&byte))
        {
            return Match::Never;
        }
        let mut words = Vec::new();
        let cut = spelling.for_each_word(entry.as_bytes(), &mut String::new(), |word| {
            words.push(word.into());
            Ok(())
        });
        match (cut, words.len()) {
            // A build without dictionaries refuses any text in which this entry could match.
            (Err(_), _) => Match::Certain,
            (_, 0) => Match::Needless,
            (_, 1) => {
                self.0.extend(words);
                Match::Certain
            }
            _ if normalize(entry).chars().all(needs_dictionary) => {
                self.0.insert(words.concat().into());
                Match::Possible
            }
            _ => Match::Never,
        }
    }
}
