//! The rules that find several words in a piece.

use anyhow::Result;

use super::damaged::{self, Fragment};
use super::normalize::normalize;
use super::{characters, stretch, unicode};

pub enum Segmenter {
    Unicode,
    Characters,
    #[cfg(feature = "regex")]
    Matches(Box<super::Matches>),
    #[cfg(feature = "dictionaries")]
    Chinese(Box<super::Chinese>),
}

impl Segmenter {
    /// Whether the piece has the words of Unicode's rule, provided that it holds no Han character.
    #[inline]
    #[cfg_attr(not(feature = "dictionaries"), expect(unused_variables))]
    pub fn follows_unicode(&self, piece: &[u8]) -> bool {
        match self {
            Self::Unicode => true,
            #[cfg(feature = "dictionaries")]
            Self::Chinese(chinese) => !chinese.may_know_name_in(piece),
            _ => false,
        }
    }

    /// Whether a place to cut a long stretch can be found by looking at what lies near it. A
    /// pattern's matches can depend on text at any distance.
    pub fn is_local(&self) -> bool {
        #[cfg(feature = "regex")]
        return !matches!(self, Self::Matches(_));
        #[cfg(not(feature = "regex"))]
        true
    }

    pub fn for_each_word(
        &self,
        piece: &[u8],
        emit: &mut dyn FnMut(Fragment) -> Result<()>,
    ) -> Result<()> {
        if let Ok(text) = simdutf8::basic::from_utf8(piece)
            && text.len() < stretch::WINDOW
        {
            return self.cut_text(text, emit);
        }
        stretch::windows(self, piece).try_for_each(|window| self.cut_window(window, emit))
    }

    /// Takes memory in proportion to the window.
    pub(super) fn cut_window(
        &self,
        window: &[u8],
        emit: &mut dyn FnMut(Fragment) -> Result<()>,
    ) -> Result<()> {
        damaged::fragments(window).try_for_each(|fragment| match (fragment, self) {
            (Fragment::Text(text), _) => self.cut_text(text, emit),
            (Fragment::Raw(word), Self::Characters) => word.utf8_chunks().try_for_each(|chunk| {
                self.cut_text(chunk.valid(), emit)?;
                match chunk.invalid() {
                    [] => Ok(()),
                    bytes => emit(Fragment::Raw(bytes)),
                }
            }),
            #[cfg(feature = "regex")]
            (Fragment::Raw(word), Self::Matches(matches)) if !matches.might_match(word)? => Ok(()),
            (Fragment::Raw(_), _) => emit(fragment),
        })
    }

    fn cut_text(&self, text: &str, emit: &mut dyn FnMut(Fragment) -> Result<()>) -> Result<()> {
        let text = &if text.is_ascii() {
            text.into()
        } else {
            normalize(text)
        };
        // Normalising can make a space, which a mark after it would otherwise join.
        let emit = &mut |word: &str| emit(Fragment::Text(word.trim_start_matches(' ')));
        match self {
            Self::Unicode => unicode::for_each_word(text, emit),
            #[cfg(feature = "regex")]
            Self::Matches(matches) => matches.for_each_word(text, emit),
            Self::Characters => characters::for_each_word(text, emit),
            #[cfg(feature = "dictionaries")]
            Self::Chinese(chinese) => chinese.for_each_word(text, emit),
        }
    }
}
