//! The reader of the formats whose records are written as text.
//!
//! It parses blocks itself until it has seen every field, and after that leaves the parsing to
//! whichever thread takes a block. So it alone can tell that a file lacks a field.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::builder::Outcome;
use super::cut::{Cut, End, Fault, Framing};
use super::cutter::Cutter;
use super::json::Stream;
use super::parser::{Blocks, Next, Parser};
use super::table::Table;
use super::wet;
use crate::MAX_WORD;
use crate::input::block::Block;
use crate::input::options::Options;
use crate::input::tally::Tally;

/// Finds the ends of a format's records.
pub enum Framer {
    JsonLines,
    JsonStream(Stream),
    Table(Arc<Table>),
    Wet,
}

impl Framer {
    /// Returns the parser for the block that was framed last.
    fn parser(&mut self) -> Parser {
        match self {
            Self::JsonLines => Parser::JsonLines,
            Self::JsonStream(stream) => Parser::JsonStream(std::mem::take(&mut stream.records)),
            Self::Table(table) => Parser::Table(table.clone()),
            Self::Wet => Parser::Wet,
        }
    }
}

impl Framing for Framer {
    fn find_end(&mut self, text: &[u8]) -> Result<Option<End>, Fault> {
        let len = match self {
            Self::JsonLines => Cut::LINES.find(text).map(|end| end.len),
            Self::JsonStream(stream) => Some(stream.scan(text)?),
            Self::Wet => Some(wet::whole_records(text)?),
            Self::Table(table) => table.syntax.whole_rows(text),
        };
        Ok(len.filter(|&len| len > 0).map(|len| End {
            len,
            is_unfinished: false,
        }))
    }

    fn finish(&mut self, rest: &[u8]) -> Result<(), Fault> {
        match self {
            Self::JsonStream(stream) => stream.finish(rest),
            Self::Wet => wet::finish(rest),
            _ => Ok(()),
        }
    }

    fn limit(&self) -> (usize, String) {
        let hint = if matches!(self, Self::Table(_) | Self::JsonStream(_)) {
            ", or a quote in it never closes"
        } else {
            ""
        };
        (MAX_WORD, format!("a record is longer than 64 MiB{hint}"))
    }
}

/// Opens the part of a file that follows the reader's own byte range.
pub type Rest<'a> = Box<dyn FnOnce() -> Result<Cutter<'a>> + 'a>;

pub struct Records<'a> {
    cutter: Cutter<'a>,
    framer: Framer,
    options: &'a Options,
    /// The check ends when every field has been seen.
    check: Option<FieldCheck<'a>>,
}

#[derive(Default)]
struct FieldCheck<'a> {
    /// This sums up all blocks so far.
    outcome: Outcome,
    /// The first records have these fields.
    names: Vec<String>,
    records: Block,
    rest: Option<Rest<'a>>,
}

impl<'a> Records<'a> {
    pub fn new(
        cutter: Cutter<'a>,
        framer: Framer,
        options: &'a Options,
        checks_fields: bool,
        rest: Option<Rest<'a>>,
    ) -> Self {
        let check = checks_fields.then(|| FieldCheck {
            rest,
            ..FieldCheck::default()
        });
        Self {
            cutter,
            framer,
            options,
            check,
        }
    }

    /// Parses the next block into `text`, and returns false at the end of the cutter.
    fn parse_next(&mut self, text: &mut Block, tally: &mut Tally) -> Result<bool> {
        let Some(check) = &mut self.check else {
            return Ok(false);
        };
        if !self.cutter.fill(&mut check.records, &mut self.framer)? {
            return Ok(false);
        }
        let parser = self.framer.parser();
        check
            .outcome
            .add(parser.extract(&check.records, text, self.options, tally)?);
        if check.outcome.found == self.options.fields.all() {
            self.check = None;
        } else if check.names.is_empty() {
            check.names = parser.field_names(&check.records);
        }
        Ok(true)
    }

    /// Searches the rest of the file for the missing fields. Its text is for other readers to count.
    fn finish_check(&mut self, scratch: &mut Block) -> Result<()> {
        if let Some(open) = self.check.as_mut().and_then(|check| check.rest.take()) {
            self.cutter = open()?;
            while self.parse_next(scratch, &mut Tally::default())? {}
        }
        match self.check.take() {
            Some(FieldCheck { outcome, names, .. }) if outcome.records > 0 => {
                bail!(
                    "{}: {}",
                    self.cutter.origin,
                    self.options.fields.absent(outcome.found, &names)
                )
            }
            Some(FieldCheck { outcome, .. }) if outcome.bad > 0 => {
                bail!(
                    "{}: every record is bad; to see why, leave out --skip-bad-records",
                    self.cutter.origin
                )
            }
            _ => Ok(()),
        }
    }
}

impl Blocks for Records<'_> {
    fn next(&mut self, block: &mut Block, tally: &mut Tally) -> Result<Next> {
        if self.check.is_none() {
            let has_more = self.cutter.fill(block, &mut self.framer)?;
            return Ok(if has_more {
                Next::Records(self.framer.parser())
            } else {
                Next::End
            });
        }
        if self.parse_next(block, tally)? {
            return Ok(Next::Text);
        }
        self.finish_check(block).map(|()| Next::End)
    }
}
