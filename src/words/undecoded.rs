//! Notices text that was not in the expected encoding.

use anyhow::Result;
use bstr::ByteSlice;

use super::Tokenizer;
use crate::input::{Block, Example, Item, Tally};

/// A decoder leaves this in the place of bytes that it cannot read.
const REPLACEMENT: &str = "\u{fffd}";

/// Counts the block's pieces that hold such text.
pub fn note_undecoded(tokenizer: &Tokenizer, block: &Block, tally: &mut Tally) -> Result<()> {
    let (text, encoding) = (block.text(), block.origin.encoding);
    let has_replacements = encoding.is_some() || block.had_surrogates;
    let replaced = has_replacements.then(|| text.find(REPLACEMENT)).flatten();
    let invalid = encoding
        .is_none()
        .then(|| simdutf8::compat::from_utf8(text).err())
        .flatten();
    let Some(first) = replaced
        .into_iter()
        .chain(invalid.map(|error| error.valid_up_to()))
        .min()
    else {
        return Ok(());
    };
    let is_bad =
        |piece: &&[u8]| !piece.is_utf8() || (has_replacements && piece.contains_str(REPLACEMENT));
    tokenizer.for_each_nonempty_piece(block.padded(), |batch| {
        tally.count(
            Item::Undecoded,
            batch.pieces().filter(is_bad).count() as u64,
        );
        Ok(())
    })?;
    let detail = match encoding {
        Some(encoding) => format!(
            "not valid {}; counted with U+FFFD for the bad bytes",
            encoding.name()
        )
        .into(),
        None if block.had_surrogates => {
            "not valid UTF-8; counted with U+FFFD for a lone surrogate, or as raw bytes".into()
        }
        None => "not valid UTF-8; counted as raw bytes".into(),
    };
    tally.offer(
        Item::Undecoded,
        Example {
            location: block.location(first),
            detail,
        },
    );
    Ok(())
}
