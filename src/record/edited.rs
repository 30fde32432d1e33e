//! Undoes what an editor or a spreadsheet does to a line of counts: spaces around the word, empty
//! cells after the count, quotes around both. We never write such a line, so this loses nothing.

use bstr::ByteSlice;

/// Returns the word and the count, if the line has both.
#[inline]
pub fn fields(mut line: &[u8]) -> Option<(&[u8], &[u8])> {
    while let [rest @ .., b' ' | b'\t'] = line {
        line = rest;
    }
    let (mut word, count) = unquote(line).or_else(|| line.rsplit_once_str("\t"))?;
    while let [b' ', rest @ ..] | [rest @ .., b' '] = word {
        word = rest;
    }
    Some((word, count))
}

/// Returns the fields of `"word" TAB "count"`, if they hold no quote of their own.
fn unquote(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let inner = line.strip_suffix(b"\"")?.strip_prefix(b"\"")?;
    let fields = inner.rsplit_once_str("\"\t\"");
    fields.filter(|(word, _)| !word.contains(&b'"'))
}
