//! Checks the counts in a page before the library reserves memory by them. A damaged one can ask
//! for any amount.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};

use crate::varint;

pub struct Checked {
    pub pages: Box<dyn PageReader>,
    /// How many of the two kinds of level the column has.
    pub kinds_of_level: usize,
    /// The entries of each data page are added to this as it is loaded.
    pub entries: Arc<AtomicUsize>,
}

impl Checked {
    /// Returns `None` if the page claims more values than it can have.
    fn check(&self, page: &Page) -> Option<()> {
        let (mut rest, most) = (&page.buffer()[..], page.num_values().into());
        let lists_of_lengths = match page.encoding() {
            _ if page.is_dictionary_page() => return (most <= rest.len() as u64 / 4).then_some(()),
            Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
            Encoding::DELTA_BYTE_ARRAY => 2,
            _ => return Some(()),
        };
        if let Page::DataPageV2 {
            rep_levels_byte_len,
            def_levels_byte_len,
            ..
        } = *page
        {
            rest = rest
                .get(rep_levels_byte_len as usize..)?
                .get(def_levels_byte_len as usize..)?;
        } else {
            for _ in 0..self.kinds_of_level {
                let (len, levels) = rest.split_first_chunk()?;
                rest = levels.get(u32::from_le_bytes(*len) as usize..)?;
            }
        }
        // A page of nulls may have no lists.
        (0..lists_of_lengths).try_for_each(|_| {
            if rest.is_empty() {
                Some(())
            } else {
                skip_deltas(&mut rest, most)
            }
        })
    }
}

/// Passes over a list in the encoding DELTA_BINARY_PACKED, if it has up to `most` numbers.
fn skip_deltas(bytes: &mut &[u8], most: u64) -> Option<()> {
    let [per_block, miniblocks, count, _first] = [(); 4].map(|()| varint::take(bytes));
    let per_miniblock = per_block?.checked_div(miniblocks?)?;
    let mut left = count.filter(|&count| count <= most)?.saturating_sub(1);
    while left > 0 {
        let _least = varint::take(bytes)?;
        for &width in bytes.split_off(..miniblocks? as usize)? {
            if left > 0 {
                // Some writers leave out the last miniblock's padding.
                let len = per_miniblock.checked_mul(width.into())? / 8;
                *bytes = bytes.get(len as usize..).unwrap_or_default();
                left = left.saturating_sub(per_miniblock);
            }
        }
    }
    Some(())
}

impl PageReader for Checked {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(page) = self.pages.get_next_page()? else {
            return Ok(None);
        };
        if self.check(&page).is_none() {
            return Err(ParquetError::General(
                "a page has fewer values than it says".into(),
            ));
        }
        if page.is_data_page() {
            self.entries.fetch_add(page.num_values() as usize, Relaxed);
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl Iterator for Checked {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
