//! Chinese words by jieba's dictionary; any other script by Unicode's rule.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::thread;

use anyhow::{Result, ensure};
use jieba_rs::{Jieba, Token};

use super::unicode;
use crate::input::list;

pub struct Chinese {
    jieba: LazyLock<Jieba>,
    /// The punctuation in dictionary words such as `C++` and `AT&T`.
    name_marks: String,
}

impl Chinese {
    pub fn load(dictionaries: &[PathBuf], lowercase: bool) -> Result<Self> {
        // jieba builds its dictionary once per process, which can go on while pieces are counted.
        // Without a thread to spare, it happens at the first use.
        let _ = thread::Builder::new().spawn(Jieba::new);
        let mut jieba: LazyLock<Jieba> = LazyLock::new(Jieba::new);
        let mut name_marks = String::from("+#&");
        list::for_each_entry(dictionaries, |entry| {
            if let Some((word, frequency)) = parse_entry(entry)? {
                add_word(&mut jieba, word, frequency);
                for mark in word.chars().filter(|c| c.is_ascii_punctuation()) {
                    name_marks.extend((!name_marks.contains(mark)).then_some(mark));
                }
                if lowercase && word.contains(char::is_uppercase) {
                    add_word(&mut jieba, &word.to_lowercase(), frequency);
                }
            }
            Ok(())
        })?;
        Ok(Self { jieba, name_marks })
    }

    pub fn for_each_word(
        &self,
        text: &str,
        emit: &mut impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        if !text
            .contains(|c| is_han(c) || (c.is_ascii_punctuation() && self.name_marks.contains(c)))
        {
            return unicode::for_each_word(text, emit);
        }
        let tokens = self.jieba.cut(text, true);
        // The end of what has been emitted. jieba breaks up words such as `café` and `isn't`, so
        // the tokens between two of its real words are joined again and cut by Unicode's rule.
        let mut done = 0;
        for token in &tokens {
            let has_han = token.word.contains(is_han);
            if !has_han && !self.is_listed_name(token.word) {
                continue;
            }
            if !tears_a_word(text, token) {
                unicode::for_each_word(&text[done..token.byte_start], emit)?;
                emit(token.word)?;
                done = token.byte_end;
            } else if has_han {
                // `B超` is a word, but not in `USB超级`: go on with each script by itself.
                return script_runs(&text[done..]).try_for_each(|run| self.cut_run(run, emit));
            }
        }
        unicode::for_each_word(&text[done..], emit)
    }

    fn cut_run(&self, run: &str, emit: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
        if run.starts_with(is_han) {
            let mut tokens = self.jieba.cut(run, true).into_iter();
            tokens.try_for_each(|token| emit(token.word))
        } else {
            unicode::for_each_word(run, emit)
        }
    }

    /// A dictionary word that Unicode's rule would cut, such as `C++`.
    fn is_listed_name(&self, token: &str) -> bool {
        token.contains(char::is_alphanumeric)
            && !token.chars().all(char::is_alphanumeric)
            && self.jieba.has_word(token)
    }
}

/// `word [frequency] [tag]`. jieba also accepts phrases, which never match: those give `None`.
fn parse_entry(entry: &str) -> Result<Option<(&str, Option<u32>)>> {
    let mut fields: Vec<&str> = entry.split_whitespace().collect();
    let word = fields.remove(0);
    fields.pop_if(|tag| tag.bytes().all(|byte| byte.is_ascii_alphabetic()));
    let frequency = fields.last().and_then(|field| field.parse().ok());
    if frequency.is_some() {
        fields.pop();
    }
    ensure!(
        fields.iter().all(|f| f.starts_with(char::is_alphabetic)),
        "expected a word, then perhaps a whole number and a tag"
    );
    Ok(fields.is_empty().then_some((word, frequency)))
}

/// A low frequency would leave the word split, so it is raised. Zero takes a word out.
fn add_word(jieba: &mut Jieba, word: &str, frequency: Option<u32>) {
    let frequency = match frequency {
        Some(0) => 0,
        _ => jieba
            .suggest_freq(word)
            .max(frequency.unwrap_or(0) as usize),
    };
    jieba.add_word(word, Some(frequency), None);
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether the token starts or ends between two letters or digits of another script.
fn tears_a_word(text: &str, token: &Token) -> bool {
    let is_other_script = |c: char| !is_han(c) && c.is_alphanumeric();
    (token.word.starts_with(is_other_script) && text[..token.byte_start].ends_with(is_other_script))
        || (token.word.ends_with(is_other_script)
            && text[token.byte_end..].starts_with(is_other_script))
}

fn script_runs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let han = is_han(text.chars().next()?);
        let run;
        (run, text) = text.split_at(text.find(|c| is_han(c) != han).unwrap_or(text.len()));
        Some(run)
    })
}
