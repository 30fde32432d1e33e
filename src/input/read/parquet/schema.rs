//! Finds the columns of the fields.

use anyhow::{Result, ensure};
use parquet::basic::{ConvertedType, Type};
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::ColumnDescriptor;

use crate::input::fields::Fields;

/// The levels that writers wrap a list in, which a field's name leaves out.
const LIST_WRAPPINGS: [&str; 5] = [
    ".list.element.",
    ".list.item.",
    ".bag.array_element.",
    ".bag.array.",
    ".array.",
];

/// Returns the number of each field's column.
pub fn find_columns(file: &ParquetMetaData, fields: &Fields) -> Result<Vec<Option<usize>>> {
    let columns = file.file_metadata().schema_descr().columns();
    let names: Vec<_> = columns.iter().map(|column| dotted_name(column)).collect();
    let find = |(field, wanted): (usize, &String)| {
        let Some(number) = names.iter().position(|name| name == wanted) else {
            let mut alternatives = fields
                .names
                .iter()
                .enumerate()
                .filter(|(other, _)| fields.alternatives[field] >> other & 1 == 1);
            ensure!(
                alternatives.any(|(_, name)| names.contains(name)),
                fields.absent(!(1 << field), &names)
            );
            return Ok(None);
        };
        let column = &columns[number];
        ensure!(
            column.physical_type() == Type::BYTE_ARRAY
                && column.converted_type() != ConvertedType::DECIMAL,
            "the column {wanted:?} holds no text; name a column of strings with --field"
        );
        Ok(Some(number))
    };
    fields.names.iter().enumerate().map(find).collect()
}

/// The name that the field would have in JSON.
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
