//! What a word is. A block is first cut into pieces at ASCII separators, which is all that Java
//! does; `Rules` may then turn each piece into any number of words.

mod characters;
#[cfg(feature = "dictionaries")]
mod chinese;
mod damaged;
mod edges;
#[cfg(feature = "regex")]
mod lookahead;
mod ngram;
mod normalize;
#[cfg(feature = "regex")]
mod pattern;
mod rules;
mod scripts;
mod segmenter;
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
pub use ngram::LONGEST_NGRAM;
pub use rules::{Filters, Rules};
pub use segmenter::Segmenter;
pub use skip::Skip;
pub use undecoded::note_undecoded;

use crate::MAX_WORD;
use crate::batch::Batch;
use crate::input::{Block, Cut};

/// The two ways in which the Java programs cut a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pieces {
    /// `StringTokenizer`
    Whitespace,
    /// `line.split(" ")`
    Space,
}

impl Pieces {
    /// Five each, as the kernel takes them.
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
    /// `None` when the pieces are the words.
    pub rules: Option<Rules>,
    /// How many words in a row are counted as one.
    pub ngram: usize,
    pub level: Level,
}

/// What a thread keeps from one block to the next.
#[derive(Default)]
pub struct Scratch {
    kept: Block,
    refined: Block,
    line: space::Line,
    ngrams: ngram::Ngrams,
}

impl Tokenizer {
    pub fn cut(&self) -> Cut<'_> {
        if self.skip.is_some() {
            return Cut::LINES;
        }
        let segmenter = self.rules.as_ref().and_then(Rules::segmenter);
        let separators = self.pieces.separators();
        Cut {
            // An empty word or an n-gram depends on the rest of its line.
            ends: if self.pieces == Pieces::Space || self.ngram > 1 {
                Cut::LINES.ends
            } else {
                separators
            },
            pauses: separators,
            unit: "word",
            longest: MAX_WORD,
            inside: segmenter.map(|segmenter| segmenter as _),
        }
    }

    /// The rules that the batches have yet to go through. N-grams are made of finished words.
    pub fn later_rules(&self) -> Option<&Rules> {
        self.rules.as_ref().filter(|_| self.ngram == 1)
    }

    /// Calls `visit` with the block's pieces or n-grams, in order.
    pub fn for_each_batch(
        &self,
        block: &Block,
        scratch: &mut Scratch,
        mut visit: impl FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let mut block = block;
        if let Some(skip) = &self.skip {
            scratch
                .kept
                .rewrite(|kept| skip.apply(block, self.pieces, kept))?;
            block = &scratch.kept;
        }
        match self.pieces {
            Pieces::Whitespace if self.ngram > 1 => {
                let is_unfinished = block.is_unfinished;
                if let Some(rules) = &self.rules {
                    scratch.refined.rewrite(|out| {
                        let mut refiner = ngram::Refiner {
                            rules,
                            out,
                            piece_end: 0,
                        };
                        self.for_each_run(block, |pieces| refiner.add(pieces))
                    })?;
                    block = &scratch.refined;
                }
                self.for_each_run(block, |words| visit(scratch.ngrams.add(self.ngram, words)?))?;
                scratch.ngrams.end_block(block.text(), is_unfinished);
                Ok(())
            }
            Pieces::Whitespace => self.for_each_run(block, visit),
            Pieces::Space => {
                let mut gaps = space::Gaps::new(block, scratch.line, visit);
                self.for_each_run(block, |runs| gaps.fill(runs))?;
                scratch.line = gaps.finish()?;
                Ok(())
            }
        }
    }

    fn for_each_run(&self, block: &Block, visit: impl FnMut(Batch) -> Result<()>) -> Result<()> {
        edges::for_each_batch(self.level, block.padded(), *self.pieces.separators(), visit)
    }
}
