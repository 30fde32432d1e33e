//! Finds the columns of the fields.

use anyhow::{Result, bail, ensure};
use parquet::basic::{Compression, ConvertedType, LogicalType, Type};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::schema::types::ColumnDescriptor;

use crate::input::fields::Fields;

/// Writers wrap a list in these levels, which a field's name leaves out.
const LIST_WRAPPINGS: [&str; 5] = [
    ".list.element.",
    ".list.item.",
    ".bag.array_element.",
    ".bag.array.",
    ".array.",
];

/// Returns the number of each field's column, unless it has no values.
pub fn find_columns(file: &ParquetMetaData, fields: &Fields) -> Result<Vec<Option<usize>>> {
    // A writer that has no rows may not know their fields either.
    if file.file_metadata().num_rows() == 0
        && file.row_groups().iter().all(|group| group.num_rows() == 0)
    {
        return Ok(Vec::new());
    }
    let columns = file.file_metadata().schema_descr().columns();
    let names: Vec<_> = columns.iter().map(|column| dotted_name(column)).collect();
    let find = |(field, wanted): (usize, &String)| {
        let Some(number) = names.iter().position(|name| name == wanted) else {
            let mut alternatives = fields.names.iter().enumerate().filter(|(other, _)| {
                fields.is_text(field) && fields.alternatives[field] >> other & 1 == 1
            });
            ensure!(
                alternatives.any(|(_, name)| names.contains(name)),
                fields.absent(!(1 << field), &names)
            );
            return Ok(None);
        };
        let column = &columns[number];
        if is_all_null(file, number) {
            return Ok(None);
        }
        check_codecs(file, number)?;
        let is_string = column.physical_type() == Type::BYTE_ARRAY
            && column.converted_type() != ConvertedType::DECIMAL;
        ensure!(
            is_string || !fields.is_text(field),
            "the column {wanted:?} holds no text; name a column of strings with --field"
        );
        ensure!(
            fields.group != Some(field)
                || (column.max_rep_level() == 0 && (is_string || is_plain_value(column))),
            "the column {wanted:?} is not one string, number or boolean, so it cannot be a group"
        );
        Ok(Some(number))
    };
    fields.names.iter().enumerate().map(find).collect()
}

/// Dates, times and decimals are stored as integers too, which would mean nothing to a reader.
fn is_plain_value(column: &ColumnDescriptor) -> bool {
    use ConvertedType::*;
    matches!(
        column.physical_type(),
        Type::BOOLEAN | Type::INT32 | Type::INT64 | Type::FLOAT | Type::DOUBLE
    ) && matches!(
        column.logical_type_ref(),
        None | Some(LogicalType::Integer { .. })
    ) && matches!(
        column.converted_type(),
        NONE | INT_8 | INT_16 | INT_32 | INT_64 | UINT_8 | UINT_16 | UINT_32 | UINT_64
    )
}

/// A writer that sees only nulls cannot know their type. pyarrow then gives the column a type of
/// its own, and others any that they like.
fn is_all_null(file: &ParquetMetaData, number: usize) -> bool {
    let column = file.file_metadata().schema_descr().column(number);
    let mut chunks = file
        .row_groups()
        .iter()
        .filter_map(|group| group.columns().get(number));
    let nulls = |chunk: &ColumnChunkMetaData| chunk.statistics()?.null_count_opt();
    column.physical_type() != Type::BYTE_ARRAY
        && (column.logical_type_ref() == Some(&LogicalType::Unknown)
            || chunks.all(|chunk| nulls(chunk) == Some(chunk.num_values() as u64)))
}

fn check_codecs(file: &ParquetMetaData, number: usize) -> Result<()> {
    for chunk in file
        .row_groups()
        .iter()
        .filter_map(|group| group.columns().get(number))
    {
        match chunk.compression() {
            Compression::LZO => bail!(
                "is compressed with LZO, which cannot be read; write it again with Snappy or zstd"
            ),
            #[cfg(not(feature = "zstd"))]
            Compression::ZSTD(_) => return Err(crate::missing_feature("zstd")),
            _ => {}
        }
    }
    Ok(())
}

/// Returns the name that the field would have in JSON.
fn dotted_name(column: &ColumnDescriptor) -> String {
    let mut name = column.path().string() + ".";
    if column.max_rep_level() > 0 {
        for wrapping in LIST_WRAPPINGS {
            while name.contains(wrapping) {
                name = name.replace(wrapping, ".");
            }
        }
    }
    name.pop();
    name
}
