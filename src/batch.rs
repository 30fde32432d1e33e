//! Pieces of a text, in the form in which the stages hand them on.

use anyhow::Result;

/// So many readable bytes of any value follow a text, so that fixed-width loads need no case for its
/// end.
pub const PADDING: usize = 64;

/// A batch has enough pieces to hide the latency of memory, and few enough to stay in the L1 cache.
pub const BATCH: usize = 256;

/// A span is the offsets of a piece's start and end.
pub type Span = [u32; 2];

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The spans point into this text, which ends with its padding.
    pub padded: &'a [u8],
    pub spans: &'a [Span],
}

impl<'a> Batch<'a> {
    pub fn piece(self, [start, end]: Span) -> &'a [u8] {
        &self.padded[start as usize..end as usize]
    }

    pub fn pieces(self) -> impl ExactSizeIterator<Item = &'a [u8]> + Clone {
        self.spans.iter().map(move |&span| self.piece(span))
    }
}

/// Lists positions in a batch. A byte always indexes a batch-sized array, so no check is compiled.
pub struct Positions {
    items: [u8; BATCH],
    len: usize,
}

const _: () = assert!(BATCH == 1 << u8::BITS);

impl Positions {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            items: [0; BATCH],
            len: 0,
        }
    }

    #[inline(always)]
    pub fn of_false(flags: &[bool]) -> Self {
        let (mut items, mut len) = ([0; BATCH], 0);
        for (position, flag) in flags.iter().enumerate() {
            items[len % BATCH] = position as u8;
            len += usize::from(!flag);
        }
        Self { items, len }
    }

    /// This takes no branch, so it suits a condition that is hard to predict.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, position: usize) {
        self.items[self.len % BATCH] = position as u8;
        self.len += usize::from(wanted);
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.items[..self.len].iter().map(|&item| item.into())
    }
}

/// Hashes a piece in the same time for any length, since it reads only eight bytes at each end and
/// eight in the middle. This is for filters, in which a collision costs only time.
#[inline(always)]
pub fn sketch_hash(padded: &[u8], [start, end]: Span) -> u32 {
    const SEEDS: [u64; 3] = [
        0x243f_6a88_85a3_08d3,
        0x1319_8a2e_0370_7344,
        0x9e37_79b9_7f4a_7c15,
    ];
    let (start, len) = (start as usize, (end - start) as usize);
    let piece = &padded[start..start + len.max(8)];
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    // Of a piece that is shorter than 8 bytes, each load keeps only the piece.
    let (last, beyond) = (piece.len() - 8, 8 * (piece.len() - len) as u32);
    let [first, middle, last] = [0, last / 2, last].map(|at| {
        u64::from_le(bytemuck::pod_read_unaligned(&piece[at..at + 8])).unbounded_shl(beyond)
    });
    let ends = fold(first ^ SEEDS[0], last ^ SEEDS[1]);
    (fold(ends ^ middle ^ len as u64, SEEDS[2]) >> 32) as u32
}

/// Returns the same hash for a piece that has no padding.
#[inline(always)]
pub fn sketch_hash_unpadded(piece: &[u8]) -> u32 {
    let span = [0, piece.len() as u32];
    if piece.len() >= 8 {
        return sketch_hash(piece, span);
    }
    let bytes = piece
        .iter()
        .rev()
        .fold(0, |bytes, &byte| bytes << 8 | u64::from(byte));
    sketch_hash(&bytes.to_le_bytes(), span)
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
    #[inline]
    pub fn push(
        &mut self,
        start: &[u8],
        end: &[u8],
        visit: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let offset = self.text.len() as u32;
        self.text.extend_from_slice(start);
        if !end.is_empty() {
            self.text.extend_from_slice(end);
        }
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
