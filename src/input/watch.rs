//! Counts the bytes that are read from a source.

use std::io::{self, Read};
use std::sync::Arc;

use super::{Content, Reader, Stored};

/// Is told the number of bytes of each read.
pub type Watcher = Arc<dyn Fn(u64) + Send + Sync>;

struct Watched<T>(T, Watcher);

impl Content {
    pub(super) fn watched(self, watcher: Watcher) -> Self {
        match self {
            Self::Stored(stored) => Self::Stored(Arc::new(Watched(stored, watcher))),
            Self::Stream(reader) => Self::Stream(Box::new(Watched(reader, watcher))),
            Self::Unpacked(reader) => Self::Unpacked(Box::new(Watched(reader, watcher))),
            Self::Lines(reader) => Self::Lines(Box::new(Watched(reader, watcher))),
        }
    }
}

impl Read for Watched<Reader<'_>> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.0.read(buffer)).inspect(|&read| self.1(read as u64))
    }
}

impl Stored for Watched<Arc<dyn Stored>> {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        (self.0.read_at(buffer, offset)).inspect(|&read| self.1(read as u64))
    }
}
