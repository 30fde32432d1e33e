//! Bytes that can be read at any offset.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

/// This byte range stands for all of a file, whatever its size.
pub const WHOLE: Range<u64> = 0..u64::MAX;

pub trait Seekable: Send + Sync {
    fn size(&self) -> io::Result<u64>;

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
}

impl Seekable for File {
    fn size(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        #[cfg(unix)]
        return std::os::unix::fs::FileExt::read_at(self, buffer, offset);
        #[cfg(windows)]
        return std::os::windows::fs::FileExt::seek_read(self, buffer, offset);
    }
}

/// Reads a byte range of a file in order.
#[derive(Clone)]
pub struct RangeReader {
    file: Arc<dyn Seekable>,
    range: Range<u64>,
}

impl RangeReader {
    pub fn new(file: &Arc<dyn Seekable>, range: Range<u64>) -> Self {
        let file = file.clone();
        Self { file, range }
    }

    /// Returns the offset in the file of the next byte to be read.
    pub fn position(&self) -> u64 {
        self.range.start
    }
}

impl Read for RangeReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.range.end.saturating_sub(self.range.start);
        let wanted = left.min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let read = self.file.read_at(&mut buffer[..wanted], self.range.start)?;
        self.range.start += read as u64;
        Ok(read)
    }
}

impl Seek for RangeReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(by) => self.file.size()?.checked_add_signed(by),
            SeekFrom::Current(by) => self.range.start.checked_add_signed(by),
        };
        self.range.start = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.range.start)
    }
}
