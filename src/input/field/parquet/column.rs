//! The strings of one column in one row group.

use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::ParquetError;
use parquet::file::reader::RowGroupReader;

use super::pages::Checked;
use crate::MAX_WORD;
use crate::input::filling::Filling;

/// Rows taken from a column at a time. Each keeps its whole page in memory.
pub const ROWS: usize = 32;

pub struct Column {
    reader: ColumnReaderImpl<ByteArrayType>,
    /// The level of an entry that has a value.
    defined: i16,
    values: Vec<ByteArray>,
    /// One for each entry, or empty if all are 0.
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl Column {
    pub fn open(group: &dyn RowGroupReader, number: usize) -> Result<Self, ParquetError> {
        let column = group.metadata().column(number).column_descr_ptr();
        let highest_levels = [column.max_rep_level(), column.max_def_level()];
        let pages = Checked {
            pages: group.get_column_page_reader(number)?,
            kinds_of_level: highest_levels.iter().filter(|&&level| level > 0).count(),
        };
        Ok(Self {
            defined: column.max_def_level(),
            reader: ColumnReaderImpl::new(column, Box::new(pages)),
            values: Vec::new(),
            definitions: Vec::new(),
            repetitions: Vec::new(),
        })
    }

    fn read(&mut self, rows: usize) -> Result<usize, ParquetError> {
        self.values.clear();
        self.definitions.clear();
        self.repetitions.clear();
        let (definitions, repetitions) = (Some(&mut self.definitions), Some(&mut self.repetitions));
        Ok(self
            .reader
            .read_records(rows, definitions, repetitions, &mut self.values)?
            .0)
    }

    pub fn fetch(&mut self, rows: usize) -> Result<(), ParquetError> {
        match self.read(rows)? == rows {
            true => Ok(()),
            false => Err(ParquetError::EOF("a column has too few rows".into())),
        }
    }

    pub fn expect_end(&mut self) -> Result<(), ParquetError> {
        match self.read(1)? {
            0 => Ok(()),
            _ => Err(ParquetError::General("a column has too many rows".into())),
        }
    }

    /// Returns a bit for each fetched row that has no value, or the row of a value that is too long.
    pub fn append(&self, first_row: u64, text: &mut Filling) -> Result<u32, u64> {
        let (mut values, mut rows, mut lacking) = (self.values.iter(), 0, 0u32);
        for entry in 0..self.values.len().max(self.definitions.len()) {
            if entry == 0 || self.repetitions.get(entry).is_none_or(|&level| level == 0) {
                text.start_record(first_row + rows);
                lacking |= 1 << (rows % ROWS as u64);
                rows += 1;
            }
            if self
                .definitions
                .get(entry)
                .is_none_or(|&level| level == self.defined)
                && let Some(value) = values.next()
            {
                if value.len() > MAX_WORD {
                    return Err(first_row + rows - 1);
                }
                text.push(value.data());
                lacking &= !(1 << ((rows - 1) % ROWS as u64));
            }
        }
        Ok(lacking)
    }
}
