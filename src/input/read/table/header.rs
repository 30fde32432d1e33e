//! Finds a table's delimiter, its header, and the columns of the fields.
//!
//! People put titles above a header, and a row of data may hold a field's name. So a row can be
//! the header only if it is wider than all rows above it, where a row's width reaches to its last
//! cell that is not blank.

use std::cmp::Reverse;

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;

use super::cells::Syntax;
use crate::input::fields::{FieldSet, Fields};

/// The header has to lie within this many bytes.
pub const HEADER_WITHIN: usize = 1 << 20;

/// This many rows with text may stand above the header.
const MOST_TITLES: usize = 20;

const HIVE_DELIMITER: u8 = 1;
const HIVE_CURE: &str = "for Hive's delimiter, add --delimiter '\\x01'";

/// How a table is laid out.
pub struct Columns {
    pub syntax: Syntax,
    pub count: usize,
    /// Each field is in this column.
    pub of_fields: Vec<usize>,
    /// The rows of data start at this offset.
    pub start: usize,
}

/// Describes one of the first rows that are not blank.
struct Sample {
    syntax: Syntax,
    cells: Vec<String>,
    width: usize,
    follows_blank: bool,
    end: usize,
}

impl Sample {
    /// Another letter case will do if no name is exact.
    fn columns_named(&self, field: &str) -> Vec<usize> {
        let matching = |matches: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.cells.len())
                .filter(|&at| matches(&self.cells[at]))
                .collect()
        };
        let exact = matching(&|name| name == field.trim());
        if !exact.is_empty() {
            return exact;
        }
        matching(&|name| name.to_lowercase() == field.trim().to_lowercase())
    }

    fn found(&self, fields: &Fields) -> FieldSet {
        let bit =
            |(at, name): (usize, &String)| u64::from(!self.columns_named(name).is_empty()) << at;
        fields.names.iter().enumerate().map(bit).sum()
    }
}

/// Reads the first rows. A head that is not the whole file may end in a row that is cut off.
fn samples(head: &[u8], syntax: Syntax) -> Vec<Sample> {
    let (mut samples, mut end, mut follows_blank) = (Vec::new(), 0, false);
    while end < head.len() && samples.len() <= MOST_TITLES {
        let mut cells = Vec::new();
        let row = syntax.row(&head[end..], |cell| {
            let mut text = Vec::new();
            cell.append_to(&mut text);
            cells.push(text.to_str_lossy().trim().to_owned());
        });
        match row {
            Ok(row) if row.has_line_end || head.len() < HEADER_WITHIN => end += row.len,
            _ => break,
        }
        let width = cells
            .iter()
            .rposition(|cell: &String| !cell.is_empty())
            .map_or(0, |last| last + 1);
        if width > 0 {
            samples.push(Sample {
                syntax,
                cells,
                width,
                follows_blank,
                end,
            });
        }
        follows_blank = width == 0;
    }
    samples
}

/// Yields the rows that can be the header, each with its width if the rows below it bear that out.
fn candidates(samples: &[Sample]) -> impl Iterator<Item = (&Sample, usize)> {
    samples.iter().enumerate().filter_map(|(at, row)| {
        let (above, below) = (&samples[..at], &samples[at + 1..]);
        let widest = above.iter().map(|title| title.width).max().unwrap_or(0);
        // Above a single column, only a blank row sets a title apart.
        let stands_out = row.width > widest || (row.width == 1 && widest == 1 && row.follows_blank);
        let is_title = row.width == 1 && below.iter().any(|later| later.width > 1);
        let fits = |later: &Sample| (later.width..=later.cells.len()).contains(&row.cells.len());
        let is_borne_out = row.width > 1 && below.first().is_some_and(fits);
        (stands_out && !is_title).then_some((row, if is_borne_out { row.width } else { 0 }))
    })
}

/// Finds the header under one of the `syntaxes`. A file without any text has none.
pub fn by_header(head: &[u8], syntaxes: &[Syntax], fields: &Fields) -> Result<Option<Columns>> {
    let samples: Vec<_> = syntaxes
        .iter()
        .map(|&syntax| samples(head, syntax))
        .collect();
    let candidates = || samples.iter().flat_map(|samples| candidates(samples));
    let headers = candidates().filter(|(row, _)| row.found(fields) == fields.all());
    let Some((header, _)) =
        headers.max_by_key(|&(row, width)| (width, Reverse(row.end), row.cells.len()))
    else {
        let Some((likeliest, _)) =
            candidates().max_by_key(|(row, _)| (row.found(fields).count_ones(), row.width))
        else {
            ensure!(
                head.len() < HEADER_WITHIN && !head.contains(&b'"'),
                "has no header that can be read within 1 MiB"
            );
            return Ok(None);
        };
        bail!(
            "{}; {}",
            fields.absent(likeliest.found(fields), &likeliest.cells),
            cure_for(likeliest)
        );
    };
    let column_of = |field: &String| match *header.columns_named(field) {
        [column] => Ok(column),
        _ => bail!("several columns are called {field:?}; rename one"),
    };
    let mut syntax = header.syntax;
    if header.cells.len() == 1 && syntax.has_quotes && syntaxes.len() > 1 {
        // A single column does not show its delimiter, so any of them may be text.
        syntax.delimiter = b'\n';
    }
    let of_fields = fields.names.iter().map(column_of).collect::<Result<_>>()?;
    Ok(Some(Columns {
        syntax,
        count: header.cells.len(),
        of_fields,
        start: header.end,
    }))
}

fn cure_for(header: &Sample) -> String {
    let has = |is_it: &dyn Fn(&str) -> bool| header.cells.iter().any(|cell| is_it(cell));
    if !header.syntax.has_quotes && has(&|cell| cell.starts_with('"')) {
        "for quoted cells, add --from csv".into()
    } else if has(&|cell| cell.contains(char::from(HIVE_DELIMITER))) {
        format!("{HIVE_CURE}, and without a header, --no-header")
    } else if header.cells.len() == 1 {
        "if it has no header, add --no-header, and for another delimiter, --delimiter".into()
    } else {
        "if it has no header, add --no-header".into()
    }
}

/// Takes the fields for the numbers of columns, from 1. The table has as many columns as most of
/// its first rows have cells.
pub fn by_numbers(head: &[u8], syntax: Syntax, fields: &Fields) -> Result<Option<Columns>> {
    let samples = samples(head, syntax);
    let support = |row: &&Sample| {
        samples
            .iter()
            .filter(|other| other.cells.len() == row.cells.len())
            .count()
    };
    let Some(usual) = samples.iter().rev().max_by_key(support) else {
        ensure!(
            head.len() < HEADER_WITHIN && !head.contains(&b'"'),
            "its first row does not end, or a quote in it never closes"
        );
        return Ok(None);
    };
    let count = usual.cells.len();
    ensure!(
        count > 1 || !usual.cells[0].contains(char::from(HIVE_DELIMITER)),
        HIVE_CURE
    );
    let column_of = |field: &String| match field.parse::<usize>() {
        Ok(number) if (1..=count).contains(&number) => Ok(number - 1),
        _ => bail!(
            "its rows have {count} cell(s), so there is no field {field}; for another delimiter, add --delimiter"
        ),
    };
    let of_fields = fields.names.iter().map(column_of).collect::<Result<_>>()?;
    Ok(Some(Columns {
        syntax,
        count,
        of_fields,
        start: 0,
    }))
}
