//! From totals to the answer: filter, rank, format.

mod chart;
mod csv;
mod json;
mod label;
mod picture;
mod rank;

use std::borrow::Cow;
use std::io::{BufWriter, Write};

use anyhow::Result;

use crate::record::{Sink, Writer};
use crate::sum::Wanted;
use chart::Chart;
use csv::Csv;
use json::Json;
pub use picture::Drawing;
use picture::Picture;
use rank::Top;

#[derive(Clone, Copy)]
pub enum Format {
    Tsv { separator: u8 },
    Json,
    Csv,
    Chart { columns: usize },
    Picture(Drawing),
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// Rank by count, and keep this many words.
    pub top: Option<usize>,
    pub min_count: u64,
    pub format: Format,
}

impl Settings {
    pub fn wanted(self) -> Wanted {
        Wanted {
            top: self.top.unwrap_or(usize::MAX),
            min_count: self.min_count,
        }
    }

    /// The most words that the report holds.
    pub fn held_words(self) -> usize {
        let is_chart = matches!(self.format, Format::Chart { .. });
        self.top.unwrap_or(if is_chart { usize::MAX } else { 0 })
    }

    /// The chain of stages that takes totals and writes the answer to `out`.
    pub fn open<'a>(
        self,
        out: impl Write + Send + 'a,
        mut for_holding: usize,
    ) -> Box<dyn Sink + 'a> {
        let mut sink: Box<dyn Sink> = match self.format {
            Format::Tsv { separator } => Box::new(Writer::new(out, separator)),
            Format::Json => Box::new(Json::new(BufWriter::new(out))),
            Format::Csv => Box::new(Csv::new(BufWriter::new(out))),
            Format::Chart { columns } => {
                // The ranking and the chart each hold the words.
                for_holding /= if self.top.is_some() { 2 } else { 1 };
                Box::new(Chart::new(BufWriter::new(out), columns, for_holding))
            }
            Format::Picture(drawing) => Box::new(Picture::new(out, drawing)),
        };
        if let Some(keep) = self.top {
            sink = Box::new(Top::new(sink, keep, for_holding));
        }
        if self.min_count > 0 {
            sink = Box::new(AtLeast(self.min_count, sink));
        }
        sink
    }
}

struct AtLeast<'a>(u64, Box<dyn Sink + 'a>);

impl Sink for AtLeast<'_> {
    fn add(&mut self, word: &[u8], count: u64) -> Result<()> {
        if count < self.0 {
            return Ok(());
        }
        self.1.add(word, count)
    }

    fn finish(&mut self) -> Result<()> {
        self.1.finish()
    }
}

/// Bytes that are not UTF-8 are spelled `\xNN`: U+FFFD would make different words look the same.
fn as_text(word: &[u8]) -> Cow<'_, str> {
    let spell =
        |chunk: std::str::Utf8Chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    str::from_utf8(word).map_or_else(|_| word.utf8_chunks().map(spell).collect(), Cow::from)
}
