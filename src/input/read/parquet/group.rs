//! Reads the column to group by, which may be of any plain type.

use std::io::Write;

use anyhow::Result;
use parquet::basic::{SortOrder, Type};
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type,
};
use parquet::file::reader::RowGroupReader;

use super::column::Column;

pub trait GroupColumn {
    /// Appends the next row's value as JSON would write it, and nothing for a null.
    fn append_row(&mut self, out: &mut Vec<u8>) -> Result<()>;

    fn expect_end(&mut self) -> Result<()>;
}

type Spell<T> = fn(&<T as DataType>::T, &mut Vec<u8>) -> std::io::Result<()>;

impl<T: DataType> GroupColumn for (Column<T>, Spell<T>) {
    fn append_row(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let (column, spell) = self;
        column.next_row(|value| Ok(spell(value, out)?)).map(drop)
    }

    fn expect_end(&mut self) -> Result<()> {
        self.0.expect_end()
    }
}

pub fn open(row_group: &dyn RowGroupReader, number: usize) -> Result<Box<dyn GroupColumn>> {
    fn with<T: DataType>(
        row_group: &dyn RowGroupReader,
        number: usize,
        spell: Spell<T>,
    ) -> Result<Box<dyn GroupColumn>> {
        Ok(Box::new((Column::<T>::open(row_group, number)?, spell)))
    }
    let column = row_group.metadata().schema_descr().column(number);
    // Unsigned integers are stored as the signed ones with the same bits.
    match (
        column.physical_type(),
        column.sort_order() == SortOrder::UNSIGNED,
    ) {
        (Type::BOOLEAN, _) => {
            with::<BoolType>(row_group, number, |value, out| write!(out, "{value}"))
        }
        (Type::INT32, false) => {
            with::<Int32Type>(row_group, number, |value, out| write!(out, "{value}"))
        }
        (Type::INT32, true) => with::<Int32Type>(row_group, number, |&value, out| {
            write!(out, "{}", value as u32)
        }),
        (Type::INT64, false) => {
            with::<Int64Type>(row_group, number, |value, out| write!(out, "{value}"))
        }
        (Type::INT64, true) => with::<Int64Type>(row_group, number, |&value, out| {
            write!(out, "{}", value as u64)
        }),
        (Type::FLOAT, _) => {
            with::<FloatType>(row_group, number, |value, out| write!(out, "{value:?}"))
        }
        (Type::DOUBLE, _) => {
            with::<DoubleType>(row_group, number, |value, out| write!(out, "{value:?}"))
        }
        _ => with::<ByteArrayType>(row_group, number, |value, out| out.write_all(value.data())),
    }
}
