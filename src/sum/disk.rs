//! Sorted runs in temporary files. A file holds any number of runs, one after another.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::page::{Page, Shelf};
use crate::input::{RangeReader, Seekable};
use crate::temporary;

/// Before each page: its length and its CRC-32.
type Header = [u32; 2];

pub struct RunFile {
    file: Arc<File>,
    /// The run that is being written.
    run: Range<u64>,
    pub largest_page: usize,
}

impl RunFile {
    pub fn new() -> Result<Self> {
        Ok(Self {
            file: temporary::file()?.into(),
            run: 0..0,
            largest_page: 0,
        })
    }

    /// The pages put since the last call.
    pub fn end_run(&mut self) -> DiskRun {
        let next = self.run.end..self.run.end;
        DiskRun {
            file: self.file.clone(),
            rest: std::mem::replace(&mut self.run, next),
        }
    }
}

impl Shelf for RunFile {
    fn put(&mut self, page: &Page) -> Result<()> {
        let header: Header = [page.bytes().len() as u32, crc32fast::hash(page.bytes())];
        for bytes in [bytemuck::bytes_of(&header), page.bytes()] {
            self.file.write_all(bytes).map_err(temporary::failure)?;
            self.run.end += bytes.len() as u64;
        }
        self.largest_page = self.largest_page.max(page.size());
        Ok(())
    }
}

pub struct DiskRun {
    file: Arc<dyn Seekable>,
    rest: Range<u64>,
}

impl DiskRun {
    fn read_page(&mut self) -> io::Result<Page> {
        let mut reader = RangeReader::new(&self.file, self.rest.clone());
        let mut header = Header::default();
        reader.read_exact(bytemuck::bytes_of_mut(&mut header))?;
        let [len, checksum] = header;
        self.rest.start += size_of::<Header>() as u64 + u64::from(len);
        let damaged = || io::Error::other("it has been damaged");
        if self.rest.start > self.rest.end || len == 0 {
            return Err(damaged());
        }
        let mut bytes = vec![0; len as usize];
        reader.read_exact(&mut bytes)?;
        let intact = Some(bytes).filter(|bytes| crc32fast::hash(bytes) == checksum);
        intact.and_then(Page::from_bytes).ok_or_else(damaged)
    }
}

impl Iterator for DiskRun {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        (!self.rest.is_empty()).then(|| self.read_page().map_err(temporary::failure))
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, SeekFrom};

    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::record::Sink;
    use crate::sum::page::Pager;

    proptest! {
        #![proptest_config(crate::properties::config(300))]

        #[test]
        fn any_damage_is_an_error(
            entries in proptest::collection::vec((0..40_000usize, any::<u64>()), 1..8),
            at in prop_oneof![Just(None), any::<Index>().prop_map(Some)], in_header in 0..8u64, change: Option<u8>,
        ) {
            let mut pager = Pager::new(RunFile::new().unwrap());
            entries.iter().try_for_each(|&(len, count)| pager.add(&vec![b'w'; len], count)).unwrap();
            pager.finish().unwrap();
            let run = pager.shelf.end_run();
            let copy = DiskRun { file: run.file.clone(), rest: run.rest.clone() };
            let mut read = Vec::new();
            for page in copy.map(Result::unwrap) {
                read.extend((0..page.len()).map(|at| page.entry(at)).map(|(word, count)| (word.len(), count)));
            }
            prop_assert_eq!(read, entries);

            let at = at.map_or(in_header, |at| at.index(run.rest.end as usize) as u64);
            let mut file = &*pager.shelf.file;
            match change {
                None => file.set_len(at)?,
                Some(change) => {
                    let mut byte = [0];
                    Seekable::read_at(file, &mut byte, at)?;
                    file.seek(SeekFrom::Start(at))?;
                    file.write_all(&[byte[0] ^ change.max(1)])?;
                }
            }
            prop_assert!(run.collect::<Result<Vec<_>>>().is_err());
        }
    }
}
