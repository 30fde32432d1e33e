//! Pieces of a text, in the form in which the stages hand them on.

use anyhow::Result;

/// Readable bytes of any value after a text, so that fixed-width loads need no tail case.
pub const PADDING: usize = 64;

/// The most pieces in a batch: enough to hide memory latency, few enough for the L1 cache.
pub const BATCH: usize = 256;

/// The start and end of a piece.
pub type Span = [u32; 2];

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The text that the spans point into, and its padding.
    pub padded: &'a [u8],
    pub spans: &'a [Span],
}

impl<'a> Batch<'a> {
    pub fn piece(self, [start, end]: Span) -> &'a [u8] {
        &self.padded[start as usize..end as usize]
    }

    pub fn pieces(self) -> impl Iterator<Item = &'a [u8]> {
        self.spans.iter().map(move |&span| self.piece(span))
    }
}

/// Pieces up to this long are copied with one move of this width.
const WIDE_COPY: usize = 32;

/// Copies `len` bytes, and perhaps some after them, between two padded texts.
#[inline(always)]
pub fn copy_wide(from: &[u8], len: usize, to: &mut [u8]) {
    to[..WIDE_COPY].copy_from_slice(&from[..WIDE_COPY]);
    if len > WIDE_COPY {
        to[..len].copy_from_slice(&from[..len]);
    }
}

/// Gathers pieces that do not lie in one text into batches.
#[derive(Default)]
pub struct BatchBuilder {
    text: Vec<u8>,
    spans: Vec<Span>,
}

impl BatchBuilder {
    /// A batch is handed on at this many bytes, so that long pieces do not pile up.
    const MOST_BYTES: usize = 64 << 10;

    /// Adds a piece that is made of two parts. A batch that is full goes to `visit`.
    pub fn push(
        &mut self,
        start: &[u8],
        end: &[u8],
        visit: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let offset = self.text.len() as u32;
        self.text.extend_from_slice(start);
        self.text.extend_from_slice(end);
        self.spans.push([offset, self.text.len() as u32]);
        if self.spans.len() == BATCH || self.text.len() >= Self::MOST_BYTES {
            self.flush(visit)
        } else {
            Ok(())
        }
    }

    pub fn flush(&mut self, visit: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        self.text.extend([0; PADDING]);
        let outcome = visit(Batch {
            padded: &self.text,
            spans: &self.spans,
        });
        self.text.clear();
        self.spans.clear();
        outcome
    }
}
