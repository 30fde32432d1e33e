//! Common Crawl's WET files: WARC files whose `conversion` records each hold the text of a page.
//!
//! A record is a line such as `WARC/1.0`, headers, a blank line, `Content-Length` bytes of text, and
//! two line ends.

use anyhow::{Result, anyhow, ensure};
use bstr::ByteSlice;

use super::builder::Builder;
use super::cut::Fault;
use crate::input::block::Block;
use crate::input::fields::{Fields, USUAL_FIELD};
use crate::input::origin::{Location, line_feeds};

const VERSION: &[u8] = b"WARC/";

struct Record<'a> {
    headers: &'a [u8],
    /// The record that describes the file has no text.
    text: Option<&'a [u8]>,
    /// These are the offsets of the record's first line, and of the end of the byte after its text.
    start: usize,
    end: usize,
}

impl<'a> Record<'a> {
    /// Parses the first record after `from`, unless `bytes` end before it does.
    fn parse(bytes: &'a [u8], from: usize) -> Result<Option<Self>, Fault> {
        let start = from
            + bytes[from..]
                .iter()
                .take_while(|byte| matches!(byte, b'\r' | b'\n'))
                .count();
        let rest = &bytes[start..];
        let fault = |problem: String| Fault(start, problem);
        if !rest.starts_with(VERSION) && !VERSION.starts_with(rest) {
            return Err(fault(damaged("no record starts here")));
        }
        let mut len = 0;
        let mut lines = rest
            .lines_with_terminator()
            .inspect(|line| len += line.len());
        if !lines.any(|line| matches!(line, b"\r\n" | b"\n")) {
            return Ok(None);
        }
        let mut record = Self {
            headers: &rest[..len],
            text: None,
            start,
            end: start + len,
        };
        let has_text = match record.header("WARC-Type").unwrap_or_default() {
            b"conversion" => true,
            b"warcinfo" => false,
            other => {
                let other = crate::excerpt(other);
                return Err(fault(format!(
                    "is a WARC file with a {other:?} record, not a WET file; count the crawl's WET files"
                )));
            }
        };
        let text_len = record
            .header("Content-Length")
            .and_then(|len| len.to_str().ok()?.parse::<usize>().ok());
        let text_len = text_len.ok_or_else(|| fault(damaged("a record has no Content-Length")))?;
        match rest[len..].split_at_checked(text_len) {
            Some((text, [b'\r' | b'\n', ..])) => {
                (record.text, record.end) = (has_text.then_some(text), record.end + text_len + 1);
                Ok(Some(record))
            }
            Some((_, [_, ..])) => Err(fault(damaged(
                "a record is not as long as its Content-Length says",
            ))),
            _ => Ok(None),
        }
    }

    /// The names of headers are the same in any letter case.
    fn header(&self, name: &str) -> Option<&'a [u8]> {
        let mut headers = self
            .headers
            .lines()
            .filter_map(|line| line.split_once_str(":"));
        headers
            .find(|(its_name, _)| its_name.eq_ignore_ascii_case(name.as_bytes()))
            .map(|(_, value)| value.trim_ascii())
    }
}

fn damaged(cause: &str) -> String {
    crate::input::damage::damaged("WET file", cause).to_string()
}

/// A record has its text, and no other field to count.
pub fn check_fields(fields: &Fields) -> Result<()> {
    ensure!(
        fields.texts == 1 && fields.names[0] == USUAL_FIELD,
        "is a WET file, whose only field is {USUAL_FIELD:?}; leave out --field"
    );
    Ok(())
}

/// Returns the length of the whole records at the start of `bytes`.
pub fn whole_records(bytes: &[u8]) -> Result<usize, Fault> {
    let mut len = 0;
    while let Some(record) = Record::parse(bytes, len)? {
        len = record.end;
    }
    Ok(len)
}

/// Checks that a file's last bytes are whole records.
pub fn finish(bytes: &[u8]) -> Result<(), Fault> {
    let len = whole_records(bytes)?;
    match bytes[len..].find_not_byteset(b"\r\n") {
        Some(at) => Err(Fault(len + at, damaged("its last record does not end"))),
        None => Ok(()),
    }
}

/// Returns the names of the headers of the first page in `bytes`.
pub fn header_names(bytes: &[u8]) -> Vec<String> {
    let next = |from| Record::parse(bytes, from).ok().flatten();
    let page = std::iter::successors(next(0), |record| next(record.end))
        .find(|record| record.text.is_some());
    let headers = page
        .iter()
        .flat_map(|page| page.headers.lines())
        .filter_map(|line| line.split_once_str(":"));
    headers
        .map(|(name, _)| name.to_str_lossy().into())
        .collect()
}

pub fn extract(block: &Block, text: &mut Builder) -> Result<()> {
    let (bytes, mut line, mut counted, mut end) = (block.text(), block.first_line, 0, 0);
    let failure =
        |line, Fault(_, problem)| anyhow!("{}: {problem}", Location::of_line(&block.origin, line));
    while let Some(record) = Record::parse(bytes, end).map_err(|fault| failure(line, fault))? {
        line += line_feeds(&bytes[counted..record.start]);
        (counted, end) = (record.start, record.end);
        if let Some(page) = record.text {
            text.start_record(line);
            text.push(page);
            let fields = text.fields;
            let group = fields
                .group
                .and_then(|field| record.header(&fields.names[field]));
            text.group().extend_from_slice(group.unwrap_or_default());
            text.end_record(
                if group.is_some() {
                    fields.all()
                } else {
                    fields.texts
                },
                fields.texts,
            );
        }
    }
    Ok(())
}
