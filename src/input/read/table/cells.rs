//! Cuts CSV and TSV into rows and cells.
//!
//! The CSV crates read on past a quote that never closes, or past text after a closing one. Both
//! turn the rows that follow into one cell, so here they are errors.

use bstr::ByteSlice;

#[derive(Clone, Copy, PartialEq)]
pub struct Syntax {
    pub delimiter: u8,
    pub has_quotes: bool,
}

pub struct Cell<'a> {
    bytes: &'a [u8],
    is_quoted: bool,
}

impl Cell<'_> {
    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    /// Appends the text, with each doubled quote made one.
    pub fn append_to(&self, out: &mut Vec<u8>) {
        let mut rest = self.bytes;
        while let Some(quote) = self.is_quoted.then(|| memchr::memchr(b'"', rest)).flatten() {
            out.extend_from_slice(&rest[..=quote]);
            rest = &rest[quote + 2..];
        }
        out.extend_from_slice(rest);
    }
}

#[derive(PartialEq)]
pub enum Fault {
    Unclosed,
    TextAfterQuote,
}

impl Syntax {
    /// Visits the cells of the first row, and returns its length with its line end, if it has one.
    #[inline]
    pub fn row<'a>(self, text: &'a [u8], mut visit: impl FnMut(Cell<'a>)) -> Result<usize, Fault> {
        let mut rest = text;
        loop {
            rest = self.cell(rest, &mut visit)?;
            match rest {
                [b'\r', b'\n', after @ ..] | [b'\n' | b'\r', after @ ..] | after @ [] => {
                    return Ok(text.len() - after.len());
                }
                [next, after @ ..] if *next == self.delimiter => rest = after,
                _ => return Err(Fault::TextAfterQuote),
            }
        }
    }

    /// Returns what follows the cell.
    #[inline]
    fn cell<'a>(self, text: &'a [u8], visit: &mut impl FnMut(Cell<'a>)) -> Result<&'a [u8], Fault> {
        let (true, [b'"', inside @ ..]) = (self.has_quotes, skip_spaces(text)) else {
            let end = memchr::memchr3(self.delimiter, b'\n', b'\r', text);
            let (bytes, rest) = text.split_at(end.unwrap_or(text.len()));
            visit(Cell {
                bytes,
                is_quoted: false,
            });
            return Ok(rest);
        };
        let mut len = 0;
        loop {
            len += inside[len..].find_byte(b'"').ok_or(Fault::Unclosed)?;
            if inside.get(len + 1) != Some(&b'"') {
                visit(Cell {
                    bytes: &inside[..len],
                    is_quoted: true,
                });
                return Ok(skip_spaces(&inside[len + 1..]));
            }
            len += 2;
        }
    }

    /// The length of the rows that are sure to be whole. A fault is left for the block's reader.
    pub fn whole_rows(self, text: &[u8]) -> Option<usize> {
        let lines = &text[..=memchr::memrchr2(b'\n', b'\r', text)?];
        if !self.has_quotes || !lines.contains(&b'"') {
            return Some(lines.len());
        }
        let mut len = 0;
        while len < lines.len() {
            match self.row(&lines[len..], drop) {
                Ok(row) => len += row,
                Err(Fault::Unclosed) => break,
                Err(Fault::TextAfterQuote) => return Some(lines.len()),
            }
        }
        (len > 0).then_some(len)
    }
}

/// People who type a table put spaces around its quotes.
fn skip_spaces(mut text: &[u8]) -> &[u8] {
    while let [b' ', rest @ ..] = text {
        text = rest;
    }
    text
}
