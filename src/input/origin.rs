//! Where a piece of text came from.

use std::fmt;
use std::io::{self, BufRead, BufReader};
use std::sync::Arc;

use bstr::BString;
use encoding_rs::Encoding;

use super::seekable::{RangeReader, Seekable};

/// A message does not wait for more of a file than this to be read again for its line number.
const FURTHEST_RECOUNT: u64 = 1 << 30;
const RECOUNT_BUFFER: usize = 256 << 10;

/// Describes a file or a member of an archive, or the byte range of it that one thread reads.
#[derive(Clone, Default)]
pub struct Origin {
    pub name: BString,
    /// Messages use this in the place of the name.
    pub(super) label: Option<String>,
    /// This is its position in the order of all input: the number of the byte range, and of the member.
    pub(super) rank: (usize, u64),
    /// These are the file and the offset in it at which the text starts, if that is not 0.
    pub(super) skipped: Option<(Arc<dyn Seekable>, u64)>,
    /// The text was decoded from this encoding.
    pub encoding: Option<&'static Encoding>,
    pub(super) lines_are_documents: bool,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.label {
            Some(label) => f.write_str(label),
            None => self.name.fmt(f),
        }
    }
}

/// Names a file, or a line in it, for a message.
#[derive(Clone)]
pub struct Location {
    pub(super) origin: Arc<Origin>,
    /// Lines are counted from 1 at the start of the byte range.
    pub(super) line: Option<u64>,
}

impl Location {
    pub fn named(name: impl Into<BString>) -> Self {
        let origin = Origin {
            name: name.into(),
            ..Origin::default()
        };
        Self::of_file(&origin.into())
    }

    pub(super) fn of_file(origin: &Arc<Origin>) -> Self {
        Self {
            origin: origin.clone(),
            line: None,
        }
    }

    pub(super) fn of_line(origin: &Arc<Origin>, line: u64) -> Self {
        Self {
            origin: origin.clone(),
            line: Some(line),
        }
    }

    pub(super) fn is_before(&self, other: &Self) -> bool {
        (self.origin.rank, self.line) < (other.origin.rank, other.line)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let origin = &self.origin;
        match (self.line, &origin.skipped) {
            (None, _) => write!(f, "{origin}"),
            (Some(line), None) => write!(f, "{origin}:{line}"),
            (Some(line), Some((file, start))) => match lines_before(file, *start) {
                Some(before) => write!(f, "{origin}:{}", before + line),
                None => write!(f, "{origin} from byte {start}:{line}"),
            },
        }
    }
}

fn lines_before(file: &Arc<dyn Seekable>, offset: u64) -> Option<u64> {
    let count = || -> io::Result<u64> {
        let mut reader =
            BufReader::with_capacity(RECOUNT_BUFFER, RangeReader::new(file, 0..offset));
        let mut lines = 0;
        while let text @ [_, ..] = reader.fill_buf()? {
            let len = text.len();
            lines += line_feeds(text);
            reader.consume(len);
        }
        Ok(lines)
    };
    (offset <= FURTHEST_RECOUNT).then(count)?.ok()
}

pub(super) fn line_feeds(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
