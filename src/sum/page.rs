//! A stretch of a sorted run, packed as it is on disk.

use anyhow::Result;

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
    /// `None` unless `bytes` are whole entries.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let (mut starts, mut rest) = (Vec::with_capacity(FULL / 16), &bytes[..]);
        while !rest.is_empty() {
            starts.push((bytes.len() - rest.len()) as u32);
            take_entry(&mut rest)?;
        }
        Some(Self { bytes, starts })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// In memory.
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

/// Where full pages go.
pub trait Shelf: Send {
    fn put(&mut self, page: &Page) -> Result<()>;
}

/// Pages in memory, and their size.
#[derive(Default)]
pub struct Held {
    pub pages: Vec<Page>,
    pub size: usize,
}

impl Shelf for Held {
    fn put(&mut self, page: &Page) -> Result<()> {
        self.size += page.size();
        let (bytes, starts) = (page.bytes.clone(), page.starts.clone());
        self.pages.push(Page { bytes, starts });
        Ok(())
    }
}

/// Packs words into pages, none of them empty.
#[derive(Default)]
pub struct Pager<S> {
    page: Page,
    pub shelf: S,
}

impl<S> Pager<S> {
    pub fn new(shelf: S) -> Self {
        Self {
            page: Page::default(),
            shelf,
        }
    }
}

impl<S: Shelf> Sink for Pager<S> {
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
            self.shelf.put(&self.page)?;
            self.page.bytes.clear();
            self.page.starts.clear();
        }
        Ok(())
    }
}
