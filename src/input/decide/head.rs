//! What the head of a file shows when it is taken for text.

use std::borrow::Cow;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};

use crate::input::read::{is_json_stream, starts_like_json};
use crate::input::refusal::Refusal;
use crate::input::signature::{has_binary_header, invalid_bytes, is_control};

/// Up to this many bytes that are not UTF-8 may be damage, and not the sign of another encoding.
const MOST_STRAY_BYTES: usize = 4;

/// A head is full of control bytes if it has this many, and at least one in so many bytes. In
/// compressed or random data, it is one in ten.
const FEWEST_CONTROLS: usize = 3;
const BYTES_PER_CONTROL: usize = 50;

pub struct Head<'a> {
    raw: &'a [u8],
    /// This is the encoding that the BOM names, or else the label.
    pub encoding: Option<&'static Encoding>,
    /// This is the head after decoding, without its BOM.
    decoded: Cow<'a, [u8]>,
    /// Whether the head is valid in its encoding, or without one in UTF-8.
    is_valid: bool,
}

impl<'a> Head<'a> {
    pub fn decode(raw: &'a [u8], label: Option<&'static Encoding>) -> Result<Self, Refusal> {
        if matches!(raw, [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..]) {
            return Err(Refusal::Utf32);
        }
        let (encoding, body) = match Encoding::for_bom(raw) {
            Some((encoding, len)) => (Some(encoding), &raw[len..]),
            None => (label, raw),
        };
        let (decoded, is_valid) = match encoding {
            Some(encoding) if encoding != UTF_8 => {
                // No byte becomes more than three.
                let mut text = String::with_capacity(3 * body.len() + 4);
                let mut decoder = encoding.new_decoder_without_bom_handling();
                let (_, _, has_faults) = decoder.decode_to_string(body, &mut text, false);
                // Any bytes are valid in a code page, so that tells nothing.
                let is_valid =
                    !has_faults && (!encoding.is_single_byte() || invalid_bytes(body) == 0);
                (Cow::Owned(text.into()), is_valid)
            }
            _ => (Cow::Borrowed(body), invalid_bytes(body) == 0),
        };
        Ok(Self {
            raw,
            encoding,
            decoded,
            is_valid,
        })
    }

    pub fn is_binary(&self) -> bool {
        !self.is_valid && {
            let controls = self
                .decoded
                .iter()
                .filter(|&&byte| is_control(byte))
                .count();
            controls >= FEWEST_CONTROLS.max(self.raw.len() / BYTES_PER_CONTROL)
        }
    }

    /// Whether nothing names the encoding, and most of the bytes beyond ASCII are not UTF-8.
    pub fn is_in_unknown_encoding(&self) -> bool {
        self.encoding.is_none() && !self.is_valid && {
            let invalid = invalid_bytes(self.raw);
            let beyond_ascii = self.raw.iter().filter(|byte| !byte.is_ascii()).count();
            invalid > MOST_STRAY_BYTES && 2 * invalid > beyond_ascii
        }
    }

    pub fn is_utf8_under_another_label(&self) -> bool {
        self.encoding.is_some_and(|encoding| encoding != UTF_8)
            && invalid_bytes(self.raw) == 0
            && self
                .raw
                .utf8_chunks()
                .any(|chunk| !chunk.valid().is_ascii())
    }

    pub fn looks_like_html(&self) -> bool {
        let text = self.decoded.trim_ascii_start();
        ["<!doctype html", "<html"].iter().any(|tag| {
            text.get(..tag.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()))
        })
    }

    pub fn looks_like_json(&self) -> bool {
        starts_like_json(&self.decoded)
    }

    pub fn is_json_stream(&self) -> bool {
        is_json_stream(&self.decoded)
    }
}

/// Whether the head is certainly text, and not data whose name is the only sign of its codec.
pub fn reads_as_text(head: &[u8], label: Option<&'static Encoding>) -> bool {
    let is_valid = || {
        Head::decode(head, label)
            .is_ok_and(|text| text.is_valid || label.is_some_and(Encoding::is_single_byte))
    };
    !head.is_empty() && !has_binary_header(head) && is_valid()
}

/// Whether the head is lines of `word TAB count`. Its last line may be cut off.
pub fn holds_counts(head: &[u8]) -> bool {
    let is_record = |line: &[u8]| {
        let count = line
            .rsplit_once_str("\t")
            .map_or(&[][..], |(_, count)| count);
        !count.is_empty() && count.iter().all(u8::is_ascii_digit)
    };
    let whole_lines = &head[..head.rfind_byte(b'\n').map_or(0, |end| end + 1)];
    let is_whole_file = head.len() < super::HEAD;
    !whole_lines.is_empty()
        && (!is_whole_file || whole_lines == head)
        && whole_lines.lines().all(is_record)
}
