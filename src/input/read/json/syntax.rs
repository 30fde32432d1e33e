//! The little of JSON's syntax that is needed before the library can parse a record.

use serde::de::IgnoredAny;
use serde_json::Deserializer;

/// Python writes the first of each pair for a number that JSON lacks, and we read the second instead.
/// To pandas, NaN is a missing value of any type.
const PYTHONS_NUMBERS: [(&str, &str); 3] = [
    ("NaN", "null"),
    ("Infinity", "\"Infinity\""),
    ("-Infinity", "\"-Infinity\""),
];

/// Between records there may also be NULs, which a crash or `truncate` leaves in a log.
pub fn is_blank(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0
}

pub fn trim(mut text: &[u8]) -> &[u8] {
    while let [first, rest @ ..] = text
        && is_blank(*first)
    {
        text = rest;
    }
    while let [rest @ .., last] = text
        && is_blank(*last)
    {
        text = rest;
    }
    text
}

/// Returns the length of the value at the start of `text`, unless it may go on past the end.
pub fn value_len(text: &[u8]) -> Option<usize> {
    if !matches!(text, [b'{' | b'[' | b'"', ..]) {
        return text
            .iter()
            .position(|&byte| is_blank(byte) || matches!(byte, b',' | b']' | b'}'));
    }
    let (mut len, mut depth) = (0, 0usize);
    loop {
        match text.get(len)? {
            b'"' => len += string_len(&text[len..])? - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        len += 1;
        if depth == 0 {
            return Some(len);
        }
    }
}

/// Returns the length of the string at the start of `text`, with its quotes.
fn string_len(text: &[u8]) -> Option<usize> {
    let mut quotes = memchr::memchr_iter(b'"', text).skip(1);
    let backslashes_before = |at: usize| {
        text[..at]
            .iter()
            .rev()
            .take_while(|&&byte| byte == b'\\')
            .count()
    };
    quotes
        .find(|&at| backslashes_before(at) % 2 == 0)
        .map(|at| at + 1)
}

/// Returns the JSON without Python's numbers, if it has any.
pub fn without_pythons_numbers(mut json: &[u8]) -> Option<Vec<u8>> {
    let (mut standard, mut has_any) = (Vec::with_capacity(json.len()), false);
    while let [first, ..] = json {
        if matches!(first, b'N' | b'I' | b'-')
            && let Some((python, replacement)) = PYTHONS_NUMBERS
                .iter()
                .find(|(python, _)| json.starts_with(python.as_bytes()))
        {
            standard.extend(replacement.as_bytes());
            (json, has_any) = (&json[python.len()..], true);
            continue;
        }
        let len = if *first == b'"' {
            string_len(json).unwrap_or(json.len())
        } else {
            1
        };
        standard.extend(&json[..len]);
        json = &json[len..];
    }
    has_any.then_some(standard)
}

/// Whether `text` starts with a sound value, or ends inside one.
pub fn starts_soundly(text: &[u8]) -> bool {
    let standard = without_pythons_numbers(text);
    let first = Deserializer::from_slice(standard.as_deref().unwrap_or(text))
        .into_iter::<IgnoredAny>()
        .next();
    first.is_some_and(|first| first.err().is_none_or(|error| error.is_eof()))
}
