//! CSV and TSV with a header.

mod cells;

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;

use super::builder::Builder;
use crate::input::block::Block;
use crate::input::decode::BOM;
use crate::input::fields::{FieldSet, Fields};
use crate::input::options::Options;
use crate::input::origin::{Location, line_feeds};
use cells::{Fault, Syntax};

/// The header has to lie within this many bytes.
pub const HEADER_WITHIN: usize = 1 << 20;

/// Rows with text that may stand above the header.
const MOST_TITLES: usize = 20;

#[derive(Clone, PartialEq)]
pub struct Table {
    pub syntax: Syntax,
    /// For each column, whether it is counted.
    wanted: Vec<bool>,
}

/// A row that may be the header, and its end.
struct Row {
    syntax: Syntax,
    names: Vec<String>,
    end: usize,
}

impl Row {
    fn filled(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }

    /// Another letter case will do if no name is exact.
    fn columns(&self, field: &str) -> Vec<usize> {
        let matching = |matches: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.names.len())
                .filter(|&at| matches(&self.names[at]))
                .collect()
        };
        let exact = matching(&|name| name == field.trim());
        match exact.is_empty() {
            true => matching(&|name| name.to_lowercase() == field.trim().to_lowercase()),
            false => exact,
        }
    }

    fn found(&self, fields: &Fields) -> FieldSet {
        let bit = |(at, name): (usize, &String)| u64::from(!self.columns(name).is_empty()) << at;
        fields.names.iter().enumerate().map(bit).sum()
    }
}

/// The rows that can be a header with this syntax: a title has fewer cells than the header, so a
/// row of data that happens to hold a field's name is never taken for one.
fn possible_headers(head: &[u8], syntax: Syntax) -> Vec<Row> {
    let (mut rows, mut end) = (
        Vec::new(),
        head.len() - head.strip_prefix(BOM).unwrap_or(head).len(),
    );
    let (mut titles, mut widest, mut follows_blank) = (0, 0, false);
    while end < head.len() && titles <= MOST_TITLES {
        let mut names = Vec::new();
        let Ok(len) = syntax.row(&head[end..], |cell| {
            let mut name = Vec::new();
            cell.append_to(&mut name);
            names.push(name.to_str_lossy().trim().to_owned());
        }) else {
            break;
        };
        end += len;
        let row = Row { syntax, names, end };
        let filled = row.filled();
        // Above a single column, only a blank row sets a title apart.
        if filled > widest || (filled == 1 && widest == 1 && follows_blank) {
            rows.push(row);
        }
        (titles, widest) = (titles + usize::from(filled > 0), widest.max(filled));
        follows_blank = filled == 0;
    }
    rows
}

impl Table {
    /// Finds the header, and returns where it ends. `None` for a file without any text.
    pub fn find(head: &[u8], has_quotes: bool, options: &Options) -> Result<Option<(Self, usize)>> {
        let fields = &options.fields;
        let delimiters = if has_quotes { &b"\t;,"[..] } else { b"\t" };
        let syntaxes = delimiters.iter().map(|&delimiter| Syntax {
            delimiter,
            has_quotes,
        });
        let rows: Vec<_> = syntaxes
            .flat_map(|syntax| possible_headers(head, syntax))
            .collect();
        let headers = rows.iter().filter(|row| row.found(fields) == fields.all());
        let Some(header) = headers.max_by_key(|row| (std::cmp::Reverse(row.end), row.names.len()))
        else {
            let Some(likeliest) = rows
                .iter()
                .max_by_key(|row| (row.found(fields).count_ones(), row.filled()))
            else {
                ensure!(
                    head.len() < HEADER_WITHIN && !head.contains(&b'"'),
                    "has no header that can be read"
                );
                return Ok(None);
            };
            let is_quoted = !has_quotes && likeliest.names.iter().any(|name| name.starts_with('"'));
            let cure = if is_quoted {
                "; or for quoted cells, add --from csv"
            } else {
                ""
            };
            bail!(
                "{}{cure}",
                fields.absent(likeliest.found(fields), &likeliest.names)
            );
        };
        ensure!(
            header.end < HEADER_WITHIN,
            "its header does not end within 1 MiB"
        );

        let mut wanted = vec![false; header.names.len()];
        for field in &fields.names {
            let [column] = *header.columns(field) else {
                bail!("several columns are called {field:?}; rename one");
            };
            wanted[column] = true;
        }
        let mut syntax = header.syntax;
        if wanted.len() == 1 && has_quotes {
            // A single column does not show its delimiter, so any of them may be text.
            syntax.delimiter = b'\n';
        }
        Ok(Some((Self { syntax, wanted }, header.end)))
    }

    pub fn extract(&self, rows: &Block, text: &mut Builder) -> Result<()> {
        let (mut rest, mut line) = (rows.text(), rows.first_line);
        while !rest.is_empty() {
            let before = text.checkpoint();
            text.start_record(line);
            // `filled` leaves out the blank cells at the row's end.
            let (mut cells, mut filled) = (0, 0);
            let row = self.syntax.row(rest, |cell| {
                if self.wanted.get(cells) == Some(&true) {
                    text.push_with(|out| cell.append_to(out));
                }
                cells += 1;
                filled = if cell.is_blank() { filled } else { cells };
            });
            let (place, width) = (|| Location::of_line(&rows.origin, line), self.wanted.len());
            let len = match row {
                Ok(len) if filled == 0 || (filled..=cells).contains(&width) => len,
                Ok(_) if self.syntax.has_quotes => bail!(
                    "{}: a row has {cells} cell(s), and the header {width}; \
                     put quotes around a cell that holds the delimiter or a line end",
                    place()
                ),
                Ok(_) => bail!(
                    "{}: a row has {cells} cell(s), and the header {width}; \
                     if the cells are quoted, add --from csv",
                    place()
                ),
                Err(fault) => bail!(
                    "{}: {}; mend the row, or if quotes are ordinary text between TABs, add --from tsv",
                    place(),
                    match fault {
                        Fault::Unclosed => "a quote never closes",
                        Fault::TextAfterQuote =>
                            "a quote never closes, or text follows its closing",
                    }
                ),
            };
            match filled {
                0 => text.roll_back(before),
                _ => text.end_record(text.fields.all(), text.fields.all()),
            }
            line += line_feeds(&rest[..len]);
            rest = &rest[len..];
        }
        Ok(())
    }
}
