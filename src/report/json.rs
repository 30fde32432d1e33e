//! One JSON array, an object a line.

use std::io::{self, Write};

use anyhow::{Context, Result};

use super::row::{as_text, parts};
use crate::record::{Sink, WRITE_FAILED};

pub struct Json<W> {
    out: W,
    has_groups: bool,
    is_empty: bool,
}

impl<W: Write> Json<W> {
    pub fn new(out: W, has_groups: bool) -> Self {
        Self {
            out,
            has_groups,
            is_empty: true,
        }
    }

    fn write_row(&mut self, (word, group): (&[u8], Option<&[u8]>), count: u64) -> io::Result<()> {
        let is_first = std::mem::take(&mut self.is_empty);
        self.out.write_all(if is_first { b"[" } else { b"," })?;
        self.out.write_all(b"\n  {\"word\": ")?;
        serde_json::to_writer(&mut self.out, &as_text(word))?;
        if let Some(group) = group {
            self.out.write_all(b", \"group\": ")?;
            serde_json::to_writer(&mut self.out, &as_text(group))?;
        }
        write!(self.out, ", \"count\": {count}}}")
    }
}

impl<W: Write + Send> Sink for Json<W> {
    fn add(&mut self, key: &[u8], count: u64) -> Result<()> {
        self.write_row(parts(key, self.has_groups)?, count)
            .context(WRITE_FAILED)
    }

    fn finish(&mut self) -> Result<()> {
        let end = if self.is_empty { "[]" } else { "\n]" };
        let written = writeln!(self.out, "{end}");
        written
            .and_then(|()| self.out.flush())
            .context(WRITE_FAILED)
    }
}
