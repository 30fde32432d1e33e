//! Reads records.

use anyhow::{Result, anyhow, bail, ensure};
use bstr::ByteSlice;

use super::{Sink, TAIL};
use crate::MAX_WORD;
use crate::input::{Block, Cut};

pub const CUT: Cut = Cut {
    longest: MAX_WORD + TAIL,
    ..Cut::LINES
};

/// Records are parsed this far ahead, so that a sink can overlap their cache misses.
const AHEAD: usize = 32;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    /// An editor or a spreadsheet may have added spaces around words, empty cells, or quotes around
    /// every cell. We never write a line that looks like that, so undoing it loses nothing.
    pub edited: bool,
}

/// Adds the records of a block from the source `name` to `sink`. Blank lines are passed over, and
/// identical lines in a row may arrive as one record.
pub fn read_block(block: &Block, name: &str, dialect: Dialect, sink: &mut impl Sink) -> Result<()> {
    let text = block.text();
    let locate = |error: anyhow::Error, offset| match error.is::<std::io::Error>() {
        // A failure of the output or the machine is no fault of this line.
        true => error,
        false => error.context(format!("{name}:{}", block.line_at(offset))),
    };
    let mut records = Vec::with_capacity(AHEAD);
    let mut start = 0;
    while start < text.len() {
        while start < text.len() && records.len() < AHEAD {
            let rest = &text[start..];
            // No word holds a CR, and Hadoop too ends a line at one.
            let len = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            let stride = len + 1 + usize::from(rest[len..].starts_with(b"\r\n"));
            let mut lines = 1;
            let record = dialect
                .parse(&rest[..len])
                .map_err(|error| locate(error, start))?;
            if let Some((word, count)) = record {
                // Large counts go one by one, so that their product cannot overflow.
                if count <= u64::from(u32::MAX) {
                    lines += repeats(rest, stride);
                }
                records.push((word, count * lines as u64, start));
            }
            start += lines * stride;
        }
        sink.prepare(&mut records.iter().map(|&(word, ..)| word));
        for (word, count, start) in records.drain(..) {
            sink.add(word, count)
                .map_err(|error| locate(error, start))?;
        }
    }
    Ok(())
}

/// How often the first `stride` bytes come again straight after themselves. Sorted `word TAB 1`
/// is nearly all such repeats, and comparing the text with itself finds them without parsing.
#[inline]
fn repeats(text: &[u8], stride: usize) -> usize {
    const STEP: usize = 8;
    let later = text.get(stride..).unwrap_or_default();
    let steps = text.as_chunks::<STEP>().0.iter().zip(later.as_chunks().0);
    match steps.take_while(|(a, b)| a == b).count() * STEP {
        same if same < stride => 0,
        same => same / stride,
    }
}

impl Dialect {
    #[inline]
    fn parse(self, mut line: &[u8]) -> Result<Option<(&[u8], u64)>> {
        if !self.edited {
            return parse(line, self.separator);
        }
        while let [rest @ .., b' ' | b'\t'] = line {
            line = rest;
        }
        let record = match unquote(line) {
            Some((word, count)) => Some((word, parse_count(count)?)),
            None => parse(line, self.separator)?,
        };
        Ok(record.map(|(mut word, count)| {
            while let [b' ', rest @ ..] | [rest @ .., b' '] = word {
                word = rest;
            }
            (word, count)
        }))
    }
}

/// The fields of `"word" TAB "count"`, if they hold no quote of their own.
fn unquote(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let inner = line.strip_suffix(b"\"")?.strip_prefix(b"\"")?;
    let fields = inner.rsplit_once_str("\"\t\"");
    fields.filter(|(word, _)| !word.contains(&b'"'))
}

#[inline]
fn parse(line: &[u8], separator: u8) -> Result<Option<(&[u8], u64)>> {
    let (word, count) = match *line {
        [ref word @ .., before, digit @ b'0'..=b'9'] if before == separator => {
            (word, u64::from(digit - b'0'))
        }
        _ => match line.iter().rposition(|&byte| byte == separator) {
            Some(at) => (&line[..at], parse_count(&line[at + 1..])?),
            None if line.trim_ascii().is_empty() => return Ok(None),
            None if separator == b' ' => bail!("no count: expected a word, a space and a number"),
            None => bail!("no count: expected a word, a TAB and a number"),
        },
    };
    ensure!(word.len() <= MAX_WORD, "a word is longer than 64 MiB");
    Ok(Some((word, count)))
}

fn parse_count(field: &[u8]) -> Result<u64> {
    let digits = field.trim_ascii();
    let shown = crate::excerpt(field);
    ensure!(
        !digits.is_empty() && digits.iter().all(u8::is_ascii_digit),
        "the count {shown:?} is not a whole number"
    );
    let append = |count: u64, digit: &u8| count.checked_mul(10)?.checked_add((digit - b'0').into());
    (digits.iter().try_fold(0, append))
        .ok_or_else(|| anyhow!("overflow: the count {shown:?} does not fit in 64 bits"))
}
