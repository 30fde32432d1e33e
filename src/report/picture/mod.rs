//! Pictures of the top words, in SVG. Layout is done in integers, so that every platform gives
//! the same bytes.

mod bars;
mod cloud;
mod extent;
mod geometry;
mod packing;
mod svg;

use std::io::Write;

use anyhow::{Context, Result, ensure};
use unicode_width::UnicodeWidthStr;

use super::label::label;
use super::row::parts;
use crate::record::{Sink, WRITE_FAILED};

/// More could not be read, and the time to pack a cloud grows with the cube of the number.
const MOST_WORDS: usize = 1000;

#[derive(Clone, Copy)]
pub enum Drawing {
    Bars,
    Cloud,
}

impl Drawing {
    /// One word past the limit is enough to refuse, so a large vocabulary is never ranked whole.
    pub fn words_to_rank(self, asked: Option<usize>) -> usize {
        let usual = match self {
            Self::Bars => 20,
            Self::Cloud => 100,
        };
        asked.unwrap_or(usual).min(MOST_WORDS + 1)
    }
}

struct Word {
    label: String,
    count: u64,
}

/// Takes words in order of rank.
pub struct Picture<W> {
    out: W,
    drawing: Drawing,
    has_groups: bool,
    /// The picture is of this one group.
    group: Option<Vec<u8>>,
    words: Vec<Word>,
}

impl<W> Picture<W> {
    pub fn new(out: W, drawing: Drawing, has_groups: bool) -> Self {
        Self {
            out,
            has_groups,
            group: None,
            drawing,
            words: Vec::new(),
        }
    }
}

impl<W: Write + Send> Sink for Picture<W> {
    fn add(&mut self, key: &[u8], count: u64) -> Result<()> {
        let (word, group) = parts(key, self.has_groups)?;
        ensure!(
            group.is_none_or(|group| self.group.get_or_insert_with(|| group.into()) == group),
            "a picture shows one group at most; count one of them, or use --format chart"
        );
        ensure!(
            self.words.len() < MOST_WORDS,
            "a picture holds at most {MOST_WORDS} words; ask for fewer with --top or --min-count"
        );
        let label = visible_label(word);
        self.words.push(Word { label, count });
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let highest = self.words.iter().map(|word| word.count).fold(1, u64::max);
        let svg = match self.drawing {
            Drawing::Bars => bars::draw(&self.words, highest),
            Drawing::Cloud => cloud::draw(&self.words, highest),
        };
        let written = self.out.write_all(svg.as_bytes());
        written
            .and_then(|()| self.out.flush())
            .context(WRITE_FAILED)
    }
}

/// A word with nothing to see is spelled out in quotes, since a gap would not be noticed.
fn visible_label(word: &[u8]) -> String {
    let text = label(word);
    match text.trim().width() {
        0 => label(format!("\"{}\"", text.escape_default()).as_bytes()),
        _ => text,
    }
}
