//! JSON: cuts a block into records, and explains what is wrong with one.

mod names;
mod record;

use anyhow::{Result, anyhow};
use serde::de::IgnoredAny;
use serde_json::Deserializer;
use serde_json::error::Category;

use super::builder::Builder;
use crate::input::block::Block;
use crate::input::decode::BOM;
use crate::input::origin::Location;
pub use names::dotted_names;

pub fn extract_lines(records: &Block, text: &mut Builder) -> Result<()> {
    for (index, record) in lines(records.text()) {
        let line = records.first_line + index;
        record::extract(record, line, text).map_err(|error| {
            anyhow!(
                "{}: {}",
                Location::of_line(&records.origin, line),
                explain(record, &error)
            )
        })?;
    }
    text.replace_surrogates();
    Ok(())
}

/// Yields the lines that are not blank, each after the number of LFs before it. A CR ends a line
/// too, as it does under Hadoop, and files that were joined with `cat` bring their BOMs.
pub fn lines(text: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    let (mut start, mut line_feeds) = (0, 0);
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
    ends.filter_map(move |end| {
        let (index, line) = (line_feeds, &text[start..end]);
        start = end + 1;
        line_feeds += u64::from(text.get(end) == Some(&b'\n'));
        let line = line.strip_prefix(BOM).unwrap_or(line).trim_ascii();
        (!line.is_empty()).then_some((index, line))
    })
}

/// Whether the head starts with a JSON object, or ends inside one.
pub fn starts_like_json(head: &[u8]) -> bool {
    let [b'{', rest @ ..] = head.trim_ascii_start() else {
        return false;
    };
    let first = Deserializer::from_slice(head)
        .into_iter::<IgnoredAny>()
        .next();
    rest.trim_ascii_start().starts_with(b"\"")
        && first.is_some_and(|first| first.err().is_none_or(|error| error.is_eof()))
}

fn explain(record: &[u8], error: &serde_json::Error) -> String {
    let report = error.to_string();
    let (cause, column) = report.rsplit_once(" at line 1 ").unwrap_or((&report, ""));
    match record {
        [b'[', ..] => "a JSON array, not an object a line; convert it: jq -c '.[]'".into(),
        [b'{'] => "an object spans several lines; put each on one: jq -c .".into(),
        [0, ..] | [_, 0, ..] => {
            "not JSON; if it is UTF-16 without a BOM, name that with --encoding".into()
        }
        [b'{', ..] if error.classify() == Category::Data => cause.into(),
        [b'{', ..] => format!("broken JSON ({cause} at {column}); mend or delete this line"),
        _ => "not a JSON object; name the format with --from, or pick the files with --include"
            .into(),
    }
}
