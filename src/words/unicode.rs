//! Unicode word boundaries (UAX #29), and ICU's dictionaries for scripts without spaces.

use anyhow::Result;
use unicode_segmentation::UnicodeSegmentation;

use super::scripts::{self, needs_dictionary};

/// Unicode's rule keeps a colon between letters, for Swedish abbreviations. Far more often, a space
/// is missing after it, as it always is after the full-width one.
pub const COLONS: [char; 4] = [':', '：', '︓', '﹕'];

/// These are all forms of the underscore. At the ends of a word they are markup.
const UNDERSCORES: [char; 10] = ['_', '‿', '⁀', '⁔', '︳', '︴', '﹍', '﹎', '﹏', '＿'];

/// Calls `emit` with each segment that holds a letter or a digit.
pub fn for_each_word(text: &str, emit: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
    for (is_unspaced, stretch) in scripts::stretches(text, needs_dictionary) {
        if is_unspaced {
            look_up_words(stretch, emit)?;
        } else {
            let mut words = stretch.split(COLONS).flat_map(str::unicode_words);
            words.try_for_each(|word| emit(word.trim_matches(UNDERSCORES)))?;
        }
    }
    Ok(())
}

#[cfg(feature = "dictionaries")]
fn look_up_words(stretch: &str, emit: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
    use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
    use std::sync::LazyLock;

    static ICU: LazyLock<WordSegmenterBorrowed> =
        LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));
    let mut start = 0;
    ICU.segment_str(stretch)
        .map(|end| &stretch[std::mem::replace(&mut start, end)..end])
        .filter(|segment| segment.contains(char::is_alphanumeric))
        .try_for_each(emit)
}

#[cfg(not(feature = "dictionaries"))]
fn look_up_words(stretch: &str, _: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
    let sample: String = stretch.chars().take(10).collect();
    anyhow::ensure!(
        !stretch.contains(char::is_alphanumeric),
        crate::missing_feature("dictionaries").context(format!("finding the words in {sample}"))
    );
    Ok(())
}
