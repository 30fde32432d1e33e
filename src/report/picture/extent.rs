//! Estimates the room that text takes, without a font. A wrong estimate stretches a word a little;
//! it cannot make words collide, because `svg` holds each to its box. The estimates are still close
//! for each script, since some viewers ignore `textLength` and would cut off what does not fit.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// These three have the same widths, and nearly every system has one of them.
pub const FONTS: &str = "Arial, Helvetica, 'Liberation Sans', sans-serif";

/// These lengths, and all others in this file, are in hundredths of the font size.
pub struct Extent {
    pub width: i64,
    pub above_baseline: i64,
    pub below_baseline: i64,
}

impl Extent {
    pub fn of(text: &str) -> Self {
        let width = text.split(' ').map(word_width).sum::<i64>()
            + text.matches(' ').count() as i64 * char_width(' ');
        let (above_baseline, below_baseline) = if text.chars().all(stays_in_line) {
            (96, 26)
        } else {
            (118, 50)
        };
        Self {
            width: width.max(char_width('i')),
            above_baseline,
            below_baseline,
        }
    }
}

/// Whether the character is free of the stacked marks and deep tails that need a taller line.
fn stays_in_line(c: char) -> bool {
    matches!(c, ' '..='ſ' | 'Ͱ'..='џ' | '‐'..='…' | '\u{3000}'..='\u{9fff}' | '가'..='힣' | '！'..='～')
}

fn word_width(word: &str) -> i64 {
    word.graphemes(true).map(grapheme_width).sum::<i64>() + arabic_tail(word)
}

fn grapheme_width(grapheme: &str) -> i64 {
    // However many characters an emoji is made of, it is one glyph.
    let is_emoji = |c| matches!(c, '⌚'..='⭕' | '\u{fe0f}' | '🀄'..='\u{1faff}');
    if grapheme.width() == 2 && grapheme.contains(is_emoji) {
        125
    } else {
        grapheme.chars().map(char_width).sum()
    }
}

/// An Arabic letter is wider at the end of a word than where it joins the next.
fn arabic_tail(word: &str) -> i64 {
    match word.chars().rfind(|c| c.width() != Some(0)) {
        Some('ب' | 'ت' | 'ث' | 'پ' | 'ٹ' | 'ف') => 60,
        Some('س'..='ض' | 'ق'..='ل' | 'ن' | 'ى' | 'ي' | 'ئ' | 'ی' | 'ک' | 'گ' | 'ں' | 'ے') => {
            38
        }
        _ => 0,
    }
}

/// The characters from the space to the tilde have these widths in `FONTS`.
const ASCII_WIDTHS: [u8; 95] = [
    28, 28, 35, 56, 56, 89, 67, 19, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
    56, 56, 28, 28, 58, 58, 58, 56, 102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72,
    78, 67, 78, 72, 67, 61, 72, 67, 94, 67, 67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28,
    56, 56, 22, 22, 50, 22, 83, 56, 56, 56, 56, 33, 50, 28, 56, 50, 72, 50, 50, 50, 33, 26, 33, 58,
];

/// Beyond ASCII, a script has a typical width, and its very narrow and wide letters are named.
fn char_width(c: char) -> i64 {
    match c {
        ' '..='~' => ASCII_WIDTHS[c as usize - 0x20].into(),
        // A virama joins two consonants into less room than they take apart.
        '\u{94d}' | '\u{acd}' | '\u{c4d}' | '\u{ccd}' | '\u{d4d}' => -25,
        '\u{9cd}' | '\u{1039}' | '\u{17d2}' => -50,
        // These vowel signs take room, though a terminal gives them no column.
        '\u{9be}' => 27,
        '\u{bbe}' | '\u{d3e}' | '\u{dcf}' => 58,
        _ if c.width() == Some(0) => 0,
        // Latin, Greek, Cyrillic, Hebrew
        '‘' | '’' | 'ì'..='ï' | 'Ì'..='Ï' | 'ī' | 'ı' | 'İ' | 'ł' | 'ị' | 'ỉ' | '\u{a0}' => {
            26
        }
        'ι' | 'ί' | 'і' | 'ї' | 'ј' | 'ו' | 'י' | 'ן' => 24,
        '“' | '”' | '„' | '،' | '·' | 'ř' | 'г' | 'ג' | 'ז' | 'נ' => 37,
        'æ' | 'œ' | 'ω' | 'ώ' | 'ж' | 'м' | 'ф' | 'ш' | 'щ' | 'ы' | 'ю' => 76,
        '…' | '—' | 'Æ' | 'Œ' | 'Ж' | 'Ш' | 'Щ' | 'Ю' => 100,
        // Arabic
        'آ' | 'أ' | 'إ'..='ب' | 'ت' | 'ث' | 'ل' | 'ن' | 'ى' | 'ي' | 'پ' | 'ی' => 30,
        'س'..='ظ' => 85,
        '\u{600}'..='\u{6ff}' => 51,
        '﷽' => 700,
        // Devanagari, Bengali, Gurmukhi, Gujarati
        'ा'..='ी' | 'ॉ'..='ौ' | 'ः' | 'ি' | 'ী' | 'ਾ'..='ੀ' | 'ા'..='ી' | 'ો' => {
            26
        }
        'र' | 'ে' => 41,
        'अ' | 'क' | 'ख' | 'ज' | 'फ' => 77,
        'आ' | 'ऑ'..='औ' => 102,
        '\u{900}'..='\u{b7f}' => 60,
        // Tamil, Telugu, Kannada, Malayalam, Sinhala
        'ி' | 'ு' | 'ി'..='ൂ' | 'ు' | 'ು' => 28,
        '\u{b80}'..='\u{bff}' | '\u{d00}'..='\u{dff}' => 88,
        '\u{c00}'..='\u{cff}' => 70,
        // Thai, Lao, Burmese, Ethiopic, Khmer
        'ะ' | 'า' | 'ำ' | 'เ' | 'โ'..='ไ' | 'ະ' | 'າ' | 'ເ' | 'ា' | 'េ'..='ៃ' => {
            34
        }
        'က' | 'ဆ' | 'ည' | 'တ' | 'ထ' | 'ဘ' | 'ယ' | 'လ' | 'သ' | 'ဟ' | 'အ' => {
            112
        }
        'ျ' | 'ြ' | 'း' => 28,
        'ฌ' | 'ญ' | 'ฒ' | 'ณ' => 91,
        '\u{e00}'..='\u{eff}' => 60,
        '\u{1000}'..='\u{109f}' | '\u{1200}'..='\u{139f}' | '\u{1780}'..='\u{17ff}' => 66,
        _ if c.width() == Some(2) => 100,
        _ if c.is_uppercase() => 70,
        '←'..='⯿' | '\u{10000}'.. => 80,
        _ => 55,
    }
}
