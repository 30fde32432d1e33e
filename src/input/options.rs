//! What the user has said about the input, and how a file is read as a result.

use encoding_rs::Encoding;

use super::fields::Fields;
use super::names::Include;

/// The format of a file once it is decompressed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Text,
    /// This is plain text, of which each line is a document.
    Lines,
    Json,
    Csv,
    Tsv,
    Parquet,
    Wet,
    /// These are lines of `word TAB count`, whose words may hold any bytes.
    Counts,
}

#[derive(Clone, Default)]
pub struct Options {
    /// Without a format for all files, each file's name and first bytes decide.
    pub format: Option<Format>,
    pub fields: Fields,
    /// Whether the counts are grouped by the name of their file.
    pub by_file: bool,
    pub table: TableDialect,
    pub skips_bad_records: bool,
    pub include: Include,
    /// Text that has no BOM is in this encoding.
    pub encoding: Option<&'static Encoding>,
    /// Whether the word rule needs to know the characters, and cannot just keep the bytes.
    pub needs_characters: bool,
    /// Whether a single line end does not end a stretch of text. A blank line then ends each field.
    pub joins_lines: bool,
    /// Whether a key counts only once in each document, which one thread must then see all of.
    pub once_per_document: bool,
    /// Whether patterns are deleted from the text, which is the cure for markup.
    pub deletes_patterns: bool,
}

impl Options {
    /// Whether a file of plain text has to be read by one thread, from its start.
    pub fn needs_whole_text(&self) -> bool {
        self.joins_lines || (self.once_per_document && !self.lines_are_documents())
    }

    pub fn has_groups(&self) -> bool {
        self.by_file || self.fields.group.is_some()
    }

    pub fn lines_are_documents(&self) -> bool {
        self.format == Some(Format::Lines)
    }

    /// Whether the user has said that every file is plain text, whatever it looks like.
    pub fn is_all_text(&self) -> bool {
        matches!(self.format, Some(Format::Text | Format::Lines))
    }
}

/// This says how tables differ from those that a spreadsheet writes.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct TableDialect {
    pub lacks_header: bool,
    pub has_backslashes: bool,
    pub delimiter: Option<u8>,
}

/// Which reader a file needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Text,
    JsonLines,
    /// The records do not have a line each.
    JsonStream,
    Table {
        has_quotes: bool,
    },
    Parquet,
    Wet,
}

/// How a file is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub layout: Layout,
    /// Without an encoding the bytes pass unchanged, the invalid ones too.
    pub encoding: Option<&'static Encoding>,
    /// Whether threads or tasks can each read a byte range of the file.
    pub is_splittable: bool,
}
