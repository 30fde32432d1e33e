//! Fills a block with the text of records.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::batch::PADDING;
use crate::input::block::{Block, Record};
use crate::input::fields::{FieldSet, Fields};
use crate::input::options::Options;
use crate::input::origin::{Location, Origin};
use crate::input::tally::{Item, Tally};

/// Sums up what some records were like.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// So many records could be read, and so many were passed over as bad.
    pub records: u64,
    pub bad: u64,
    /// Some record has each of these fields, be it as null.
    pub found: FieldSet,
    /// In so many records, some field has no text.
    lacking: u64,
    text_bytes: u64,
}

impl Outcome {
    pub fn add(&mut self, other: Self) {
        self.records += other.records;
        self.bad += other.bad;
        self.found |= other.found;
        self.lacking += other.lacking;
        self.text_bytes += other.text_bytes;
    }
}

#[derive(Clone, Copy)]
pub struct Checkpoint {
    len: usize,
    records: usize,
    outcome: Outcome,
}

pub struct Builder<'a> {
    block: &'a mut Block,
    pub fields: &'a Fields,
    options: &'a Options,
    pub tally: &'a mut Tally,
    outcome: Outcome,
}

impl<'a> Builder<'a> {
    pub fn new(
        block: &'a mut Block,
        origin: &Arc<Origin>,
        options: &'a Options,
        tally: &'a mut Tally,
    ) -> Self {
        block.buffer.clear();
        block.records.clear();
        block.groups.clear();
        (block.start, block.origin) = (0, origin.clone());
        (block.is_unfinished, block.had_surrogates) = (false, false);
        Self {
            block,
            fields: &options.fields,
            options,
            tally,
            outcome: Outcome::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.block.buffer.len()
    }

    /// Starts the record that lies in this line or row.
    pub fn start_record(&mut self, line: u64) {
        self.block.records.push(Record {
            start: self.len(),
            line,
            group: self.block.groups.len(),
        });
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            len: self.len(),
            records: self.block.records.len(),
            outcome: self.outcome,
        }
    }

    /// Takes back all that was added since the checkpoint.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.block.buffer.truncate(checkpoint.len);
        if let Some(first) = self.block.records.get(checkpoint.records) {
            self.block.groups.truncate(first.group);
        }
        self.block.records.truncate(checkpoint.records);
        self.outcome = checkpoint.outcome;
    }

    /// Ends a record that has the `found` fields, and text in those `with_text`.
    pub fn end_record(&mut self, found: FieldSet, with_text: FieldSet) {
        let lacking = (with_text & self.fields.texts != self.fields.texts).into();
        self.outcome.add(Outcome {
            records: 1,
            found: found | with_text,
            lacking,
            ..Outcome::default()
        });
    }

    /// Fails for a bad record, or passes over it if the user has asked for that.
    pub fn reject(&mut self, location: Location, problem: String) -> Result<()> {
        ensure!(
            self.options.skips_bad_records,
            "{location}: {problem}; or pass over such records with --skip-bad-records"
        );
        self.outcome.bad += 1;
        // The cure is of no more use.
        let cause = problem.split("; ").next().unwrap_or_default().to_owned();
        self.tally.note(Item::BadRecords, location, cause);
        Ok(())
    }

    /// Adds a field's text, which counts as a file of its own would.
    pub fn push(&mut self, text: &[u8]) {
        self.push_with(|out| out.extend_from_slice(text));
    }

    /// Adds the field's text that `append` writes.
    pub fn push_with(&mut self, append: impl FnOnce(&mut Vec<u8>)) {
        let buffer = &mut self.block.buffer;
        let start = buffer.len();
        append(buffer);
        self.outcome.text_bytes += (buffer.len() - start) as u64;
        if buffer.last().is_some_and(|&last| last != b'\n') {
            buffer.push(b'\n');
        }
        if self.options.joins_lines {
            buffer.push(b'\n');
        }
    }

    /// Returns the buffer to which the current record's group is appended, if it has one.
    pub fn group(&mut self) -> &mut Vec<u8> {
        &mut self.block.groups
    }

    /// An escape can name half of a character, which has no UTF-8. U+FFFD is just as long.
    pub fn replace_surrogates(&mut self) {
        for mut rest in [&mut self.block.buffer[..], &mut self.block.groups[..]] {
            while let Some(at) = memchr::memchr(0xed, rest) {
                if let [0xed, 0xa0..=0xbf, 0x80..=0xbf, ..] = rest[at..] {
                    char::REPLACEMENT_CHARACTER.encode_utf8(&mut rest[at..]);
                    self.block.had_surrogates = true;
                }
                rest = &mut rest[at + 1..];
            }
        }
    }

    pub fn finish(self) -> Outcome {
        self.block.len = self.len();
        self.block.buffer.resize(self.block.len + PADDING, 0);
        self.tally.count(Item::Documents, self.outcome.records);
        self.tally.count(Item::TextBytes, self.outcome.text_bytes);
        self.tally.count(Item::LackingField, self.outcome.lacking);
        self.outcome
    }
}
