//! The SIMD kernel: finds the pieces between separators.

use anyhow::Result;
use fearless_simd::{Level, Simd, dispatch, mask8x64, prelude::*, u8x64, u32x16};

use crate::batch::{BATCH, Batch, PADDING};

const VECTOR: usize = 64;

/// A batch is cut off once it could not take another vector's edges.
type Edges = [u32; 2 * BATCH];

/// Calls `visit` with all the pieces in `padded`, in order. Repeats fill up a shorter separator list.
pub fn for_each_batch(
    level: Level,
    padded: &[u8],
    separators: [u8; 5],
    mut visit: impl FnMut(Batch) -> Result<()>,
) -> Result<()> {
    let mut scan = Scan {
        padded,
        separators,
        at: 0,
        edges: [0; _],
        found: 0,
    };
    while scan.at <= padded.len() - PADDING {
        scan.advance(level);
        let (spans, open_start) = scan.edges[..scan.found].as_chunks();
        visit(Batch { padded, spans })?;
        let open_start = open_start.first().copied();
        scan.edges[0] = open_start.unwrap_or(0);
        scan.found = open_start.is_some().into();
    }
    Ok(())
}

struct Scan<'a> {
    padded: &'a [u8],
    separators: [u8; 5],
    at: usize,
    /// These are starts and ends by turns: `found` is odd exactly when `at` is inside a piece.
    edges: Edges,
    found: usize,
}

impl Scan<'_> {
    /// This is kept out of line, so that each CPU level is compiled once and not once per caller.
    #[inline(never)]
    fn advance(&mut self, level: Level) {
        dispatch!(level, simd => self.advance_with(simd));
    }

    #[inline(always)]
    fn advance_with<S: Simd>(&mut self, simd: S) {
        let len = self.padded.len() - PADDING;
        let [a, b, c, d, e] = self.separators;
        let (mut at, mut found) = (self.at, self.found);
        let mut in_piece = found as u64 & 1;
        while at <= len && found <= self.edges.len() - VECTOR {
            let bytes = u8x64::from_slice(simd, &self.padded[at..at + VECTOR]);
            let separator = bytes.simd_eq(a)
                | bytes.simd_eq(b)
                | bytes.simd_eq(c)
                | bytes.simd_eq(d)
                | bytes.simd_eq(e);
            let mut piece = !separator.to_bitmask();
            if len - at < VECTOR {
                piece &= (1 << (len - at)) - 1;
            }
            let changes = piece ^ (piece << 1 | in_piece);
            in_piece = piece >> 63;
            write_positions(simd, changes, at as u32, &mut self.edges[found..][..VECTOR]);
            found += changes.count_ones() as usize;
            at += VECTOR;
        }
        (self.at, self.found) = (at, found);
    }
}

/// Writes `base` plus the position of each set bit, then rubbish: no branch depends on a word.
#[inline(always)]
fn write_positions<S: Simd>(simd: S, bits: u64, base: u32, out: &mut [u32]) {
    let positions = u8x64::from_fn(simd, |lane| lane as u8);
    let gathered = positions.compress(mask8x64::from_bitmask(simd, bits));
    let base = u32x16::splat(simd, base);
    let (first, second) = simd.widen_u8x64(gathered);
    let (low, high) = simd.widen_u16x32(first);
    (low + base).store_slice(&mut out[..16]);
    (high + base).store_slice(&mut out[16..32]);
    if bits.count_ones() > 32 {
        let (low, high) = simd.widen_u16x32(second);
        (low + base).store_slice(&mut out[32..48]);
        (high + base).store_slice(&mut out[48..]);
    }
}
