//! Reads the values of one column of one row group, a row at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, ensure};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::DataType;
use parquet::file::reader::RowGroupReader;

use super::guard::{damage, guarded};
use super::pages::Checked;

/// At most so many rows are fetched at once. A row of lists may have any number of entries.
const MOST_ROWS: usize = 256;
const MOST_ROWS_OF_LISTS: usize = 8;

pub struct Column<T: DataType> {
    reader: ColumnReaderImpl<T>,
    /// An entry with this definition level has a value.
    defined: i16,
    most_rows: usize,
    /// The pages that have been loaded still hold so many entries.
    unfetched: Arc<AtomicUsize>,
    /// These were fetched last. Each entry has its two levels, unless the column has no such level.
    values: Vec<T::T>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    entries: usize,
    next_entry: usize,
    next_value: usize,
}

impl<T: DataType> Column<T> {
    pub fn open(group: &dyn RowGroupReader, number: usize) -> Result<Self> {
        guarded(|| {
            let column = group.metadata().column(number).column_descr_ptr();
            let highest_levels = [column.max_rep_level(), column.max_def_level()];
            let unfetched = Arc::default();
            let pages = Checked {
                pages: group.get_column_page_reader(number)?,
                kinds_of_level: highest_levels.iter().filter(|&&level| level > 0).count(),
                entries: Arc::clone(&unfetched),
            };
            Ok(Self {
                defined: column.max_def_level(),
                most_rows: if column.max_rep_level() > 0 {
                    MOST_ROWS_OF_LISTS
                } else {
                    MOST_ROWS
                },
                reader: ColumnReaderImpl::new(column, Box::new(pages)),
                unfetched,
                values: Vec::new(),
                definitions: Vec::new(),
                repetitions: Vec::new(),
                entries: 0,
                next_entry: 0,
                next_value: 0,
            })
        })
    }

    /// Fetches some rows, and returns false if there are none left. Each value keeps its whole page
    /// in memory, so a fetch stays within the page that is loaded.
    fn fetch(&mut self) -> Result<bool> {
        self.values.clear();
        self.definitions.clear();
        self.repetitions.clear();
        let rows = self.unfetched.load(Relaxed).clamp(1, self.most_rows);
        let (definitions, repetitions) = (Some(&mut self.definitions), Some(&mut self.repetitions));
        (_, _, self.entries) = guarded(|| {
            self.reader
                .read_records(rows, definitions, repetitions, &mut self.values)
        })?;
        self.unfetched.fetch_sub(self.entries, Relaxed);
        (self.next_entry, self.next_value) = (0, 0);
        Ok(self.entries > 0)
    }

    fn has_row(&mut self) -> Result<bool> {
        Ok(self.next_entry < self.entries || self.fetch()?)
    }

    pub fn expect_end(&mut self) -> Result<()> {
        ensure!(!self.has_row()?, damage("a column has too many rows"));
        Ok(())
    }

    /// Visits the values of the next row, and returns whether it has any.
    #[inline]
    pub fn next_row(&mut self, mut visit: impl FnMut(&T::T) -> Result<()>) -> Result<bool> {
        ensure!(self.has_row()?, damage("a column has too few rows"));
        let first_value = self.next_value;
        loop {
            if self
                .definitions
                .get(self.next_entry)
                .is_none_or(|&level| level == self.defined)
                && let Some(value) = self.values.get(self.next_value)
            {
                visit(value)?;
                self.next_value += 1;
            }
            self.next_entry += 1;
            if self
                .repetitions
                .get(self.next_entry)
                .is_none_or(|&level| level == 0)
            {
                return Ok(self.next_value > first_value);
            }
        }
    }
}
