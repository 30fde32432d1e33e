//! Cuts CSV and TSV into rows and cells.
//!
//! The CSV crates read on past a quote that never closes, or past text after a closing one. Both
//! turn the rows that follow into one cell, so here they are errors.

use bstr::ByteSlice;

/// MySQL and Hive write a null like this.
pub const NULL_MARK: &[u8] = b"\\N";

#[derive(Clone, Copy, PartialEq)]
pub struct Syntax {
    pub delimiter: u8,
    pub has_quotes: bool,
    /// Whether a backslash escapes the character after it.
    pub has_backslashes: bool,
}

pub struct Cell<'a> {
    pub bytes: &'a [u8],
    is_quoted: bool,
    has_backslashes: bool,
}

impl Cell<'_> {
    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    /// Appends the text, with each doubled quote made one, and each escape undone.
    pub fn append_to(&self, out: &mut Vec<u8>) {
        let mut rest = self.bytes;
        while let Some(at) = self.find_escape(rest) {
            out.extend_from_slice(&rest[..at]);
            match (rest[at], rest.get(at + 1)) {
                (b'\\', Some(b'n')) => out.push(b'\n'),
                (b'\\', Some(b'r')) => out.push(b'\r'),
                (b'\\', Some(b't')) => out.push(b'\t'),
                (b'\\', Some(b'0')) => out.push(0),
                // No writer escapes any other letter, so this backslash is text, as in `C:\data`.
                (_, Some(&next)) if next.is_ascii_alphanumeric() || !next.is_ascii() => {
                    out.extend([rest[at], next])
                }
                (first, next) => out.push(*next.unwrap_or(&first)),
            }
            rest = rest.get(at + 2..).unwrap_or_default();
        }
        out.extend_from_slice(rest);
    }

    fn find_escape(&self, text: &[u8]) -> Option<usize> {
        match (self.is_quoted, self.has_backslashes) {
            (false, false) => None,
            (true, false) => memchr::memchr(b'"', text),
            (false, true) => memchr::memchr(b'\\', text),
            (true, true) => memchr::memchr2(b'"', b'\\', text),
        }
    }
}

/// Nothing after such a fault can be trusted.
#[derive(PartialEq)]
pub enum Fault {
    Unclosed,
    /// Text follows a closing quote in a later line, so the quote more likely opens another cell.
    Runaway,
}

pub struct Row {
    /// The length includes the line end, if the row has one.
    pub len: usize,
    pub has_line_end: bool,
    /// Whether text follows a closing quote, which makes the row a bad one.
    pub has_stray_text: bool,
}

impl Syntax {
    /// Visits the cells of the first row.
    #[inline]
    pub fn row<'a>(self, text: &'a [u8], mut visit: impl FnMut(Cell<'a>)) -> Result<Row, Fault> {
        let (mut rest, mut has_stray_text) = (text, false);
        let cell = |bytes, is_quoted| Cell {
            bytes,
            is_quoted,
            has_backslashes: self.has_backslashes,
        };
        loop {
            if self.has_quotes
                && let [b'"', inside @ ..] = self.skip_spaces(rest)
            {
                let len = self.quoted_len(inside).ok_or(Fault::Unclosed)?;
                visit(cell(&inside[..len], true));
                rest = self.skip_spaces(&inside[len + 1..]);
                if rest
                    .first()
                    .is_some_and(|byte| ![self.delimiter, b'\n', b'\r'].contains(byte))
                {
                    if inside[..len].find_byteset(b"\n\r").is_some() {
                        return Err(Fault::Runaway);
                    }
                    (rest, has_stray_text) = (&rest[self.unquoted_len(rest)..], true);
                }
            } else {
                let bytes;
                (bytes, rest) = rest.split_at(self.unquoted_len(rest));
                visit(cell(bytes, false));
            }
            match rest {
                [b'\r', b'\n', after @ ..] | [b'\n' | b'\r', after @ ..] | after @ [] => {
                    return Ok(Row {
                        len: text.len() - after.len(),
                        has_line_end: !rest.is_empty(),
                        has_stray_text,
                    });
                }
                [_delimiter, after @ ..] => rest = after,
            }
        }
    }

    #[inline]
    fn unquoted_len(self, text: &[u8]) -> usize {
        let mut len = 0;
        while let Some(found) = memchr::memchr3(self.delimiter, b'\n', b'\r', &text[len..]) {
            len += found;
            // MySQL escapes an LF, but leaves the CR before it as it is.
            let is_text = self.has_backslashes
                && (is_escaped(text, len) || text[len..].starts_with(b"\r\\\n"));
            if !is_text {
                return len;
            }
            len += 1;
        }
        text.len()
    }

    /// Finds the closing quote in what follows an opening one.
    #[inline]
    fn quoted_len(self, inside: &[u8]) -> Option<usize> {
        let mut len = 0;
        loop {
            len += memchr::memchr(b'"', &inside[len..])?;
            if self.has_backslashes && is_escaped(inside, len) {
                len += 1;
            } else if inside.get(len + 1) == Some(&b'"') {
                len += 2;
            } else {
                return Some(len);
            }
        }
    }

    /// People who type a table put spaces around its quotes.
    fn skip_spaces(self, mut text: &[u8]) -> &[u8] {
        while self.delimiter != b' '
            && let [b' ', rest @ ..] = text
        {
            text = rest;
        }
        text
    }

    /// Returns the length of the rows that are sure to be whole. A fault is left for the block's
    /// parser.
    pub fn whole_rows(self, text: &[u8]) -> Option<usize> {
        // Whether a CR ends a row can depend on the two bytes after it.
        let last_end = if self.has_backslashes {
            memchr::memrchr(b'\n', text)
        } else {
            memchr::memrchr2(b'\n', b'\r', text)
        };
        let lines = &text[..=last_end?];
        if !self.has_backslashes && (!self.has_quotes || !lines.contains(&b'"')) {
            return Some(lines.len());
        }
        let mut len = 0;
        while len < lines.len() {
            match self.row(&lines[len..], drop) {
                Ok(row) if row.has_line_end => len += row.len,
                Err(Fault::Runaway) => return Some(lines.len()),
                _ => break,
            }
        }
        (len > 0).then_some(len)
    }
}

/// Whether an odd number of backslashes stands before the byte at this offset.
fn is_escaped(text: &[u8], offset: usize) -> bool {
    text[..offset]
        .iter()
        .rev()
        .take_while(|&&byte| byte == b'\\')
        .count()
        % 2
        == 1
}
