//! Confines the harm of bytes that are not UTF-8 to the words that they touch.

use unicode_segmentation::UnicodeSegmentation;

use super::scripts::is_spaced_letter;
use super::unicode::COLONS;

#[derive(Clone, Copy)]
pub enum Fragment<'a> {
    Text(&'a str),
    /// This is one word with bad bytes, which no rule may change.
    Raw(&'a [u8]),
}

impl<'a> Fragment<'a> {
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Raw(bytes) => bytes,
        }
    }
}

/// Divides a piece into text and spoiled words. A bad byte stands for a letter, so it joins the
/// letters beside it, except those of a script without spaces, whose words can end anywhere.
pub fn fragments(mut rest: &[u8]) -> impl Iterator<Item = Fragment<'_>> {
    std::iter::from_fn(move || {
        let chunk = rest.utf8_chunks().next()?;
        let mut text = chunk.valid();
        if !chunk.invalid().is_empty() {
            text = &text[..text.len() - joining_len(segments(text).next_back())];
        }
        let fragment = match text {
            "" => Fragment::Raw(&rest[..spoiled_len(rest)]),
            _ => Fragment::Text(text),
        };
        rest = &rest[fragment.bytes().len()..];
        Some(fragment)
    })
}

fn spoiled_len(bytes: &[u8]) -> usize {
    let mut len = 0;
    for chunk in bytes.utf8_chunks() {
        let text = chunk.valid();
        let joining = joining_len(segments(text).next());
        if len > 0 && joining < text.len() {
            return len + joining;
        }
        len += text.len() + chunk.invalid().len();
    }
    len
}

/// Yields the words of the text, and all that lies between them.
fn segments(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_inclusive(COLONS)
        .flat_map(str::split_word_bounds)
}

fn joining_len(neighbour: Option<&str>) -> usize {
    let word = neighbour.filter(|word| word.contains(is_spaced_letter));
    word.map_or(0, str::len)
}
