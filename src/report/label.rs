//! How a word is shown in a chart or a picture.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::row::as_text;

const WIDEST_LABEL: usize = 30;

/// Returns the word, shortened to fit, with whatever could steer a terminal or break XML spelled out.
pub fn label(word: &[u8]) -> String {
    // No label needs more than this, however many marks its letters carry.
    let start = &word[..word.len().min(64 * WIDEST_LABEL)];
    let mut label = String::new();
    for c in as_text(start).chars() {
        if c.is_control() || is_invisible(c) || is_barred_from_xml(c) {
            label.extend(c.escape_default())
        } else {
            label.push(c)
        }
    }
    if label.width() > WIDEST_LABEL {
        let mut width = 0;
        let fitting = label.graphemes(true).take_while(|grapheme| {
            width += grapheme.width();
            width < WIDEST_LABEL
        });
        return fitting.chain(["…"]).collect();
    }
    label
}

/// Whether this changes the direction of text or breaks the line, or is the zero-width space or the
/// BOM.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn is_barred_from_xml(c: char) -> bool {
    matches!(c, '\u{fffe}' | '\u{ffff}')
}
