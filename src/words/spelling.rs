//! The words of a piece as they are counted. Text and stop lists both go through this.

use anyhow::Result;

use super::Segmenter;
use super::damaged::Part;
use super::normalize::{fold_case, to_lowercase};

pub struct Spelling {
    pub segmenter: Option<Segmenter>,
    pub lowercase: bool,
}

impl Spelling {
    #[inline]
    pub fn for_each_word(
        &self,
        piece: &[u8],
        scratch: &mut String,
        mut emit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let Some(segmenter) = &self.segmenter else {
            let word = simdutf8::basic::from_utf8(piece).map_or(Part::Raw(piece), Part::Text);
            return emit(self.spell(word, scratch));
        };
        match segmenter.plain_word(piece) {
            Some(word) if self.lowercase && word.iter().any(u8::is_ascii_uppercase) => {
                scratch.clear();
                scratch.extend(
                    word.iter()
                        .map(|byte| char::from(byte.to_ascii_lowercase())),
                );
                emit(scratch.as_bytes())
            }
            Some(word) => emit(word),
            None => segmenter.for_each_word(piece, &mut |word| emit(self.spell(word, scratch))),
        }
    }

    #[inline]
    fn spell<'a>(&self, word: Part<'a>, scratch: &'a mut String) -> &'a [u8] {
        let (Part::Text(text), true) = (word, self.lowercase) else {
            return word.bytes();
        };
        if self.segmenter.is_none() || text.is_ascii() {
            return to_lowercase(text, scratch).as_bytes();
        }
        *scratch = fold_case(text);
        scratch.as_bytes()
    }
}
