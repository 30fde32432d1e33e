//! Lists the fields that JSON records have.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use bstr::ByteSlice;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::json::records_of;
use crate::input::peek::Peek;

/// Of a larger record, only the top level is listed: a `Value` takes many times its text.
const LARGEST_TREE: usize = 1 << 20;

/// The keys of the first line, if that is an object of up to `longest` bytes.
pub fn first_record(text: &mut Peek, longest: usize) -> io::Result<Option<Vec<String>>> {
    let mut len = 4 << 10;
    loop {
        let head = text.head(len)?;
        let first = head.lines().flat_map(records_of).next();
        let Some(record @ [b'{', ..]) = first else {
            return Ok(None);
        };
        let goes_on = head.len() == len && head.trim_ascii_end().ends_with(record);
        if !goes_on || len > longest {
            return Ok(keys(record));
        }
        len *= 2;
    }
}

fn keys(record: &[u8]) -> Option<Vec<String>> {
    let object: BTreeMap<String, IgnoredAny> = serde_json::from_str(&record.to_str_lossy()).ok()?;
    Some(object.into_keys().collect())
}

/// The dotted names in the first records. `None` if there is no record.
pub fn dotted_names(records: &[u8]) -> Option<Vec<String>> {
    let mut records = records.lines().flat_map(records_of).take(100).peekable();
    records.peek()?;
    let mut names = BTreeSet::new();
    for record in records {
        match (record.len() <= LARGEST_TREE).then(|| serde_json::from_slice(record)) {
            Some(Ok(value)) => add_names("", &value, &mut names),
            _ => names.extend(keys(record).unwrap_or_default()),
        }
    }
    Some(names.into_iter().collect())
}

fn add_names(path: &str, value: &Value, names: &mut BTreeSet<String>) {
    match value {
        Value::Object(object) => {
            let dot = if path.is_empty() { "" } else { "." };
            (object.iter())
                .for_each(|(key, value)| add_names(&format!("{path}{dot}{key}"), value, names));
        }
        Value::Array(list) => list.iter().for_each(|value| add_names(path, value, names)),
        _ => drop(names.insert(path.into())),
    }
}
