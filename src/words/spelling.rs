//! The words of a piece as they are counted. Text and word lists both go through this.

use anyhow::Result;

use super::Segmenter;
use super::damaged::Fragment;
use super::normalize::{fold_case, to_lowercase};
use super::quick::{Buffer, Quick};

pub struct Spelling {
    pub segmenter: Option<Segmenter>,
    lowercase: bool,
    quick: Option<Quick>,
}

impl Spelling {
    pub fn new(segmenter: Option<Segmenter>, lowercase: bool) -> Self {
        let has_quick_way = segmenter
            .as_ref()
            .is_some_and(|rule| rule.follows_unicode(b""));
        Self {
            segmenter,
            lowercase,
            quick: has_quick_way.then(|| Quick::new(lowercase)),
        }
    }

    /// Returns the words of an ordinary piece, with a space after each.
    #[inline]
    pub fn quick_words<'a>(&self, piece: &[u8], buffer: &'a mut Buffer) -> Option<&'a [u8]> {
        if !self.segmenter.as_ref()?.follows_unicode(piece) {
            return None;
        }
        self.quick.as_ref()?.words(piece, buffer)
    }

    #[inline]
    pub fn for_each_word(
        &self,
        piece: &[u8],
        scratch: &mut String,
        mut emit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let Some(segmenter) = &self.segmenter else {
            let word =
                simdutf8::basic::from_utf8(piece).map_or(Fragment::Raw(piece), Fragment::Text);
            return emit(self.spell(word, scratch));
        };
        match self.quick_words(piece, &mut [0; _]) {
            Some([]) => Ok(()),
            Some([words @ .., _space]) => words.split(|&byte| byte == b' ').try_for_each(emit),
            None => segmenter.for_each_word(piece, &mut |word| emit(self.spell(word, scratch))),
        }
    }

    #[inline]
    fn spell<'a>(&self, word: Fragment<'a>, scratch: &'a mut String) -> &'a [u8] {
        let (Fragment::Text(text), true) = (word, self.lowercase) else {
            return word.bytes();
        };
        if self.segmenter.is_none() || text.is_ascii() {
            return to_lowercase(text, scratch).as_bytes();
        }
        *scratch = fold_case(text);
        scratch.as_bytes()
    }
}
