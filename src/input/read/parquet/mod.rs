//! Parquet: reads the wanted columns, and no others, of the row groups that start in a byte range.

mod column;
mod file;
mod group;
mod guard;
mod pages;
mod schema;

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::builder::Builder;
use super::parser::{Blocks, Next};
use crate::MAX_WORD;
use crate::input::block::Block;
use crate::input::options::Options;
use crate::input::origin::{Location, Origin};
use crate::input::seekable::Seekable;
use crate::input::tally::Tally;
use column::Column;
use file::File;
use group::GroupColumn;
use guard::guarded;

/// Once it has freed an allocation of this size, glibc reuses the memory of pages, and does not map
/// new memory for each.
const LARGER_THAN_A_PAGE: usize = 16 << 20;

/// Writers put at most this many rows into a row group.
const MOST_NULL_ROWS: u64 = 64 << 20;

pub struct Parquet<'a> {
    file: SerializedFileReader<File>,
    origin: Arc<Origin>,
    options: &'a Options,
    block_size: usize,
    /// Each field is in the column with this number. A field that holds nothing but nulls has none.
    wanted: Vec<Option<usize>>,
    /// These are the row groups that are still to be read, with the numbers of their rows.
    row_groups: std::vec::IntoIter<(usize, Range<u64>)>,
    /// These are the current row group's columns, each after its field, and the rows that are left of
    /// it.
    columns: Vec<(usize, Column<ByteArrayType>)>,
    group: Option<Box<dyn GroupColumn>>,
    rows: Range<u64>,
}

impl<'a> Parquet<'a> {
    pub fn open(
        origin: Origin,
        file: Option<Arc<dyn Seekable>>,
        range: Range<u64>,
        options: &'a Options,
        block_size: usize,
    ) -> Result<Self> {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(
            LARGER_THAN_A_PAGE,
        )));
        let file = file.context("Parquet needs a file that can be read at any offset")?;
        let size = file.size()?;
        let file = guarded(|| SerializedFileReader::new(File { file, size }))?;
        let wanted = schema::find_columns(file.metadata(), &options.fields)?;
        let first_column = wanted.iter().flatten().next().copied().unwrap_or(0);
        let (mut groups, mut rows_before) = (Vec::new(), 0u64);
        for (number, group) in file.metadata().row_groups().iter().enumerate() {
            let rows = rows_before..rows_before.saturating_add(group.num_rows() as u64);
            rows_before = rows.end;
            // Whatever a damaged file says, exactly one byte range has to hold this offset.
            let start = guarded(|| {
                Ok(group
                    .columns()
                    .get(first_column)
                    .map_or(0, |column| column.byte_range().0))
            })?;
            if range.contains(&start.min(size - 1)) {
                groups.push((number, rows));
            }
        }
        Ok(Self {
            file,
            origin: origin.into(),
            options,
            block_size,
            wanted,
            row_groups: groups.into_iter(),
            group: None,
            columns: Vec::new(),
            rows: 0..0,
        })
    }

    /// Goes on to a row group that has rows left, and returns false if there is none.
    fn find_rows(&mut self) -> Result<bool> {
        while self.rows.is_empty() {
            for (_, mut column) in self.columns.drain(..) {
                column.expect_end()?;
            }
            if let Some(mut column) = self.group.take() {
                column.expect_end()?;
            }
            let Some((number, rows)) = self.row_groups.next() else {
                return Ok(false);
            };
            let row_group = guarded(|| self.file.get_row_group(number))?;
            for (field, column) in self.wanted.iter().enumerate() {
                let Some(column) = *column else { continue };
                if self.options.fields.is_text(field) {
                    self.columns
                        .push((field, Column::open(&*row_group, column)?));
                }
                if self.options.fields.group == Some(field) {
                    self.group = Some(group::open(&*row_group, column)?);
                }
            }
            self.rows = rows;
        }
        Ok(true)
    }
}

impl Blocks for Parquet<'_> {
    fn next(&mut self, block: &mut Block, tally: &mut Tally) -> Result<Next> {
        if !self.find_rows().with_context(|| self.origin.to_string())? {
            return Ok(Next::End);
        }
        let mut text = Builder::new(block, &self.origin, self.options, tally);
        if self.columns.is_empty() && self.group.is_none() {
            // No column bears the number of rows out, so it may be any that damage has made it.
            self.rows.end = self
                .rows
                .end
                .min(self.rows.start.saturating_add(MOST_NULL_ROWS));
        }
        // Rows without text take memory too, so their number also ends a block.
        let most_rows = (self.block_size / size_of::<[u64; 2]>()).max(1);
        for row in self.rows.by_ref().take(most_rows) {
            text.start_record(row + 1);
            let location = || Location::of_line(&self.origin, row + 1).to_string();
            if let Some(column) = &mut self.group {
                column.append_row(text.group()).with_context(location)?;
            }
            let (mut with_text, mut len) = (0, 0);
            for (field, column) in &mut self.columns {
                let push = |value: &ByteArray| {
                    len += value.len();
                    ensure!(len <= MAX_WORD, "a record is longer than 64 MiB");
                    text.push(value.data());
                    Ok(())
                };
                if column.next_row(push).with_context(location)? {
                    with_text |= self.options.fields.alternatives[*field];
                }
            }
            text.end_record(self.options.fields.all(), with_text);
            if text.len() + text.group().len() >= self.block_size {
                break;
            }
        }
        text.finish();
        Ok(Next::Text)
    }
}
