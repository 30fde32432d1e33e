//! One thread's way from text to what is counted: words, n-grams or phrases.

use anyhow::Result;

use super::join::Joiner;
use super::sequence::{Chunk, Sequence};
use super::{Pieces, Tokenizer, Unit, space};
use crate::batch::{Batch, BatchBuilder, PADDING};
use crate::input::Passage;

/// Holds what a thread keeps from one passage to the next.
pub struct Scanner<'a> {
    tokenizer: &'a Tokenizer,
    prepared: Prepared,
    line: space::Line,
    sequence: Sequence,
    words: BatchBuilder,
}

impl<'a> Scanner<'a> {
    pub fn new(tokenizer: &'a Tokenizer) -> Self {
        Self {
            tokenizer,
            prepared: Prepared::default(),
            line: space::Line::default(),
            sequence: Sequence::default(),
            words: BatchBuilder::default(),
        }
    }

    /// Visits the passage's pieces, which have not been through the rules.
    pub fn for_each_piece(
        &mut self,
        passage: Passage,
        visit: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let tokenizer = self.tokenizer;
        let padded = self.prepared.text_of(passage, tokenizer)?;
        if tokenizer.pieces == Pieces::Whitespace {
            return tokenizer.for_each_nonempty_piece(padded, visit);
        }
        let mut gaps = space::Gaps::new(padded, self.line, visit);
        tokenizer.for_each_nonempty_piece(padded, |pieces| gaps.fill(pieces))?;
        self.line = gaps.finish(passage.is_unfinished)?;
        Ok(())
    }

    /// Visits the passage's words, n-grams or phrases, in order.
    pub fn for_each_unit(
        &mut self,
        passage: Passage,
        visit: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let tokenizer = self.tokenizer;
        match (&tokenizer.rules, tokenizer.pieces, &tokenizer.unit) {
            (None, _, Unit::Word) => self.for_each_piece(passage, visit),
            // These words can be empty or hold TABs, so they do not fit into a sequence.
            (Some(rules), Pieces::Space, _) => {
                let (mut words, mut scratch) = (std::mem::take(&mut self.words), String::new());
                self.for_each_piece(passage, &mut |pieces| {
                    pieces.pieces().try_for_each(|piece| {
                        rules.for_each_word(piece, &mut scratch, |word| {
                            word.map_or(Ok(()), |word| words.push(word, b"", visit))
                        })
                    })
                })?;
                words.flush(visit)?;
                self.words = words;
                Ok(())
            }
            _ => self.for_each_chunk(passage, &mut |chunk| {
                tokenizer.for_each_unit_in(chunk, visit)
            }),
        }
    }

    /// Visits the passage as a sequence of finished words.
    pub fn for_each_chunk(
        &mut self,
        passage: Passage,
        visit: &mut dyn FnMut(Chunk) -> Result<()>,
    ) -> Result<()> {
        let (tokenizer, sequence) = (self.tokenizer, &mut self.sequence);
        let padded = self.prepared.text_of(passage, tokenizer)?;
        let overlap = tokenizer.unit.most_words() - 1;
        tokenizer.for_each_nonempty_piece(padded, |pieces| {
            sequence.add(pieces, tokenizer.rules.as_ref())?;
            if sequence.is_full() {
                sequence.flush(overlap, &mut *visit)
            } else {
                Ok(())
            }
        })?;
        sequence.end_text(&padded[..padded.len() - PADDING], passage.is_unfinished);
        sequence.flush(overlap, visit)
    }
}

/// Holds the buffers of the stages that rewrite the text before its pieces are looked for.
#[derive(Default)]
struct Prepared {
    after_skip: Vec<u8>,
    joiner: Joiner,
}

impl Prepared {
    /// Returns the rewritten text and its padding.
    fn text_of<'a>(&'a mut self, passage: Passage<'a>, tokenizer: &Tokenizer) -> Result<&'a [u8]> {
        let mut padded = passage.padded();
        if let Some(skip) = &tokenizer.skip {
            self.after_skip.clear();
            skip.apply(passage, tokenizer.pieces, &mut self.after_skip)?;
            self.after_skip.extend([0; PADDING]);
            padded = &self.after_skip;
        }
        if !tokenizer.joins_lines {
            return Ok(padded);
        }
        let (text, segments) = (
            &padded[..padded.len() - PADDING],
            tokenizer.segmenter().is_some(),
        );
        self.joiner.join(
            text,
            passage.is_unfinished,
            tokenizer.cut_between_words(),
            segments,
        )
    }
}
