//! What a word is. A block is first cut into pieces at ASCII separators, which is all that Java
//! does; `Rules` may then turn each piece into any number of words.

mod characters;
#[cfg(feature = "dictionaries")]
mod chinese;
mod damaged;
mod edges;
mod join;
mod look_alikes;
#[cfg(feature = "regex")]
mod lookahead;
#[cfg(feature = "regex")]
mod matches;
mod memo;
mod ngram;
mod normalize;
#[cfg(feature = "regex")]
mod pattern;
mod phrases;
mod quick;
mod rules;
mod scanner;
mod scripts;
mod segmenter;
mod sequence;
#[cfg_attr(not(feature = "regex"), path = "no_skip.rs")]
mod skip;
mod space;
mod spelling;
mod stop;
mod stretch;
mod undecoded;
mod unicode;

use anyhow::Result;
use fearless_simd::Level;

#[cfg(feature = "dictionaries")]
pub use chinese::Chinese;
#[cfg(feature = "regex")]
pub use matches::Matches;
pub use memo::Memo;
pub use ngram::{LONGEST_NGRAM, NgramFinder};
pub use phrases::Phrases;
pub use rules::{Filters, Rules};
pub use scanner::Scanner;
pub use segmenter::Segmenter;
pub use sequence::Chunk;
pub use skip::Skip;
pub use undecoded::note_undecoded;

use crate::MAX_WORD;
use crate::batch::Batch;
use crate::input::{Cut, Ends};

/// The Java programs cut a line in one of these two ways.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pieces {
    /// `StringTokenizer` cuts like this.
    Whitespace,
    /// `line.split(" ")` cuts like this.
    Space,
}

impl Pieces {
    /// The kernel takes exactly five separators, so a shorter list repeats one.
    fn separators(self) -> &'static [u8; 5] {
        match self {
            Self::Whitespace => b" \n\r\t\x0c",
            Self::Space => b" \n\r  ",
        }
    }
}

pub struct Tokenizer {
    pub pieces: Pieces,
    pub skip: Option<Skip>,
    pub joins_lines: bool,
    /// Without rules, the pieces are the words.
    pub rules: Option<Rules>,
    pub unit: Unit,
    pub level: Level,
}

/// What is counted.
pub enum Unit {
    Word,
    /// An n-gram is so many words in a row, which are at least two.
    Ngram(u8),
    /// Only the listed words and phrases count. What the search finds has to pass
    /// [`Phrases::contains`].
    Phrase(Phrases),
}

impl Unit {
    pub fn phrases(&self) -> Option<&Phrases> {
        match self {
            Self::Phrase(phrases) => Some(phrases),
            _ => None,
        }
    }

    /// Returns the most words in one unit.
    pub fn most_words(&self) -> usize {
        match self {
            Self::Word => 1,
            Self::Ngram(n) => (*n).into(),
            Self::Phrase(phrases) => phrases.most_words,
        }
    }
}

impl Tokenizer {
    /// Where a block of plain text may end without changing what is counted.
    pub fn cut(&self) -> Cut<'_> {
        let cut = if self.skip.is_some() {
            Cut::LINES
        } else {
            self.cut_between_words()
        };
        if self.joins_lines {
            Cut {
                ends: Ends::AfterBlankLine,
                ..cut
            }
        } else if self.pieces == Pieces::Space || self.unit.most_words() > 1 {
            // An empty word or an n-gram depends on the rest of its line.
            Cut {
                ends: Cut::LINES.ends,
                ..cut
            }
        } else {
            cut
        }
    }

    fn cut_between_words(&self) -> Cut<'_> {
        let separators = self.pieces.separators();
        Cut {
            ends: Ends::AfterAnyOf(separators),
            pauses: separators,
            inside: self.segmenter().map(|segmenter| segmenter as _),
            unit: "word",
            longest: MAX_WORD,
        }
    }

    fn segmenter(&self) -> Option<&Segmenter> {
        self.rules.as_ref()?.segmenter()
    }

    /// Visits the units that end in the new part of a chunk of a sequence.
    pub fn for_each_unit_in(
        &self,
        chunk: Chunk,
        visit: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        match &self.unit {
            Unit::Word => self.for_each_nonempty_piece(chunk.padded, visit),
            Unit::Phrase(phrases) => {
                let mut search = phrases::PhraseFinder::new(phrases, chunk);
                self.for_each_nonempty_piece(chunk.padded, |words| search.add(words.spans, visit))
            }
            // The words that a chunk repeats are too few for an n-gram of their own.
            &Unit::Ngram(n) => NgramFinder {
                n,
                level: self.level,
            }
            .for_each_batch(chunk.padded, visit),
        }
    }

    fn for_each_nonempty_piece(
        &self,
        padded: &[u8],
        visit: impl FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        edges::for_each_batch(self.level, padded, *self.pieces.separators(), visit)
    }
}
