//! Finds Unicode's words in the ordinary pieces, with one look-up a character.
//!
//! The full rule normalises, segments and lower-cases in three passes, each with large tables. Most
//! characters need none of that: they are spelled the same in any context, and play one of a few
//! roles in a word. A character's role and spelling are learned when it is first met, by giving the
//! full rule some probes. So the rule is defined in one place only, and a piece with any character
//! that fits no role is left to it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bstr::ByteSlice;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, is_nfc_quick};

use super::normalize::{fold_case, normalize};
use super::unicode;

/// A piece's words take at most twice its bytes, and a character is copied four bytes at a time.
const LONGEST_PIECE: usize = 120;
pub type Buffer = [u8; 256];

/// A role is a set of these flags. A mark with neither of the first two ends a word.
const LETTER: u8 = 1;
const DIGIT: u8 = 2;
/// The character is part of a word only between two letters or two digits, as its other flags say.
const MARK: u8 = 4;
const UNDERSCORE: u8 = 8;
const NO_ROLE: u8 = 16;

/// In the probes, and in the words that each role makes of them, `?` stands for the character.
const PROBES: &str = "? a?a 1?1 a?1 a.? 1.? ?' a?";
const ROLES: [(u8, &str); 7] = [
    (LETTER, "? a?a 1?1 a?1 a.? 1 ? ? a?"),
    (DIGIT, "? a?a 1?1 a?1 a ? 1.? ? a?"),
    (MARK, "a a 1 1 a 1 a 1 a"),
    (MARK | LETTER, "a?a 1 1 a 1 a 1 a"),
    (MARK | DIGIT, "a a 1?1 a 1 a 1 a"),
    (MARK | LETTER | DIGIT, "a?a 1?1 a 1 a 1 a"),
    (UNDERSCORE, "a?a 1?1 a?1 a 1 a"),
];

/// An entry is a character's spelling in three bytes, and then its role above the two bits of the
/// spelling's length.
type Entry = [u8; 4];
const UNKNOWN: u32 = 0;

pub struct Quick {
    /// There is an entry for each character below U+FFFD, which is how bad bytes are decoded.
    entries: Box<[AtomicU32]>,
    lowercase: bool,
}

impl Quick {
    pub fn new(lowercase: bool) -> Self {
        let entries = (0..char::REPLACEMENT_CHARACTER as u32).map(|_| AtomicU32::new(UNKNOWN));
        Self {
            entries: entries.collect(),
            lowercase,
        }
    }

    /// Returns the piece's words with a space after each, or `None` if it needs the full rule.
    #[inline]
    pub fn words<'a>(&self, piece: &[u8], out: &'a mut Buffer) -> Option<&'a [u8]> {
        if piece.len() > LONGEST_PIECE {
            return None;
        }
        // The last word ends at `word_end`, unless a character follows whose role is in `joins`.
        // The marks after it are copied in case one does.
        let (mut len, mut word_end, mut joins, mut previous) = (0, 0, 0, 0);
        for c in piece.chars() {
            let entry = self.entry(c)?;
            let (role, width) = (entry[3] >> 2, usize::from(entry[3] & 3));
            if role <= DIGIT {
                if joins & role == 0 {
                    out[word_end] = b' ';
                    len = word_end + usize::from(word_end > 0);
                }
                (word_end, joins, previous) = (len + width, LETTER | DIGIT, role);
            } else if role == NO_ROLE {
                return None;
            } else if role == UNDERSCORE && joins == LETTER | DIGIT {
                previous = 0;
            } else {
                (joins, previous) = (role & previous, 0);
            }
            out[len..len + 4].copy_from_slice(&entry);
            len += width;
        }
        out[word_end] = b' ';
        Some(&out[..word_end + usize::from(word_end > 0)])
    }

    #[inline(always)]
    fn entry(&self, c: char) -> Option<Entry> {
        let cell = self.entries.get(c as usize)?;
        let mut entry = cell.load(Relaxed);
        if entry == UNKNOWN {
            // Threads that race here all store the same value.
            entry = u32::from_ne_bytes(self.learn(c).unwrap_or([0, 0, 0, NO_ROLE << 2]));
            cell.store(entry, Relaxed);
        }
        Some(entry.to_ne_bytes())
    }

    #[cold]
    fn learn(&self, c: char) -> Option<Entry> {
        let spell = |word: &str| {
            if self.lowercase {
                fold_case(word)
            } else {
                word.into()
            }
        };
        let written = c.to_string();
        let spelled = spell(&normalize(&written));
        let may_compose = |c: char| {
            canonical_combining_class(c) != 0
                || is_nfc_quick([c].into_iter()) == IsNormalized::Maybe
        };
        let fits = (1..=3.min(2 * written.len() - 1)).contains(&spelled.len());
        if !fits || written.contains(may_compose) || spelled.contains(may_compose) {
            return None;
        }
        let mut words = Vec::new();
        for probe in PROBES.split(' ') {
            let emit = &mut |word: &str| {
                words.push(spell(word));
                Ok(())
            };
            unicode::for_each_word(&normalize(&probe.replace('?', &written)), emit).ok()?;
        }
        let words = words.join(" ");
        let (role, _) = ROLES
            .iter()
            .find(|(_, expected)| expected.replace('?', &spelled) == words)?;
        let mut entry = [0, 0, 0, role << 2 | spelled.len() as u8];
        entry[..spelled.len()].copy_from_slice(spelled.as_bytes());
        Some(entry)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::words::Segmenter;

    /// Returns whether the quick way took the piece.
    fn check(quick: &Quick, piece: &str) -> bool {
        let mut buffer = [0; _];
        let Some(words) = quick.words(piece.as_bytes(), &mut buffer) else {
            return false;
        };
        let mut expected = String::new();
        let cut = Segmenter::Unicode.for_each_word(piece.as_bytes(), &mut |word| {
            let word = word.bytes().to_str()?;
            expected += &if quick.lowercase {
                fold_case(word)
            } else {
                word.into()
            };
            expected.push(' ');
            Ok(())
        });
        cut.unwrap();
        assert_eq!(words.as_bstr(), expected, "{piece:?}");
        true
    }

    #[test]
    fn every_character_counts_as_by_the_full_rule() {
        let quick = Quick::new(true);
        let taken = ('!'..='\u{ffff}').filter(|c| {
            [
                "?", "??", "É?.?'?", "?_?,1?1", "ᄀ?ᄀ", "가?", "(?\"?)", "?٣?",
            ]
            .iter()
            .all(|piece| check(&quick, &piece.replace('?', &c.to_string())))
        });
        let taken: String = taken.collect();
        assert!("aZ9_.,-’«éЖω가İＡﬁ".chars().all(|c| taken.contains(c)));
    }

    proptest! {
        #![proptest_config(crate::properties::config(40))]

        #[test]
        fn any_mix_of_roles_counts_as_by_the_full_rule(
            pieces in proptest::collection::vec("[aÉȺ1٣_.,'’·:;!-]{0,12}|[Ⱥ!]{60}|(a!){60}", 500), lowercase: bool,
        ) {
            let quick = Quick::new(lowercase);
            prop_assert!(pieces.iter().all(|piece| check(&quick, piece)));
        }
    }
}
