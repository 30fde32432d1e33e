//! A line of `--dict`: `word [frequency] [tag]`, between spaces, TABs or commas.

use crate::input::list;
use crate::words::normalize::compose;

pub struct Entry<'a> {
    pub word: &'a str,
    pub frequency: Option<u32>,
}

/// Python's jieba loads any line, so one that cannot work is no error: `Err` says why it cannot.
pub fn parse(line: &str) -> Result<Entry<'_>, &'static str> {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | '，');
    let mut word = line.trim_matches(is_separator);
    let (mut frequency, mut has_tag) = (None, false);
    while let Some((before, field)) = word.rsplit_once(is_separator) {
        if frequency.is_none() && field.bytes().all(|byte| byte.is_ascii_digit()) {
            frequency = Some(field.parse().unwrap_or(u32::MAX));
        } else if !has_tag && is_tag(field, before) {
            has_tag = true;
        } else {
            break;
        }
        word = before.trim_end_matches(is_separator);
    }
    if word.contains(char::is_whitespace) || list::is_enumeration(word) {
        Err("this is not one word, then perhaps a whole number and a tag, so it never matches")
    } else if !compose(word).contains(char::is_alphanumeric) {
        Err("this holds no letter or digit, so it is never counted")
    } else {
        Ok(Entry { word, frequency })
    }
}

/// Some tag sets have capitals, as in `Ng`, but the `York` of `New York` is no tag.
fn is_tag(field: &str, before: &str) -> bool {
    let follows_latin = before.ends_with(|c: char| c.is_ascii_alphabetic());
    field
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || (byte.is_ascii_uppercase() && !follows_latin))
}
