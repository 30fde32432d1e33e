//! Characters that stand for ordinary letters or digits, as in text copied from a PDF.
//!
//! This is only a part of NFKC, which would also turn `x²` into `x2`, and `™` into two letters of
//! the word before it.

use unicode_normalization::UnicodeNormalization;

/// This is Unicode's property Equivalent_Unified_Ideograph for the block CJK Radicals Supplement, which
/// NFKC does not cover. The two characters that have no equivalent stand for themselves.
const FIRST_RADICAL: char = '\u{2e80}';
const RADICAL_EQUIVALENTS: &str = "\
    ⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑彐忄心扌攵\u{2e9a}旡日月歺母\
    民氵氺灬爫爫丬牛犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹\
    艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑钅長镸长门𨸏阝雨青韦页风飞食𩙿飠\
    饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟";

pub fn is_look_alike(c: char) -> bool {
    match c {
        // These are the radicals of both blocks.
        '\u{2e81}'..='\u{2e99}' | '\u{2e9b}'..='\u{2ef3}' | '\u{2f00}'..='\u{2fd5}' => true,
        // These Latin and Armenian ligatures lie outside the blocks of presentation forms.
        'Ĳ' | 'ĳ' | 'Ǆ'..='ǌ' | 'Ǳ'..='ǳ' | 'և' => true,
        // These are presentation forms, and full-width and half-width forms. Some of the Arabic
        // ones stand for several words, or for a mark on a space.
        '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{ffef}' => {
            c.is_alphanumeric() && c.nfkd().all(|part| part != ' ')
        }
        _ => false,
    }
}

/// Replaces each look-alike. The result may no longer be in NFC.
pub fn replace(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            _ if !is_look_alike(c) => plain.push(c),
            FIRST_RADICAL..='\u{2ef3}' => {
                plain.extend(
                    RADICAL_EQUIVALENTS
                        .chars()
                        .nth(c as usize - FIRST_RADICAL as usize),
                );
            }
            _ => plain.extend(c.nfkd()),
        }
    }
    plain
}
