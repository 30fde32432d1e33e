//! One line of the format.

use anyhow::{Result, anyhow, bail, ensure};
use bstr::ByteSlice;

use super::edited;
use crate::MAX_WORD;

/// Ends the output of a mapper that has failed. It has no count, so wherever `sort` puts it, no
/// reducer takes it.
pub const FAILURE_LINE: &str = "wc-map failed, so these counts are incomplete";

#[derive(Clone, Copy)]
pub enum Dialect {
    /// The line is as a program wrote it, with this separator.
    Exact(u8),
    /// The line has TABs, and may have been saved by an editor.
    Edited,
}

impl Dialect {
    /// Returns `None` for a blank line.
    #[inline]
    pub fn parse(self, line: &[u8]) -> Result<Option<(&[u8], u64)>> {
        let fields = match self {
            Self::Exact(separator) => fields(line, separator),
            Self::Edited => edited::fields(line),
        };
        let Some((word, count)) = fields else {
            return self.expect_blank(line).map(|()| None);
        };
        ensure!(word.len() <= MAX_WORD, "a word is longer than 64 MiB");
        match *count {
            [digit @ b'0'..=b'9'] => Ok(Some((word, u64::from(digit - b'0')))),
            _ => Ok(Some((word, parse_count(count)?))),
        }
    }

    #[cold]
    fn expect_blank(self, line: &[u8]) -> Result<()> {
        match self {
            _ if line.trim_ascii().is_empty() => Ok(()),
            _ if line.ends_with_str(FAILURE_LINE) => bail!(FAILURE_LINE),
            Self::Exact(b' ') => bail!("no count: expected a word, a space and a number"),
            _ => bail!("no count: expected a word, a TAB and a number"),
        }
    }
}

#[inline]
fn fields(line: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = line.iter().rposition(|&byte| byte == separator)?;
    Some((&line[..at], &line[at + 1..]))
}

fn parse_count(field: &[u8]) -> Result<u64> {
    let digits = field.trim_ascii();
    let shown = crate::excerpt(field);
    ensure!(
        !digits.is_empty() && digits.iter().all(u8::is_ascii_digit),
        "the count {shown:?} is not a whole number"
    );
    let append = |count: u64, digit: &u8| count.checked_mul(10)?.checked_add((digit - b'0').into());
    digits
        .iter()
        .try_fold(0, append)
        .ok_or_else(|| anyhow!("overflow: the count {shown:?} does not fit in 64 bits"))
}
