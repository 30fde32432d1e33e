//! Zeroed memory straight from the system, which gets it back at once when it is dropped.

use anyhow::{Context, Result};
use memmap2::MmapMut;

pub fn allocate(bytes: usize) -> Result<MmapMut> {
    let pages = MmapMut::map_anon(bytes).context("out of memory; try a lower --memory")?;
    // Random access to a large table is otherwise mostly TLB misses and page faults. It is only
    // advice, so a refusal does not matter.
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    Ok(pages)
}

/// Writes to each page at once. Memory that is read before it is written would take two faults a page.
pub fn allocate_touched(bytes: usize) -> Result<MmapMut> {
    let mut pages = allocate(bytes)?;
    pages.iter_mut().step_by(PAGE).for_each(|byte| *byte = 0);
    Ok(pages)
}

const PAGE: usize = 4 << 10;
pub const HUGE_PAGE: usize = 2 << 20;

/// Rounds a large size down to whole huge pages, which Linux also aligns.
pub fn round_down(bytes: usize) -> usize {
    match (bytes + PAGE) / HUGE_PAGE {
        0 => bytes,
        pages => pages * HUGE_PAGE,
    }
}
