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

/// A hash of a piece that takes the same time for any length, since it reads only the first 16
/// bytes, the last 8 and 8 in the middle. It is for filters, in which a collision costs only time.
#[inline(always)]
pub fn sketch_hash(padded: &[u8], [start, end]: Span) -> u32 {
    const SEEDS: [u64; 4] = [
        0x243f_6a88_85a3_08d3,
        0x1319_8a2e_0370_7344,
        0xa409_3822_299f_31d0,
        0x9e37_79b9_7f4a_7c15,
    ];
    let (piece, len) = (&padded[start as usize..], (end - start) as usize);
    let eight = |at: usize| u64::from_le(bytemuck::pod_read_unaligned(&piece[at..at + 8]));
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    // Of a piece that is shorter than 8 bytes, each load keeps only the piece.
    let kept = u64::MAX.unbounded_shr(64 - 8 * len.min(8) as u32);
    let last = len.saturating_sub(8);
    let [first, second, middle, last] = [0, last.min(8), last / 2, last].map(|at| eight(at) & kept);
    let hash = fold(first ^ SEEDS[0], last ^ SEEDS[1])
        ^ fold(second ^ SEEDS[2], middle ^ SEEDS[3] ^ len as u64);
    (hash.wrapping_mul(SEEDS[3]) >> 32) as u32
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
