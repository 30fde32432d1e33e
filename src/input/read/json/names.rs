//! Lists the fields that JSON records have.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::syntax::without_pythons_numbers;

const RECORDS_LOOKED_AT: usize = 100;

/// Of a larger record, only the top level is listed: a `Value` takes many times its text.
const LARGEST_TREE: usize = 1 << 20;

/// Returns the dotted names in the first of the records.
pub fn dotted_names<'a>(records: impl Iterator<Item = &'a [u8]>) -> Vec<String> {
    let mut names = BTreeSet::new();
    for record in records.take(RECORDS_LOOKED_AT) {
        let standard = without_pythons_numbers(record);
        let record = standard.as_deref().unwrap_or(record);
        match (record.len() <= LARGEST_TREE).then(|| serde_json::from_slice(record)) {
            Some(Ok(value)) => add_names("", &value, &mut names),
            _ => {
                let object =
                    serde_json::from_str::<BTreeMap<String, IgnoredAny>>(&record.to_str_lossy());
                names.extend(object.unwrap_or_default().into_keys());
            }
        }
    }
    names.into_iter().collect()
}

fn add_names(path: &str, value: &Value, names: &mut BTreeSet<String>) {
    match value {
        Value::Object(object) => {
            let dot = if path.is_empty() { "" } else { "." };
            for (key, value) in object {
                add_names(&format!("{path}{dot}{key}"), value, names);
            }
        }
        Value::Array(list) => list.iter().for_each(|value| add_names(path, value, names)),
        _ => drop(names.insert(path.into())),
    }
}
