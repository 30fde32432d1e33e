//! Reads the records of a block.

use anyhow::{Context, Result};

use super::{Dialect, Record, TAIL};
use crate::MAX_WORD;
use crate::input::{Block, Cut};

pub const CUT: Cut = Cut {
    longest: MAX_WORD + TAIL,
    ..Cut::LINES
};

/// Records are parsed this far ahead, so that their cache misses can overlap.
pub const AHEAD: usize = 32;

/// Visits the records of a block. Blank lines are passed over, and
/// identical lines in a row may arrive as one record.
pub fn read_block(
    block: &Block,
    dialect: Dialect,
    mut visit: impl FnMut(&[Record]) -> Result<()>,
) -> Result<()> {
    let text = block.text();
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
                .with_context(|| block.location(start).to_string())?;
            if let Some((word, count)) = record {
                // Large counts go one by one, so that their product cannot overflow.
                if count <= u64::from(u32::MAX) {
                    lines += repeats(rest, stride);
                }
                records.push((word, count * lines as u64));
            }
            start += lines * stride;
        }
        visit(&records)?;
        records.clear();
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
