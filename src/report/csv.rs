//! CSV for spreadsheets.

use std::io::Write;

use anyhow::{Context, Result};

use super::as_text;
use crate::record::{Sink, WRITE_FAILED};

/// Without the BOM, Excel reads the file in the system's legacy encoding.
const HEADER: &str = "\u{feff}word,count\r\n";

pub struct Csv<W> {
    out: W,
    /// Empty once written. It waits for the first row so that a failed run prints nothing.
    header: &'static str,
}

impl<W> Csv<W> {
    pub fn new(out: W) -> Self {
        Self {
            out,
            header: HEADER,
        }
    }
}

impl<W: Write + Send> Sink for Csv<W> {
    fn add(&mut self, word: &[u8], count: u64) -> Result<()> {
        let header = std::mem::take(&mut self.header);
        let word = as_text(word);
        // A spreadsheet may drop control characters, as LibreOffice does with NUL, and then read
        // what is left. Looking past apostrophes keeps `=1` and `'=1` apart.
        let is_dropped = |c: char| c.is_control() && c != '\t';
        let visible = if word.contains(is_dropped) {
            word.replace(is_dropped, "").into()
        } else {
            word.clone()
        };
        let bare = visible.trim_start_matches('\'');
        let guard = if is_formula(bare) || is_reformatted(bare) {
            "'"
        } else {
            ""
        };
        // In some locales a semicolon or a TAB would start a new cell.
        if word.contains([',', '"', ';', '\t']) {
            let word = word.replace('"', "\"\"");
            write!(self.out, "{header}\"{guard}{word}\",{count}\r\n")
        } else {
            write!(self.out, "{header}{guard}{word},{count}\r\n")
        }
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
