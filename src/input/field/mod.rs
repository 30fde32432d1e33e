//! Takes the text of the named fields out of records.

mod cells;
mod json;
mod names;
#[cfg(feature = "parquet")]
pub mod parquet;
mod table;

use anyhow::Result;

use super::Block;
use super::filling::Filling;
use super::kind::suffix;
use super::peek::Peek;

pub use names::{dotted_names, first_record};
pub use table::{HEADER_WITHIN, Table};

/// The field that public corpora keep their text in.
const USUAL_FIELD: &str = "text";

/// One bit for each field.
pub type FieldSet = u64;

pub const MOST_FIELDS: usize = FieldSet::BITS as usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Text,
    JsonLines,
    Csv,
    Tsv,
    Parquet,
}

/// The format and the fields that the user has named, if any.
#[derive(Clone)]
pub struct Fields {
    pub format: Option<Format>,
    are_named: bool,
    pub(super) names: Vec<String>,
}

impl Fields {
    /// At most [`MOST_FIELDS`] names.
    pub fn new(format: Option<Format>, named: &[String]) -> Self {
        let are_named = !named.is_empty();
        let mut names = if are_named {
            named.to_vec()
        } else {
            vec![USUAL_FIELD.into()]
        };
        names.sort();
        names.dedup();
        Self {
            format,
            are_named,
            names,
        }
    }

    /// The format of a file of this name. `None` for `.json`, whose first line has to decide.
    pub fn format_by_name(&self, name: &str) -> Option<Format> {
        self.format.or(match &*suffix(name) {
            "jsonl" | "ndjson" => Some(Format::JsonLines),
            "csv" if self.are_named => Some(Format::Csv),
            "tsv" if self.are_named => Some(Format::Tsv),
            _ if self.are_named => Some(Format::JsonLines),
            "json" => None,
            _ => Some(Format::Text),
        })
    }

    pub(super) fn format_of(&self, name: &str, text: &mut Peek) -> Result<Format> {
        if let Some(format) = self.format_by_name(name) {
            return Ok(format);
        }
        Ok(match first_record(text, crate::MAX_WORD)? {
            Some(names) if names.iter().any(|name| name == USUAL_FIELD) => Format::JsonLines,
            _ => Format::Text,
        })
    }

    pub(super) fn all(&self) -> FieldSet {
        FieldSet::MAX >> (MOST_FIELDS - self.names.len())
    }

    /// The error for a file that has only the `found` ones of these fields, and these `others`.
    pub(super) fn absent(&self, found: FieldSet, others: &[String]) -> String {
        const MOST_SHOWN: usize = 30;
        let name = &self.names[found.trailing_ones() as usize];
        let shown = others
            .iter()
            .take(MOST_SHOWN)
            .map(|other| format!("{:?}", crate::excerpt(other.as_bytes())));
        let more = (others.len() > MOST_SHOWN).then(|| "...".into());
        let list = shown.chain(more).collect::<Vec<_>>().join(", ");
        let list = if list.is_empty() { "none" } else { &list };
        format!("no record has the field {name:?}; name one of its fields with --field: {list}")
    }
}

/// How the blocks of a file divide into records.
#[derive(Clone, PartialEq)]
pub enum Records {
    JsonLines,
    Table(Table),
}

/// What the records of a block were like.
#[derive(Default)]
pub struct Tally {
    /// The fields that some record has, be it as null.
    pub found: FieldSet,
    /// Records in which some field has no text.
    pub lacking: u64,
}

impl Records {
    /// Replaces `text` with that of the `fields` in the block `records`.
    pub fn extract(&self, fields: &Fields, records: &Block, text: &mut Block) -> Result<Tally> {
        let mut text = Filling::new(text, records.origin.clone());
        match self {
            Self::JsonLines => json::extract(fields, records, &mut text),
            Self::Table(table) => table.extract(records, &mut text),
        }
    }
}
