//! CSV for spreadsheets.

use std::io::{self, Write};

use anyhow::{Context, Result};

use super::row::{as_text, parts};
use crate::record::{Sink, WRITE_FAILED};

/// Without the BOM, Excel reads the file in the system's legacy encoding.
const HEADER: &str = "\u{feff}word,count\r\n";
const HEADER_WITH_GROUPS: &str = "\u{feff}word,group,count\r\n";

pub struct Csv<W> {
    out: W,
    has_groups: bool,
    /// The header waits for the first row, so that a failed count prints nothing. It is then empty.
    header: &'static str,
}

impl<W: Write> Csv<W> {
    pub fn new(out: W, has_groups: bool) -> Self {
        Self {
            out,
            has_groups,
            header: if has_groups {
                HEADER_WITH_GROUPS
            } else {
                HEADER
            },
        }
    }

    fn write_row(&mut self, (word, group): (&[u8], Option<&[u8]>), count: u64) -> io::Result<()> {
        self.out
            .write_all(std::mem::take(&mut self.header).as_bytes())?;
        [word]
            .into_iter()
            .chain(group)
            .try_for_each(|cell| self.write_cell(&as_text(cell)))?;
        self.out
            .write_all(itoa::Buffer::new().format(count).as_bytes())?;
        self.out.write_all(b"\r\n")
    }

    /// Writes the cell so that it stays text, and the comma after it.
    fn write_cell(&mut self, text: &str) -> io::Result<()> {
        // A spreadsheet may drop control characters, as LibreOffice does with NUL, and then read
        // what is left. Looking past apostrophes keeps `=1` and `'=1` apart.
        let is_dropped = |c: char| c.is_control() && c != '\t';
        let visible = text
            .contains(is_dropped)
            .then(|| text.replace(is_dropped, ""));
        let bare = visible.as_deref().unwrap_or(text).trim_start_matches('\'');
        let guard = if is_formula(bare) || is_reformatted(bare) {
            "'"
        } else {
            ""
        };
        // In some locales a semicolon or a TAB would start a new cell.
        if text.contains([',', '"', ';', '\t']) {
            write!(self.out, "\"{guard}{}\",", text.replace('"', "\"\""))
        } else {
            [guard, text, ","]
                .iter()
                .try_for_each(|part| self.out.write_all(part.as_bytes()))
        }
    }
}

impl<W: Write + Send> Sink for Csv<W> {
    fn add(&mut self, key: &[u8], count: u64) -> Result<()> {
        self.write_row(parts(key, self.has_groups)?, count)
            .context(WRITE_FAILED)
    }

    fn finish(&mut self) -> Result<()> {
        let written = self.out.write_all(self.header.as_bytes());
        written
            .and_then(|()| self.out.flush())
            .context(WRITE_FAILED)
    }
}

fn is_formula(word: &str) -> bool {
    let signs = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    word.starts_with('\t') || word.trim_start().starts_with(signs)
}

/// Whether a spreadsheet would take the word for a number, date or time and show something else:
/// `007`, `1e5`, `3/4`, `1.50`, but not `2024` or `3.75`.
fn is_reformatted(word: &str) -> bool {
    let looks_numeric = word.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && word.contains(|c: char| c.is_ascii_digit())
        && word.bytes().all(|b| b"0123456789.,:/+-%eE".contains(&b));
    // From 12 digits on, Excel shows an exponent.
    let survives = || word.len() < 12 && word.parse::<f64>().is_ok_and(|n| n.to_string() == word);
    looks_numeric && !survives()
}
