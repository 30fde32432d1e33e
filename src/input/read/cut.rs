//! Where a block may end.

use bstr::ByteSlice;

use crate::MAX_WORD;

/// A stretch without separators is offered to [`Cut::inside`] at this length.
pub const LONG_STRETCH: usize = 1 << 20;

/// Says where a block ends.
pub struct End {
    pub len: usize,
    /// Whether what follows depends on what came before.
    pub is_unfinished: bool,
}

/// The framing is broken at this offset.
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

/// Names the places after which the text does not depend on what came before.
#[derive(Clone, Copy)]
pub enum Ends {
    AfterAnyOf(&'static [u8]),
    AfterBlankLine,
    /// Only the end of the file is such a place.
    Nowhere,
}

/// Says where plain text may be cut into blocks.
#[derive(Clone, Copy)]
pub struct Cut<'a> {
    pub ends: Ends,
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
        ends: Ends::AfterAnyOf(b"\n\r"),
        pauses: b"\n\r",
        inside: None,
        unit: "line",
        longest: MAX_WORD,
    };

    pub fn find(&self, text: &[u8]) -> Option<End> {
        let is_blank_line =
            |&at: &usize| text[..at].ends_with(b"\n") || text[..at].ends_with(b"\n\r");
        let last_byte = match self.ends {
            Ends::AfterAnyOf(bytes) => text.rfind_byteset(bytes),
            Ends::AfterBlankLine => memchr::memrchr_iter(b'\n', text).find(is_blank_line),
            Ends::Nowhere => None,
        };
        if let Some(at) = last_byte {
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
