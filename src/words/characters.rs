//! Letters, digits and Han characters, one at a time.

use anyhow::Result;
use unicode_segmentation::UnicodeSegmentation;

use super::scripts::JOINERS;

/// A letter keeps its marks, but not a joiner, which belongs to the spelling of a word.
pub fn for_each_word(text: &str, emit: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
    if text.is_ascii() {
        return text
            .matches(|c: char| c.is_ascii_alphanumeric())
            .try_for_each(emit);
    }
    text.graphemes(true)
        .filter(|grapheme| grapheme.contains(char::is_alphanumeric))
        .try_for_each(|grapheme| emit(grapheme.trim_end_matches(JOINERS)))
}
