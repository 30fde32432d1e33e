//! jieba's dictionary, with the user's words put in or taken out.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::thread;

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::Result;
use foldhash::HashSet;
use jieba_rs::Jieba;

use super::simplified;

pub struct Dictionary {
    pub jieba: LazyLock<Jieba>,
    /// This punctuation occurs in dictionary words, such as `C++` and `AT&T`.
    pub name_marks: String,
    /// These words were taken out, but jieba would still guess them from their characters.
    pub removed: HashSet<String>,
    /// jieba cannot find these words, such as `哈利·波特`, since it cuts at `·` before it looks.
    pub phrases: Option<AhoCorasick>,
}

impl Dictionary {
    pub fn new() -> Self {
        // jieba builds its dictionary once per process, which can go on while pieces are counted.
        // Without a thread to spare, it happens at the first use.
        let _ = thread::Builder::new().spawn(Jieba::new);
        Self {
            jieba: LazyLock::new(Jieba::new),
            name_marks: "+#&".into(),
            removed: HashSet::default(),
            phrases: None,
        }
    }

    pub fn simplify<'a>(&self, text: &'a str) -> Cow<'a, str> {
        simplified::simplify(text, |pair| self.jieba.has_word(pair))
    }

    /// A low frequency would leave the word split, so it is raised. Zero takes a word out.
    pub fn add(&mut self, word: &str, frequency: Option<u32>) {
        let mut frequency = frequency.unwrap_or(1) as usize;
        if frequency == 0 {
            self.removed.insert(word.into());
        } else {
            self.removed.remove(word);
            frequency = frequency.max(self.jieba.suggest_freq(word));
        }
        let jieba: &mut Jieba = &mut self.jieba;
        jieba.add_word(word, Some(frequency), None);
        for mark in word.chars().filter(char::is_ascii_punctuation) {
            if !self.name_marks.contains(mark) {
                self.name_marks.push(mark);
            }
        }
    }

    pub fn set_phrases(&mut self, phrases: &[String], ignore_case: bool) -> Result<()> {
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(MatchKind::LeftmostLongest)
            .ascii_case_insensitive(ignore_case);
        self.phrases = (!phrases.is_empty())
            .then(|| builder.build(phrases))
            .transpose()?;
        Ok(())
    }
}
