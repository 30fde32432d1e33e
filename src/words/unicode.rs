//! Unicode word boundaries (UAX #29).

use anyhow::Result;
use unicode_segmentation::UnicodeSegmentation;

/// Calls `emit` with each segment that holds a letter or a digit.
pub fn for_each_word(text: &str, emit: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
    // Most pieces are one plain word, perhaps with a comma or a full stop.
    let core = text.strip_suffix([',', '.']).unwrap_or(text);
    if !core.is_empty() && core.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return emit(core);
    }
    text.unicode_words().try_for_each(emit)
}

/// Marks that are part of no word when a letter follows, by Unicode's rule or by jieba's.
const BREAKS: &str = "。，、；！？,;!?()[]{}<>";

/// The last place in a long stretch without spaces where it can be cut between words.
pub fn last_break(stretch: &[u8]) -> Option<usize> {
    let text = stretch.utf8_chunks().next()?.valid();
    // The stretch may stop inside a character, but text that is not UTF-8 is never segmented.
    if stretch.len() - text.len() > 3 {
        return None;
    }
    text.rmatch_indices(|c| BREAKS.contains(c))
        .map(|(at, mark)| at + mark.len())
        .find(|&after| text[after..].starts_with(char::is_alphabetic))
}
