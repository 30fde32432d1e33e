//! What a reader yields: blocks of text, or blocks of records that any thread can parse.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::builder::{Builder, Outcome};
use super::table::Table;
use super::{json, wet};
use crate::input::block::Block;
use crate::input::options::Options;
use crate::input::tally::Tally;

/// Reads one file, a block at a time.
pub trait Blocks {
    /// Fills `block`, and says what it then holds.
    fn next(&mut self, block: &mut Block, tally: &mut Tally) -> Result<Next>;
}

pub enum Next {
    End,
    Text,
    /// The block holds whole records, which this parser has yet to take the text from.
    Records(Parser),
}

pub enum Parser {
    JsonLines,
    /// The records lie at these ranges of the block.
    JsonStream(Vec<Range<usize>>),
    Table(Arc<Table>),
    Wet,
}

impl Parser {
    /// Replaces `text` with the text of the fields in the block `records`.
    pub fn extract(
        &self,
        records: &Block,
        text: &mut Block,
        options: &Options,
        tally: &mut Tally,
    ) -> Result<Outcome> {
        let mut builder = Builder::new(text, &records.origin, options, tally);
        match self {
            Self::JsonLines => json::extract_lines(records, &mut builder)?,
            Self::JsonStream(ranges) => json::extract_records(records, ranges, &mut builder)?,
            Self::Table(table) => table.extract(records, &mut builder)?,
            Self::Wet => wet::extract(records, &mut builder)?,
        }
        Ok(builder.finish())
    }

    /// Returns the fields that the first of the `records` have, for an error message.
    pub fn field_names(&self, records: &Block) -> Vec<String> {
        match self {
            Self::JsonLines => {
                json::dotted_names(json::lines(records.text()).map(|(_, line)| line))
            }
            Self::JsonStream(ranges) => {
                json::dotted_names(ranges.iter().map(|range| &records.text()[range.clone()]))
            }
            Self::Wet => wet::header_names(records.text()),
            // The header has already shown that the fields are there.
            Self::Table(_) => Vec::new(),
        }
    }
}
