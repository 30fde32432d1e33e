//! Counts the bytes that are read from a source.

use std::io::{self, Read};
use std::sync::Arc;

use super::seekable::Seekable;
use super::source::{Content, Reader};

/// A watcher is called with the number of bytes of each read.
pub type Watcher = Arc<dyn Fn(u64) + Send + Sync>;

struct Watched<T>(T, Watcher);

pub fn watched(reader: Reader<'static>, watcher: &Watcher) -> Reader<'static> {
    Box::new(Watched(reader, watcher.clone()))
}

impl Content {
    pub(super) fn watched(self, watcher: Watcher) -> Self {
        match self {
            Self::Seekable(file) => Self::Seekable(Arc::new(Watched(file, watcher))),
            Self::Stream(reader) => Self::Stream(watched(reader, &watcher)),
            Self::Lines { lines, is_start } => Self::Lines {
                lines: watched(lines, &watcher),
                is_start,
            },
        }
    }
}

impl Read for Watched<Reader<'_>> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| self.1(read as u64))
    }
}

impl Seekable for Watched<Arc<dyn Seekable>> {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.0
            .read_at(buffer, offset)
            .inspect(|&read| self.1(read as u64))
    }
}
