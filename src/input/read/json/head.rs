//! What the head of a file shows about its JSON.

use bstr::ByteSlice;

use super::stream::Stream;
use super::syntax::{starts_soundly, trim};

/// Whether the head starts with an object, or with an array of objects.
pub fn starts_like_json(head: &[u8]) -> bool {
    let head = trim(head);
    let object = head.strip_prefix(b"[").map_or(head, trim);
    object
        .strip_prefix(b"{")
        .is_some_and(|rest| trim(rest).starts_with(b"\""))
        && starts_soundly(object)
}

/// Whether the records can only be found by reading from the start, because they do not have a
/// line each. A broken line among JSON Lines must not be taken for that.
pub fn is_json_stream(head: &[u8]) -> bool {
    let head = trim(head);
    let (first_line, later_lines) = head.split_at(head.find_byteset(b"\n\r").unwrap_or(head.len()));
    let first_line = trim(first_line);
    if let Some(elements) = head.strip_prefix(b"[") {
        return trim(elements).starts_with(b"{") || starts_soundly(first_line);
    }
    if first_line == b"{" {
        return trim(later_lines).starts_with(b"\"");
    }
    let mut stream = Stream::default();
    // The records before a fault are all that matters here.
    let _ = stream.scan(head);
    let spans_lines =
        |record: &[u8]| record.find_byteset(b"\n\r").is_some() && starts_soundly(record);
    match &stream.records[..] {
        // A line that is cut off after a colon would take the next one for its value.
        [] => head.starts_with(b"{") && !first_line.ends_with(b":") && spans_lines(head),
        [_, _, ..] if later_lines.is_empty() => true,
        records => records
            .iter()
            .any(|record| spans_lines(&head[record.clone()])),
    }
}
