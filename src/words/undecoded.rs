//! Notices text that was not in the expected encoding.

use anyhow::Result;
use bstr::ByteSlice;

use super::Tokenizer;
use crate::input::Block;

/// What a decoder leaves in place of bytes that it cannot read.
const REPLACEMENT: &str = "\u{fffd}";

#[derive(Clone, Copy, Default)]
pub struct Undecoded {
    pub pieces: u64,
    /// The source's number and the line.
    pub first: Option<(usize, u64)>,
}

impl Undecoded {
    /// `labelled` says that the block came out of a decoder.
    pub fn find(
        tokenizer: &Tokenizer,
        source: usize,
        block: &Block,
        labelled: bool,
    ) -> Result<Self> {
        let text = block.text();
        let first = match labelled {
            true => text.find(REPLACEMENT),
            false => (simdutf8::compat::from_utf8(text).err()).map(|error| error.valid_up_to()),
        };
        let mut pieces = 0;
        if first.is_some() {
            let is_bad = |piece: &&[u8]| match labelled {
                true => piece.windows(3).any(|w| w == REPLACEMENT.as_bytes()),
                false => !piece.is_utf8(),
            };
            tokenizer.for_each_run(block, |batch| {
                pieces += batch.pieces().filter(is_bad).count() as u64;
                Ok(())
            })?;
        }
        Ok(Self {
            pieces,
            first: first.map(|offset| (source, block.line_at(offset))),
        })
    }

    pub fn add(&mut self, other: Self) {
        self.pieces += other.pieces;
        self.first = self.first.into_iter().chain(other.first).min();
    }
}
