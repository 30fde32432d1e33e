//! JSON: hands each record of a block to the parser, and explains what is wrong with one.

mod head;
mod names;
mod record;
mod stream;
mod syntax;

use std::ops::Range;

use anyhow::{Result, ensure};

use super::builder::Builder;
use crate::input::block::Block;
use crate::input::decode::BOM;
use crate::input::origin::{Location, line_feeds};
pub use head::{is_json_stream, starts_like_json};
pub use names::dotted_names;
pub use stream::Stream;
use syntax::{trim, without_pythons_numbers};

/// Takes a block of JSON Lines.
pub fn extract_lines(block: &Block, text: &mut Builder) -> Result<()> {
    for (index, line) in lines(block.text()) {
        let number = block.first_line + index;
        if let Err((record, error)) = extract_line(line, number, text) {
            text.reject(
                Location::of_line(&block.origin, number),
                explain(record, &error),
            )?;
        }
    }
    text.replace_surrogates();
    Ok(())
}

/// Takes a block of a stream, whose `records` lie at these ranges.
pub fn extract_records(block: &Block, records: &[Range<usize>], text: &mut Builder) -> Result<()> {
    let (mut line, mut counted) = (block.first_line, 0);
    for range in records {
        line += line_feeds(&block.text()[counted..range.start]);
        counted = range.start;
        let record = &block.text()[range.clone()];
        if let Err(error) = extract_record(record, line, text) {
            let location =
                Location::of_line(&block.origin, line + error.line().saturating_sub(1) as u64);
            // After broken syntax, the brackets no longer show where the next record starts.
            ensure!(error.is_data(), "{location}: {}", explain(record, &error));
            text.reject(location, explain(record, &error))?;
        }
    }
    text.replace_surrogates();
    Ok(())
}

/// Nearly every line is one object. It may also hold several, or an array of them. After an error,
/// which comes with its record, nothing of the line is left in `text`.
fn extract_line<'a>(
    line: &'a [u8],
    number: u64,
    text: &mut Builder,
) -> Result<(), (&'a [u8], serde_json::Error)> {
    let Err(error) = extract_record(line, number, text) else {
        return Ok(());
    };
    let (mut stream, before) = (Stream::default(), text.checkpoint());
    if stream.finish(line).is_err() {
        return Err((line, error));
    }
    let mut records = stream.records.into_iter().map(|range| &line[range]);
    records
        .try_for_each(|record| {
            extract_record(record, number, text).map_err(|error| (record, error))
        })
        .inspect_err(|_| text.roll_back(before))
}

/// After an error, nothing of the record is left in `text`.
#[inline]
fn extract_record(record: &[u8], line: u64, text: &mut Builder) -> serde_json::Result<()> {
    record::extract(record, line, text).or_else(|error| match without_pythons_numbers(record) {
        Some(standard) => record::extract(&standard, line, text),
        None => Err(error),
    })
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
        let line = trim(line.strip_prefix(BOM).unwrap_or(line));
        (!line.is_empty()).then_some((index, line))
    })
}

fn explain(record: &[u8], error: &serde_json::Error) -> String {
    let report = error.to_string();
    let cause = report.split(" at line ").next().unwrap_or_default();
    match record {
        [b'{'] => {
            "an object spans several lines, unlike the first ones; put each on a line of its own with jq -c".into()
        }
        [_, 0, ..] => "not JSON; if it is UTF-16 without a BOM, name that with --encoding".into(),
        [b'{', ..] if error.is_data() => cause.into(),
        [b'{', ..] => format!(
            "broken JSON ({cause} at column {}); mend or delete this record",
            error.column()
        ),
        _ => "not a JSON object; name the format with --from, or a table's --delimiter, or pick the files with --include"
            .into(),
    }
}
