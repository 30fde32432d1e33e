//! A stretch of a sorted run, encoded as it is on disk.

use anyhow::{Context, Result};

use super::disk::{PageFile, PageReader};
use crate::record::Sink;
use crate::varint;

/// A page is closed once it has this many bytes.
const FULL: usize = 64 << 10;

/// An entry is the word's length, the word and the count.
#[derive(Default)]
pub struct Page {
    bytes: Vec<u8>,
    starts: Vec<u32>,
}

impl Page {
    /// Returns `None` after the last page.
    pub fn read(reader: &mut PageReader) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        if !reader.read_into(&mut bytes)? {
            return Ok(None);
        }
        let (mut starts, mut rest) = (Vec::with_capacity(FULL / 16), &bytes[..]);
        while !rest.is_empty() {
            starts.push((bytes.len() - rest.len()) as u32);
            take_entry(&mut rest).context("a temporary file has been damaged")?;
        }
        Ok(Some(Self { bytes, starts }))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Returns the bytes that the page takes in memory.
    pub fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.starts)
    }

    #[inline(always)]
    pub fn entry(&self, at: usize) -> (&[u8], u64) {
        take_entry(&mut &self.bytes[self.starts[at] as usize..]).expect("checked when it was made")
    }
}

#[inline(always)]
fn take_entry<'a>(bytes: &mut &'a [u8]) -> Option<(&'a [u8], u64)> {
    let len = varint::take(bytes)?;
    let word = bytes.split_off(..usize::try_from(len).ok()?)?;
    Some((word, varint::take(bytes)?))
}

/// Takes the pages that are full.
pub trait PageStore: Send {
    fn put(&mut self, page: &Page) -> Result<()>;
}

pub struct OnDisk {
    pub file: PageFile,
    /// Merging has to plan for the most memory that one of the pages will take.
    pub largest_page: usize,
}

impl PageStore for OnDisk {
    fn put(&mut self, page: &Page) -> Result<()> {
        self.largest_page = self.largest_page.max(page.size());
        self.file.append(page.bytes())
    }
}

#[derive(Default)]
pub struct InMemory {
    pub pages: Vec<Page>,
    pub size: usize,
}

impl PageStore for InMemory {
    fn put(&mut self, page: &Page) -> Result<()> {
        self.size += page.size();
        let (bytes, starts) = (page.bytes.clone(), page.starts.clone());
        self.pages.push(Page { bytes, starts });
        Ok(())
    }
}

/// Fills pages with words. No page is empty.
#[derive(Default)]
pub struct Pager<S> {
    page: Page,
    pub store: S,
}

impl<S> Pager<S> {
    pub fn new(store: S) -> Self {
        Self {
            page: Page::default(),
            store,
        }
    }
}

impl<S: PageStore> Sink for Pager<S> {
    #[inline]
    fn add(&mut self, word: &[u8], count: u64) -> Result<()> {
        let Page { bytes, starts } = &mut self.page;
        starts.push(bytes.len() as u32);
        varint::push(bytes, word.len() as u64);
        bytes.extend_from_slice(word);
        varint::push(bytes, count);
        if bytes.len() >= FULL {
            self.finish()
        } else {
            Ok(())
        }
    }

    fn finish(&mut self) -> Result<()> {
        if self.page.len() > 0 {
            self.store.put(&self.page)?;
            self.page.bytes.clear();
            self.page.starts.clear();
        }
        Ok(())
    }
}
