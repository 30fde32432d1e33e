//! Parquet: reads the wanted columns, and no others.

mod column;
mod file;
mod pages;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use parquet::basic::{ConvertedType, Type};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::Fields;
use crate::input::block::Origin;
use crate::input::damage;
use crate::input::filling::Filling;
use crate::input::stored::Stored;
use crate::input::worker::Worker;
use column::{Column, ROWS};
use file::File;

/// Passes on the text of the row groups that start in `share`.
pub fn read(
    worker: &mut Worker,
    stored: Arc<dyn Stored>,
    share: Range<u64>,
    origin: Origin,
) -> Result<()> {
    // Once it has freed a block this large, glibc reuses the memory of pages and maps no new.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    let origin = Arc::new(origin);
    let name = &origin.name;
    let size = guarded(name, || Ok(stored.size()?))?;
    let file = guarded(name, || SerializedFileReader::new(File { stored, size }))?;
    let schema = file.metadata().file_metadata().schema_descr();
    let names: Vec<_> = schema
        .columns()
        .iter()
        .map(|column| dotted_name(column))
        .collect();
    let columns = find_columns(&worker.feed.input.fields, &names)
        .map_err(|absent| anyhow!("{name}: {absent}"))?;
    for &column in &columns {
        let kind = schema.column(column);
        ensure!(
            kind.physical_type() == Type::BYTE_ARRAY
                && kind.converted_type() != ConvertedType::DECIMAL,
            "{name}: the column {:?} holds no text; name a column of strings with --field",
            names[column]
        );
    }

    let mut rows_before = 0u64;
    for (number, group) in file.metadata().row_groups().iter().enumerate() {
        let rows = rows_before..rows_before.saturating_add(group.num_rows() as u64);
        rows_before = rows.end;
        // Whatever a damaged file says, exactly one share has to hold this.
        let start = guarded(name, || Ok(group.column(columns[0]).byte_range().0))?;
        if share.contains(&start.min(size - 1)) {
            let group = guarded(name, || file.get_row_group(number))?;
            let open = |&column: &usize| guarded(name, || Column::open(&*group, column));
            let mut columns = columns.iter().map(open).collect::<Result<Vec<_>>>()?;
            read_group(worker, &mut columns, rows, &origin)?;
        }
    }
    Ok(())
}

fn read_group(
    worker: &mut Worker,
    columns: &mut [Column],
    mut rows: Range<u64>,
    origin: &Arc<Origin>,
) -> Result<()> {
    let name = &origin.name;
    while !rows.is_empty() {
        let mut text = Filling::new(&mut worker.block, origin.clone());
        // Each row counts as a byte, so that nulls too make a block end.
        let most_rows = rows
            .start
            .saturating_add(worker.feed.input.block_size as u64);
        while rows.start < rows.end.min(most_rows) && text.len() < worker.feed.input.block_size {
            let count = (rows.end - rows.start).min(ROWS as u64) as usize;
            let mut lacking = 0;
            for column in &mut *columns {
                guarded(name, || column.fetch(count))?;
                lacking |= column
                    .append(rows.start + 1, &mut text)
                    .map_err(|row| anyhow!("{name}:{row}: a record is longer than 64 MiB"))?;
            }
            worker.notes.records_without_field += u64::from(lacking.count_ones());
            rows.start += count as u64;
        }
        drop(text);
        worker.pass_on(true)?;
    }
    for column in columns {
        guarded(name, || column.expect_end())?;
    }
    Ok(())
}

fn find_columns(fields: &Fields, names: &[String]) -> Result<Vec<usize>, String> {
    let find = |(field, wanted): (usize, &String)| {
        let column = names.iter().position(|name| name == wanted);
        column.ok_or_else(|| fields.absent(!(1 << field), names))
    };
    fields.names.iter().enumerate().map(find).collect()
}

/// The name that the field would have in JSON: without the levels that writers wrap a list in.
fn dotted_name(column: &ColumnDescriptor) -> String {
    let mut name = column.path().string() + ".";
    if column.max_rep_level() > 0 {
        for wrapping in [
            ".list.element.",
            ".list.item.",
            ".bag.array_element.",
            ".bag.array.",
            ".array.",
        ] {
            while name.contains(wrapping) {
                name = name.replace(wrapping, ".");
            }
        }
    }
    name.pop();
    name
}

/// The library meets some damage with a panic.
fn guarded<T>(name: &str, call: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let cause = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it contradicts itself".into(),
    };
    if cause.contains("feature") {
        bail!(
            "{name}: {cause}; write the file again with snappy, or use a build with that Cargo feature"
        );
    }
    bail!("{name}: {}", damage::describe("Parquet", cause))
}
