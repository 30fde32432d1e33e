//! N-grams that have not been counted yet, as the sequence of their words in a temporary file.
//!
//! That takes about as much room as the text, whatever the length of an n-gram. It can be read several
//! times although the input came through a pipe, and decompressing and the word rules happen only once.

use anyhow::Result;

use super::disk::PageFile;
use crate::batch::{Batch, PADDING};
use crate::words::{Chunk, NgramFinder};

/// Chunks are gathered up to this size, so that many small files do not cost a write each.
const PAGE: usize = 96 << 10;

/// A word of natural text and its space take about this many bytes.
const BYTES_PER_WORD: u64 = 6;

pub struct Journal {
    finder: NgramFinder,
    /// There is no file until the first page is full.
    file: Option<PageFile>,
    /// The page that is being filled always ends with its padding.
    page: Vec<u8>,
    len: u64,
}

impl Journal {
    pub fn new(finder: NgramFinder) -> Self {
        Self {
            finder,
            file: None,
            page: vec![0; PADDING],
            len: 0,
        }
    }

    /// Returns the bytes of text in it.
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn likely_keys(&self) -> u64 {
        self.len / BYTES_PER_WORD
    }

    pub fn append(&mut self, chunk: Chunk) -> Result<()> {
        // A chunk repeats the words that it needs from the one before, so a break goes between them.
        self.page.truncate(self.page.len() - PADDING);
        self.page.push(b'\n');
        self.page.extend_from_slice(chunk.padded);
        self.len += (chunk.padded.len() - PADDING) as u64;
        if self.page.len() >= PAGE {
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(PageFile::new()?),
            };
            file.append(&self.page)?;
            self.page.clear();
            self.page.extend([0; PADDING]);
        }
        Ok(())
    }

    /// Visits all n-grams.
    pub fn replay(&self, visit: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        if let Some(file) = &self.file {
            let (mut pages, mut page) = (file.pages(), Vec::new());
            while pages.read_into(&mut page)? {
                self.finder.for_each_batch(&page, visit)?;
            }
        }
        self.finder.for_each_batch(&self.page, visit)
    }
}
