//! Pages of bytes in a temporary file, each with a checksum, so that damage is never a wrong count.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use crate::input::{RangeReader, Seekable};
use crate::temporary;

/// A page's length and its CRC-32 stand before it.
type Header = [u32; 2];

pub struct PageFile {
    file: Arc<File>,
    /// These bytes have been written since the last call of `take_pages`.
    written: Range<u64>,
}

impl PageFile {
    pub fn new() -> Result<Self> {
        Ok(Self {
            file: temporary::file()?.into(),
            written: 0..0,
        })
    }

    /// The page must not be empty.
    pub fn append(&mut self, page: &[u8]) -> Result<()> {
        let header: Header = [page.len() as u32, crc32fast::hash(page)];
        for bytes in [bytemuck::bytes_of(&header), page] {
            self.file.write_all(bytes).map_err(temporary::failure)?;
            self.written.end += bytes.len() as u64;
        }
        Ok(())
    }

    pub fn pages(&self) -> PageReader {
        PageReader {
            file: self.file.clone(),
            rest: self.written.clone(),
        }
    }

    /// Hands over the pages so far. One file can thus hold many runs, one after another.
    pub fn take_pages(&mut self) -> PageReader {
        let pages = self.pages();
        self.written.start = self.written.end;
        pages
    }
}

pub struct PageReader {
    file: Arc<dyn Seekable>,
    rest: Range<u64>,
}

impl PageReader {
    /// Returns false after the last page.
    pub fn read_into(&mut self, page: &mut Vec<u8>) -> Result<bool> {
        if self.rest.is_empty() {
            return Ok(false);
        }
        self.read_page(page).map_err(temporary::failure)?;
        Ok(true)
    }

    fn read_page(&mut self, page: &mut Vec<u8>) -> io::Result<()> {
        let mut reader = RangeReader::new(&self.file, self.rest.clone());
        let mut header = Header::default();
        reader.read_exact(bytemuck::bytes_of_mut(&mut header))?;
        let [len, checksum] = header;
        self.rest.start += size_of::<Header>() as u64 + u64::from(len);
        if self.rest.start <= self.rest.end && len > 0 {
            page.resize(len as usize, 0);
            reader.read_exact(page)?;
            if crc32fast::hash(page) == checksum {
                return Ok(());
            }
        }
        Err(io::Error::other("it has been damaged"))
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, SeekFrom};

    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    fn read_all(file: &PageFile) -> Result<Vec<Vec<u8>>> {
        let (mut reader, mut page, mut pages) = (file.pages(), Vec::new(), Vec::new());
        while reader.read_into(&mut page)? {
            pages.push(page.clone());
        }
        Ok(pages)
    }

    proptest! {
        #![proptest_config(crate::properties::config(300))]

        #[test]
        fn any_damage_is_an_error(
            shapes in proptest::collection::vec((1..40_000usize, any::<u8>()), 1..8),
            at in prop_oneof![Just(None), any::<Index>().prop_map(Some)], in_header in 0..8u64, change: Option<u8>,
        ) {
            let pages: Vec<_> = shapes.iter().map(|&(len, byte)| vec![byte; len]).collect();
            let mut written = PageFile::new().unwrap();
            pages.iter().try_for_each(|page| written.append(page)).unwrap();
            prop_assert!(read_all(&written).unwrap() == pages);

            let at = at.map_or(in_header, |at| at.index(written.written.end as usize) as u64);
            let mut file = &*written.file;
            match change {
                None => file.set_len(at)?,
                Some(change) => {
                    let mut byte = [0];
                    Seekable::read_at(file, &mut byte, at)?;
                    file.seek(SeekFrom::Start(at))?;
                    file.write_all(&[byte[0] ^ change.max(1)])?;
                }
            }
            prop_assert!(read_all(&written).is_err());
        }
    }
}
