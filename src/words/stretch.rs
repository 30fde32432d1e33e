//! Cuts a long stretch without spaces between two of its words, so that memory stays bounded.

use bstr::ByteSlice;

use super::Segmenter;
use super::scripts::is_spaced_letter;
use crate::input::Breaker;

/// How much a segmenter gets at a time. jieba takes some twenty times that in memory.
pub const WINDOW: usize = 128 << 10;

/// So many bytes around a place are taken to decide the words there. A dictionary that starts inside a
/// word can stay out of step for dozens of words.
const BEFORE: usize = 2048;
const AFTER: usize = 256;

/// Bounds the work on one huge word such as `a.a.a…`, which has no place to cut.
const MOST_TRIALS: usize = 64;

impl Breaker for Segmenter {
    fn last_break(&self, stretch: &[u8]) -> Option<usize> {
        last_break(self, stretch)
    }
}

/// Yields the piece in parts that have the same words as the whole.
pub fn windows<'a>(segmenter: &Segmenter, mut rest: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    std::iter::from_fn(move || {
        let mut stretches = rest.chunks_exact(WINDOW).enumerate();
        let end = stretches.find_map(|(n, part)| Some(n * WINDOW + last_break(segmenter, part)?));
        let window;
        (window, rest) = rest.split_at(end.unwrap_or(rest.len()));
        (!window.is_empty()).then_some(window)
    })
}

/// Returns a place near the end where a cut changes no word. Trying it out serves every rule alike.
fn last_break(segmenter: &Segmenter, stretch: &[u8]) -> Option<usize> {
    if !segmenter.is_local() {
        return None;
    }
    let is_in_word = |at: usize| {
        let neighbours = [
            stretch[..at].chars().next_back(),
            stretch[at..].chars().next(),
        ];
        !matches!(segmenter, Segmenter::Characters)
            && neighbours.into_iter().flatten().all(is_spaced_letter)
    };
    let starts_character = |at: &usize| !matches!(stretch[*at], 0x80..0xc0);
    let changes_no_word = |at: usize| {
        let start = (at - BEFORE..at).find(starts_character)?;
        let end = (at..at + AFTER).rfind(starts_character)?;
        let apart = words(segmenter, &[&stretch[start..at], &stretch[at..end]])?;
        (apart == words(segmenter, &[&stretch[start..end]])?).then_some(at)
    };
    (BEFORE..stretch.len().saturating_sub(AFTER))
        .rev()
        .filter(|at| starts_character(at) && !is_in_word(*at))
        .take(MOST_TRIALS)
        .find_map(changes_no_word)
}

/// Returns the words of the windows, with a space after each.
fn words(segmenter: &Segmenter, windows: &[&[u8]]) -> Option<Vec<u8>> {
    let mut words = Vec::new();
    for window in windows {
        let cut = segmenter.cut_window(window, &mut |word| {
            words.extend(word.bytes().iter().chain(b" "));
            Ok(())
        });
        cut.ok()?;
    }
    Some(words)
}
