//! Which characters belong to scripts that put no spaces between words.

use unicode_normalization::char::is_combining_mark;

/// These are the zero-width non-joiner and joiner, ZWNJ and ZWJ.
pub const JOINERS: [char; 2] = ['\u{200c}', '\u{200d}'];

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Katakana is not among them: Unicode's rule keeps a stretch of it together.
pub fn needs_dictionary(c: char) -> bool {
    match c {
        ..'\u{e00}' => false,
        // These are Thai and Lao, Myanmar, and Khmer.
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => true,
        // These extend Myanmar.
        '\u{a9e0}'..='\u{a9ff}' | '\u{aa60}'..='\u{aa7f}' => true,
        '々' | '〇' | 'ぁ'..='ゖ' | 'ゝ'..='ゟ' => true,
        _ => is_han(c),
    }
}

/// This looks at text as it is written, which may still hold radicals in the place of Han characters.
pub fn is_written_without_spaces(c: char) -> bool {
    let is_katakana = matches!(c, 'ァ'..='ヺ' | 'ー'..='ヿ' | 'ㇰ'..='ㇿ' | 'ｦ'..='ﾟ');
    let is_radical = matches!(c, '\u{2e80}'..='\u{2fd5}');
    is_katakana || is_radical || needs_dictionary(c)
}

/// Whether this is a letter or digit of a script that marks the ends of its words.
pub fn is_spaced_letter(c: char) -> bool {
    !needs_dictionary(c) && c.is_alphanumeric()
}

/// Cuts text wherever the result of `test` changes, and yields each stretch with its result.
/// Marks and joiners stay with the character before them.
pub fn stretches(
    mut text: &str,
    test: impl Fn(char) -> bool,
) -> impl Iterator<Item = (bool, &str)> {
    std::iter::from_fn(move || {
        let result = test(text.chars().next()?);
        let end =
            text.find(|c| test(c) != result && !is_combining_mark(c) && !JOINERS.contains(&c));
        let stretch;
        (stretch, text) = text.split_at(end.unwrap_or(text.len()));
        Some((result, stretch))
    })
}
