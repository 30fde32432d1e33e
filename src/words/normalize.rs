//! One spelling for words that look the same.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::look_alikes::{self, is_look_alike};
use super::scripts::JOINERS;

const NARROW_SPACE: char = '\u{202f}';
const LETTER_APOSTROPHE: char = '\u{2bc}';

/// Does what [`compose`] does, writes all apostrophes alike, and drops invisible characters.
pub fn normalize(text: &str) -> Cow<'_, str> {
    if !text.contains(may_change) {
        return compose(text);
    }
    let mut plain = String::with_capacity(text.len());
    let mut visible = text.chars().filter(|&c| !is_invisible(c)).peekable();
    while let Some(c) = visible.next() {
        let before = plain.chars().next_back().unwrap_or(' ');
        plain.extend(respell(before, c, visible.peek().copied().unwrap_or(' ')));
    }
    match compose(&plain) {
        Cow::Borrowed(_) => plain.into(),
        Cow::Owned(composed) => composed.into(),
    }
}

/// Replaces look-alikes, and puts the text in NFC.
pub fn compose(text: &str) -> Cow<'_, str> {
    // This spares the commonest characters a look-up. None of them joins the one before it.
    let is_inert = |c| matches!(c, ..'Ĳ' | 'Έ'..='ώ' | 'Ѐ'..='ҁ' | '、' | '。' | 'ぁ'..='ゖ' | '一'..='鿿' | '，');
    let chars = text.chars().map(|c| if is_inert(c) { 'a' } else { c });
    if text.is_ascii() || text.chars().all(is_inert) {
        text.into()
    } else if text.contains(is_look_alike) {
        look_alikes::replace(text).nfc().collect()
    } else if is_nfc_quick(chars) == IsNormalized::Yes {
        text.into()
    } else {
        text.nfc().collect()
    }
}

pub fn to_lowercase<'a>(text: &'a str, scratch: &'a mut String) -> &'a str {
    if text.is_ascii() {
        if !text.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return text;
        }
        text.clone_into(scratch);
        scratch.make_ascii_lowercase();
    } else {
        // Unlike lower-casing by character, this knows Greek's final sigma.
        *scratch = text.to_lowercase();
    }
    scratch
}

/// Returns the lower case of the segmenting rules, for text that is in NFC.
pub fn fold_case(text: &str) -> String {
    let mut lower = text.to_lowercase();
    // Unicode keeps the dot of the Turkish İ as a mark, which cannot be seen on an i.
    if lower.contains('\u{307}') {
        lower = lower.replace("i\u{307}", "i");
    }
    // Some small letters have a composed form that their capital lacks, as ǰ does.
    if lower != text
        && let Cow::Owned(composed) = compose(&lower)
    {
        return composed;
    }
    lower
}

fn may_change(c: char) -> bool {
    matches!(c, '‘' | '’' | '＇' | LETTER_APOSTROPHE | NARROW_SPACE)
        || JOINERS.contains(&c)
        || is_invisible(c)
}

/// U+200B is invisible too, but it separates words.
fn is_invisible(c: char) -> bool {
    match c {
        // These are the soft hyphen, the grapheme joiner, word joiners and invisible operators.
        '\u{ad}' | '\u{34f}' | '\u{2060}'..='\u{2064}' | '\u{feff}' => true,
        // These set the direction of text.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}' => {
            true
        }
        // These are variation selectors and tags.
        '\u{fe00}'..='\u{fe0f}' | '\u{e0000}'..='\u{e01ef}' => true,
        _ => false,
    }
}

fn respell(before: char, c: char, after: char) -> Option<char> {
    match c {
        '‘' | '’' | '＇' => Some('\''),
        LETTER_APOSTROPHE if before.is_alphabetic() && after.is_alphabetic() => Some('\''),
        // It groups digits, and joins a Mongolian word to its suffix.
        NARROW_SPACE if before.is_numeric() && after.is_numeric() => Some(c),
        NARROW_SPACE if is_mongolian(before) && is_mongolian(after) => Some(c),
        NARROW_SPACE => Some(' '),
        '\u{200c}' => (spells_with_joiners(before) && spells_with_joiners(after)).then_some(c),
        // At the end of a word it still changes the last letter, as in Malayalam.
        '\u{200d}' => spells_with_joiners(before).then_some(c),
        _ => Some(c),
    }
}

fn is_mongolian(c: char) -> bool {
    matches!(c, '\u{180b}'..='\u{18af}')
}

/// Whether this is a letter or mark of the scripts from Arabic to Sinhala, or of Myanmar, Khmer or Mongolian.
fn spells_with_joiners(c: char) -> bool {
    matches!(c, '\u{600}'..='\u{dff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{18af}')
        && (c.is_alphabetic() || is_combining_mark(c))
}
