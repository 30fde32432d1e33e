//! The wire and file format: word, separator, decimal count, LF.

use std::io::Write;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bstr::ByteSlice;

use crate::MAX_WORD;
use crate::input::{Block, Cut};
use crate::words::Batch;

/// The context of every failure to write.
pub const WRITE_FAILED: &str = "cannot write the output";

/// Room for a separator, the 20 digits of the largest count, and a line end.
const TAIL: usize = 22;

pub const CUT: Cut = Cut {
    longest: MAX_WORD + TAIL,
    ..Cut::LINES
};

const BUFFER: usize = 128 << 10;

/// Words up to this long are copied with one move of this width.
const WIDE_COPY: usize = 32;

pub struct Writer<W> {
    out: W,
    separator: u8,
    buffer: Box<[u8]>,
    len: usize,
    /// The sum of the counts written, for the job's counter.
    pub words: u64,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, separator: u8) -> Self {
        Self {
            out,
            separator,
            buffer: vec![0; BUFFER].into(),
            len: 0,
            words: 0,
        }
    }

    #[inline]
    pub fn write(&mut self, mut word: &[u8], count: u64) -> Result<()> {
        if self.len + word.len() + TAIL > BUFFER {
            self.flush()?;
            if word.len() + TAIL > BUFFER {
                let word = std::mem::take(&mut word);
                self.out.write_all(word).context(WRITE_FAILED)?;
            }
        }
        let room = &mut self.buffer[self.len..][..word.len() + TAIL];
        let (room_for_word, tail) = room.split_at_mut(word.len());
        room_for_word.copy_from_slice(word);
        tail[0] = self.separator;
        let mut digits = 1;
        if count < 10 {
            tail[1] = b'0' + count as u8;
        } else {
            let mut text = itoa::Buffer::new();
            let text = text.format(count).as_bytes();
            digits = text.len();
            tail[1..=digits].copy_from_slice(text);
        }
        tail[digits + 1] = b'\n';
        self.len += word.len() + digits + 2;
        self.words = self.words.saturating_add(count);
        Ok(())
    }

    /// Writes each piece with a count of 1.
    pub fn write_ones(&mut self, batch: Batch) -> Result<()> {
        let tail = [self.separator, b'1', b'\n', 0];
        let mut spans = batch.spans;
        loop {
            let (buffer, mut len, mut done) = (&mut *self.buffer, self.len, 0);
            for &[start, end] in spans {
                let (start, word_len) = (start as usize, (end - start) as usize);
                let room = buffer.get_mut(len..len + WIDE_COPY + tail.len());
                let (Some(room), ..=WIDE_COPY) = (room, word_len) else {
                    break;
                };
                room[..WIDE_COPY].copy_from_slice(&batch.padded[start..start + WIDE_COPY]);
                room[word_len..word_len + tail.len()].copy_from_slice(&tail);
                len += word_len + 3;
                done += 1;
            }
            self.len = len;
            self.words += done as u64;
            let [awkward, rest @ ..] = &spans[done..] else {
                return Ok(());
            };
            self.write(batch.piece(*awkward), 1)?;
            spans = rest;
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        let pending = &self.buffer[..std::mem::take(&mut self.len)];
        let written = self.out.write_all(pending);
        written
            .and_then(|()| self.out.flush())
            .context(WRITE_FAILED)
    }
}

/// Calls `visit` with each record of a block from the source `name`. Blank lines are passed over,
/// and identical lines in a row may arrive as one record.
pub fn for_each_record(
    block: &Block,
    name: &str,
    separator: u8,
    mut visit: impl FnMut(&[u8], u64) -> Result<()>,
) -> Result<()> {
    let text = block.text();
    let locate = |error: anyhow::Error, offset| match error.is::<std::io::Error>() {
        // The output's failure is no fault of this line.
        true => error,
        false => error.context(format!("{name}:{}", block.line_at(offset))),
    };
    let mut start = 0;
    while start < text.len() {
        let rest = &text[start..];
        // No word holds a CR, and Hadoop too ends a line at one.
        let len = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let stride = len + 1 + usize::from(rest[len..].starts_with(b"\r\n"));
        let mut lines = 1;
        if let Some((word, count)) = parse(&rest[..len], separator).map_err(|e| locate(e, start))? {
            // Large counts go one by one, so that an overflow is blamed on the right line.
            if count <= u64::from(u32::MAX) {
                lines += repeats(rest, stride);
            }
            visit(word, count * lines as u64).map_err(|e| locate(e, start))?;
        }
        start += lines * stride;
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
    let shown = field[..field.len().min(40)].as_bstr();
    ensure!(
        !digits.is_empty() && digits.iter().all(u8::is_ascii_digit),
        "the count {shown:?} is not a whole number"
    );
    let append = |count: u64, digit: &u8| count.checked_mul(10)?.checked_add((digit - b'0').into());
    (digits.iter().try_fold(0, append))
        .ok_or_else(|| anyhow!("overflow: the count {shown:?} does not fit in 64 bits"))
}
