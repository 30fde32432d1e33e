//! CSV and TSV: takes the cells of the fields out of each row.

mod cells;
mod header;

use anyhow::{Result, bail};

use super::builder::Builder;
use crate::MAX_WORD;
use crate::input::block::Block;
use crate::input::decode::BOM;
use crate::input::options::Options;
use crate::input::origin::{Location, line_feeds};
use crate::input::peek::Peek;
use crate::input::tally::Item;
use cells::{Fault, NULL_MARK, Row, Syntax};
use header::HEADER_WITHIN;

pub struct Table {
    pub syntax: Syntax,
    /// This says for each column whether it is counted.
    wanted: Vec<bool>,
    /// This is the column to group by.
    group: Option<usize>,
}

impl Table {
    /// Reads the header, and leaves `text` at the rows of data. Also returns the number of their
    /// first line. A file without any text is no table.
    pub fn open(
        text: &mut Peek,
        has_quotes: bool,
        options: &Options,
    ) -> Result<Option<(Self, u64)>> {
        let (dialect, fields) = (options.table, &options.fields);
        let usual = if has_quotes { b',' } else { b'\t' };
        let syntax = |delimiter| Syntax {
            delimiter,
            has_quotes,
            has_backslashes: dialect.has_backslashes,
        };
        let given = syntax(dialect.delimiter.unwrap_or(usual));
        let mut len = HEADER_WITHIN;
        // Without a header, the first row is data, and may be as long as any record.
        while dialect.lacks_header
            && len <= MAX_WORD
            && text.head(len)?.len() == len
            && given.whole_rows(text.head(len)?).is_none()
        {
            len *= 2;
        }
        let head = text.head(len)?;
        let bom = if head.starts_with(BOM) { BOM.len() } else { 0 };
        let columns = match (dialect.lacks_header, dialect.delimiter) {
            (true, _) => header::by_numbers(&head[bom..], given, fields)?,
            (false, Some(_)) => header::by_header(&head[bom..], &[given], fields)?,
            (false, None) if has_quotes => {
                header::by_header(&head[bom..], &b"|\t;,".map(syntax), fields)?
            }
            (false, None) => header::by_header(&head[bom..], &b"|\t".map(syntax), fields)?,
        };
        let Some(columns) = columns else {
            return Ok(None);
        };
        let first_line = 1 + line_feeds(&head[..bom + columns.start]);
        text.skip_head(bom + columns.start);
        let texts = &columns.of_fields[..fields.texts.count_ones() as usize];
        let wanted = (0..columns.count)
            .map(|column| texts.contains(&column))
            .collect();
        let group = fields.group.map(|field| columns.of_fields[field]);
        Ok(Some((
            Self {
                syntax: columns.syntax,
                wanted,
                group,
            },
            first_line,
        )))
    }

    pub fn extract(&self, rows: &Block, text: &mut Builder) -> Result<()> {
        let (mut rest, mut line) = (rows.text(), rows.first_line);
        while !rest.is_empty() {
            let location = || Location::of_line(&rows.origin, line);
            let before = text.checkpoint();
            text.start_record(line);
            // The width leaves out the blank cells at the row's end.
            let (mut cells, mut width, mut has_null) = (0, 0, false);
            let row = self.syntax.row(rest, |cell| {
                let is_null = || self.syntax.has_backslashes && cell.bytes == NULL_MARK;
                if self.wanted.get(cells) == Some(&true) {
                    has_null |= cell.bytes == NULL_MARK;
                    if !is_null() {
                        text.push_with(|out| cell.append_to(out));
                    }
                }
                if self.group == Some(cells) && !is_null() {
                    cell.append_to(text.group());
                }
                cells += 1;
                width = if cell.is_blank() { width } else { cells };
            });
            let Row {
                len,
                has_stray_text,
                ..
            } = match row {
                Ok(row) => row,
                Err(Fault::Unclosed) => bail!(
                    "{}: a quote never closes; {}",
                    location(),
                    self.cure_for_quotes()
                ),
                Err(Fault::Runaway) => bail!(
                    "{}: a quote never closes, or text follows its closing; {}",
                    location(),
                    self.cure_for_quotes()
                ),
            };
            if has_stray_text {
                text.roll_back(before);
                text.reject(
                    location(),
                    format!("text follows a closing quote; {}", self.cure_for_quotes()),
                )?;
            } else if width == 0 {
                text.roll_back(before);
            } else if !(width..=cells).contains(&self.wanted.len()) {
                text.roll_back(before);
                text.reject(location(), self.wrong_width(cells))?;
            } else {
                let all = text.fields.all();
                text.end_record(
                    all,
                    if has_null && self.syntax.has_backslashes {
                        0
                    } else {
                        all
                    },
                );
                if has_null && !self.syntax.has_backslashes {
                    text.tally.note(Item::NullMarks, location(), "");
                }
            }
            line += line_feeds(&rest[..len]);
            rest = &rest[len..];
        }
        Ok(())
    }

    fn wrong_width(&self, cells: usize) -> String {
        let cure = if self.syntax.has_quotes {
            "put quotes around a cell that holds the delimiter or a line end"
        } else {
            "if the cells are quoted, add --from csv"
        };
        format!(
            "a row has {cells} cell(s), and the table {}; {cure}{}",
            self.wanted.len(),
            self.backslash_hint()
        )
    }

    fn cure_for_quotes(&self) -> String {
        format!(
            "mend the row, or if quotes are ordinary text, add --from tsv{}",
            self.backslash_hint()
        )
    }

    fn backslash_hint(&self) -> &'static str {
        if self.syntax.has_backslashes {
            ""
        } else {
            "; if a backslash escapes, as in Spark and MySQL, add --backslash"
        }
    }
}
