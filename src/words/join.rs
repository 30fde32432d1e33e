//! `--join-lines`: undoes hard wrapping, so that the later stages see a paragraph as one line.
//!
//! White space with one line end in it becomes a space, and with more, one LF. Under a segmenting
//! rule, a bare line end between two letters of a script without spaces becomes nothing.

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::scripts::is_written_without_spaces;
use crate::batch::PADDING;
use crate::input::Cut;

#[derive(Default)]
pub struct Joiner {
    /// The end of an unfinished passage waits here, since it depends on what follows it.
    held: Vec<u8>,
    joined: Vec<u8>,
}

impl Joiner {
    /// Returns the joined text and its padding. `pieces` says where a piece may be cut, and
    /// `segments` whether a segmenting rule follows.
    pub fn join(
        &mut self,
        text: &[u8],
        is_unfinished: bool,
        pieces: Cut,
        segments: bool,
    ) -> Result<&[u8]> {
        let mut whole = std::mem::take(&mut self.held);
        let mut text = text;
        if !whole.is_empty() {
            whole.extend_from_slice(text);
            text = &whole;
        }
        let body = if is_unfinished {
            text.trim_end_with(|c| is_space(c, segments))
        } else {
            text
        };
        self.joined.clear();
        append_joined(body, segments, &mut self.joined);
        let gap = &text[body.len()..];
        if segments && is_bare_line_end(gap) && ends_without_spaces(&self.joined) {
            // The last piece may go on in the next line.
            let done = pieces.find(&self.joined).map_or(0, |end| end.len);
            self.held.extend(self.joined.drain(done..));
            ensure!(
                self.held.len() <= pieces.longest,
                "a word is longer than 64 MiB"
            );
        }
        // The shortest gap that has the same effect stands in for one of any length.
        self.held.extend(match line_ends(gap) {
            _ if gap.is_empty() => &b""[..],
            0 => b" ",
            1 if is_bare_line_end(gap) => b"\n",
            1 => b" \n",
            _ => b"\n\n",
        });
        self.joined.extend([0; PADDING]);
        Ok(&self.joined)
    }
}

fn append_joined(mut text: &[u8], segments: bool, out: &mut Vec<u8>) {
    while let Some(end) = memchr::memchr2(b'\n', b'\r', text) {
        out.extend_from_slice(&text[..end]);
        let rest = match &text[end..] {
            // This is the usual case, which needs no decoding.
            [b'\n', rest @ ..] if rest.first().is_some_and(u8::is_ascii_graphic) => rest,
            from_end => from_end.trim_start_with(|c| is_space(c, segments)),
        };
        let gap = &text[end..text.len() - rest.len()];
        let starts_without_spaces = || rest.chars().next().is_some_and(is_written_without_spaces);
        if gap.len() > 1 && line_ends(gap) > 1 {
            out.push(b'\n');
        } else if !(segments
            && is_bare_line_end(gap)
            && starts_without_spaces()
            && ends_without_spaces(out))
        {
            out.push(b' ');
        }
        text = rest;
    }
    out.extend_from_slice(text);
}

/// To the Java rule, any white space beyond ASCII is part of a word.
fn is_space(c: char, segments: bool) -> bool {
    c.is_ascii_whitespace() || (segments && c.is_whitespace())
}

fn is_bare_line_end(gap: &[u8]) -> bool {
    matches!(gap, b"\n" | b"\r" | b"\r\n")
}

fn line_ends(gap: &[u8]) -> usize {
    let is_end =
        |at: usize| gap[at] == b'\n' || (gap[at] == b'\r' && gap.get(at + 1) != Some(&b'\n'));
    (0..gap.len()).filter(|&at| is_end(at)).count()
}

fn ends_without_spaces(text: &[u8]) -> bool {
    text.chars()
        .next_back()
        .is_some_and(is_written_without_spaces)
}
