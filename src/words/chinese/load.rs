//! Applies the lists of `--dict`, and checks that each entry takes effect.

use std::path::PathBuf;

use anyhow::Result;

use super::{Chinese, Dictionary, entry};
use crate::input::list::List;
use crate::words::normalize::{fold_case, normalize};
use crate::words::scripts::is_spaced_letter;

impl Chinese {
    pub fn load(paths: &[PathBuf], lowercase: bool, warnings: &mut Vec<String>) -> Result<Self> {
        let lists = paths.iter().map(|path| List::read(path));
        let lists = lists.collect::<Result<Vec<_>>>()?;
        let mut chinese = Self(Dictionary::new());
        let lines = lists.iter().flat_map(List::entries);
        for entry in lines.filter_map(|(_, line)| entry::parse(line).ok()) {
            for word in chinese.spellings(entry.word, lowercase) {
                chinese.0.add(&word, entry.frequency);
            }
        }
        // The entries are checked only after all have been added, since one can outweigh another.
        let mut phrases = Vec::new();
        for list in &lists {
            warnings.extend(list.for_each_entry(|line| {
                let word = match entry::parse(line) {
                    Ok(entry) => entry.word,
                    Err(problem) => return Ok(Some(problem)),
                };
                let spellings = chinese.spellings(word, lowercase);
                let is_whole = chinese.keeps_whole(&spellings[0])?;
                if chinese.0.removed.contains(&spellings[0]) {
                    return Ok(is_whole.then_some(
                        "this cannot be cut into smaller words; to leave it out, use --stop-words",
                    ));
                }
                // jieba knows a word in one case only.
                if !is_whole || (spellings.len() > 1 && !word.chars().all(is_spaced_letter)) {
                    phrases.extend(spellings);
                }
                Ok(None)
            })?);
        }
        chinese.0.set_phrases(&phrases, lowercase)?;
        Ok(chinese)
    }

    /// Returns the word as the dictionary will meet it, and then in any other case that counts as the
    /// same.
    fn spellings(&self, word: &str, lowercase: bool) -> Vec<String> {
        let word = self.0.simplify(&normalize(word)).into_owned();
        let cases = lowercase.then(|| [fold_case(&word), word.to_uppercase()]);
        let mut spellings: Vec<_> = [word]
            .into_iter()
            .chain(cases.into_iter().flatten())
            .collect();
        spellings.dedup();
        spellings
    }

    fn keeps_whole(&self, word: &str) -> Result<bool> {
        let mut is_whole = false;
        self.for_each_word(word, &mut |found| {
            is_whole = found == word;
            Ok(())
        })?;
        Ok(is_whole)
    }
}
