//! From totals to the report: filter, rank, format.

mod chart;
mod csv;
mod json;
mod label;
mod picture;
mod rank;
mod rank_groups;
mod row;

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
use rank_groups::TopOfGroups;

#[derive(Clone, Copy)]
pub enum Style {
    Tsv { separator: u8 },
    Json,
    Csv,
    Chart { columns: usize },
    Picture(Drawing),
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// Whether each key is a word and a group.
    pub has_groups: bool,
    /// Ranks by count, and keeps this many words, or with groups this many of each.
    pub top: Option<usize>,
    pub min_count: u64,
    pub style: Style,
}

impl Settings {
    pub fn wanted(self) -> Wanted {
        Wanted {
            top: if self.has_groups { None } else { self.top },
            min_count: self.min_count,
        }
    }

    /// Returns the most words that the report holds.
    pub fn held_words(self) -> usize {
        let is_chart = matches!(self.style, Style::Chart { .. });
        match self.top {
            Some(_) if self.has_groups => usize::MAX,
            Some(keep) => keep,
            None if is_chart => usize::MAX,
            None => 0,
        }
    }

    /// Returns the chain of stages that takes totals and writes the report to `out`.
    pub fn open<'a>(
        self,
        out: impl Write + Send + 'a,
        mut for_holding: usize,
    ) -> Result<Box<dyn Sink + 'a>> {
        let has_groups = self.has_groups;
        let mut sink: Box<dyn Sink> = match self.style {
            Style::Tsv { separator } => Box::new(Writer::new(out, separator)),
            Style::Json => Box::new(Json::new(BufWriter::new(out), has_groups)),
            Style::Csv => Box::new(Csv::new(BufWriter::new(out), has_groups)),
            Style::Chart { columns } => {
                // The ranking and the chart each hold the words.
                for_holding /= if self.top.is_some() { 2 } else { 1 };
                Box::new(Chart::new(
                    BufWriter::new(out),
                    columns,
                    has_groups,
                    for_holding,
                ))
            }
            Style::Picture(drawing) => Box::new(Picture::new(out, drawing, has_groups)),
        };
        match self.top {
            Some(keep) if has_groups => sink = Box::new(TopOfGroups::new(sink, keep, for_holding)?),
            Some(keep) => sink = Box::new(Top::new(sink, keep, for_holding)),
            None => {}
        }
        if self.min_count > 0 {
            sink = Box::new(AtLeast(self.min_count, sink));
        }
        Ok(sink)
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
