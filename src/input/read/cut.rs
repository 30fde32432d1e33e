//! Where a block may end.

use bstr::ByteSlice;

use crate::MAX_WORD;

/// A stretch without separators is offered to [`Cut::inside`] at this length.
pub const LONG_STRETCH: usize = 1 << 20;

/// The end of a block.
pub struct End {
    pub len: usize,
    /// Whether what follows depends on what came before.
    pub is_unfinished: bool,
}

/// A fault in the framing, at this offset.
pub struct Fault(pub usize, pub String);

/// Finds the ends of a format's blocks. Each text that it is given starts where the last block ended.
pub trait Framing {
    /// Finds a place near the end of `text`. `None` asks for more text.
    fn find_end(&mut self, text: &[u8]) -> Result<Option<End>, Fault>;

    /// Takes the last block, which ends with the file.
    fn finish(&mut self, _rest: &[u8]) -> Result<(), Fault> {
        Ok(())
    }

    /// The greatest length of what is never cut, and the error for more.
    fn limit(&self) -> (usize, String);
}

/// Finds a place where a long stretch can be cut without changing its words.
pub trait Breaker: Sync {
    fn last_break(&self, stretch: &[u8]) -> Option<usize>;
}

/// The framing of plain text.
#[derive(Clone, Copy)]
pub struct Cut<'a> {
    /// What follows one of these bytes does not depend on what came before.
    pub ends: &'static [u8],
    /// Where there is no such end, a block stops after one of these, and is unfinished.
    pub pauses: &'static [u8],
    /// Where there is no pause either, this may still find a place.
    pub inside: Option<&'a dyn Breaker>,
    /// What is never cut, for the error message, and its greatest length.
    pub unit: &'static str,
    pub longest: usize,
}

impl Cut<'_> {
    pub const LINES: Self = Self {
        ends: b"\n\r",
        pauses: b"",
        inside: None,
        unit: "line",
        longest: MAX_WORD,
    };

    pub fn find(&self, text: &[u8]) -> Option<End> {
        if let Some(at) = text.rfind_byteset(self.ends) {
            return Some(End {
                len: at + 1,
                is_unfinished: false,
            });
        }
        let inside = || self.inside?.last_break(text.get(..LONG_STRETCH)?);
        let pause = text.rfind_byteset(self.pauses).map(|at| at + 1);
        pause.or_else(inside).map(|len| End {
            len,
            is_unfinished: true,
        })
    }
}

impl Framing for Cut<'_> {
    fn find_end(&mut self, text: &[u8]) -> Result<Option<End>, Fault> {
        Ok(self.find(text))
    }

    fn limit(&self) -> (usize, String) {
        (
            self.longest,
            format!("a {} is longer than 64 MiB", self.unit),
        )
    }
}
