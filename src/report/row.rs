//! A total, as the formats for people show it.

use std::borrow::Cow;

use anyhow::Result;

use crate::record::split_group;

/// Returns the key's word, and its group if the rows `have_groups`.
pub fn parts(key: &[u8], have_groups: bool) -> Result<(&[u8], Option<&[u8]>)> {
    if !have_groups {
        return Ok((key, None));
    }
    split_group(key).map(|(word, group)| (word, Some(group)))
}

/// Bytes that are not UTF-8 are spelled `\xNN`: U+FFFD would make different words look the same.
pub fn as_text(word: &[u8]) -> Cow<'_, str> {
    let spell =
        |chunk: std::str::Utf8Chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    str::from_utf8(word).map_or_else(|_| word.utf8_chunks().map(spell).collect(), Cow::from)
}
