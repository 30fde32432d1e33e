//! Reads files through the adaptor.
//!
//! An object store pays a round trip for each seek, and after one backward seek S3A asks for every
//! few kilobytes anew. So each stream only ever moves forwards. A read that goes back a little is
//! served from what the stream fetched last, and a read elsewhere gets a stream of its own, as each
//! column of a Parquet file does.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::channel::Channel;
use crate::input::{ReadError, Seekable};
use crate::threads::lock;

/// So many bytes are asked for at once. Java holds them in one array, which should be small to its
/// collector.
const FETCH: usize = 256 << 10;

/// At most so many streams stay open on one file.
const MOST_CURSORS: usize = 8;

/// The adaptor opens a stream at its first use, and closes it when this is dropped.
struct Stream {
    channel: Arc<Channel>,
    handle: String,
    uri: String,
}

impl Stream {
    fn new(channel: &Arc<Channel>, uri: &str) -> Self {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        Self {
            channel: channel.clone(),
            handle: OPENED.fetch_add(1, Relaxed).to_string(),
            uri: uri.into(),
        }
    }

    fn fetch(&self, verb: &str, len: usize, offset: u64) -> io::Result<Vec<u8>> {
        let (len, offset) = (len.min(FETCH).to_string(), offset.to_string());
        let reply = self
            .channel
            .ask(&[verb, &self.handle, &self.uri, &len, &offset].map(str::as_bytes));
        let mut reply = reply.map_err(|error| storage_error(error.to_string()))?;
        Ok(reply.pop().unwrap_or_default())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // A channel that has failed shows at the next request.
        let _ = self.channel.send(&[b"close", self.handle.as_bytes()]);
    }
}

fn storage_error(cause: String) -> io::Error {
    io::Error::other(ReadError::Storage(cause))
}

/// Keeps the bytes that a stream has fetched last, for reads that are smaller than a fetch.
struct Cursor {
    stream: Stream,
    start: u64,
    bytes: Vec<u8>,
    is_at_end: bool,
}

impl Cursor {
    fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    /// Whether `offset` lies in the fetched bytes, or so close behind them that reading on is quicker
    /// than a new request.
    fn reaches(&self, offset: u64) -> bool {
        (self.start..=self.end() + FETCH as u64).contains(&offset)
    }
}

pub struct RemoteFile {
    channel: Arc<Channel>,
    uri: String,
    /// This is the size when the file was listed. A file that is still open for writing holds more.
    size: u64,
    /// The cursor that was used last comes last.
    cursors: Mutex<Vec<Cursor>>,
}

impl RemoteFile {
    pub fn new(channel: &Arc<Channel>, uri: &str, size: u64) -> Self {
        Self {
            channel: channel.clone(),
            uri: uri.into(),
            size,
            cursors: Mutex::default(),
        }
    }
}

impl Seekable for RemoteFile {
    fn size(&self) -> io::Result<u64> {
        Ok(self.size)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut cursors = lock(&self.cursors);
        let mut cursor = match cursors.iter().rposition(|cursor| cursor.reaches(offset)) {
            Some(at) => cursors.remove(at),
            None if offset > self.size => return Ok(0),
            None => Cursor {
                stream: Stream::new(&self.channel, &self.uri),
                start: offset,
                bytes: Vec::new(),
                is_at_end: false,
            },
        };
        if offset >= cursor.end() && !cursor.is_at_end {
            (cursor.start, cursor.bytes) = (offset, cursor.stream.fetch("read", FETCH, offset)?);
            cursor.is_at_end = cursor.bytes.len() < FETCH;
        }
        if cursor.is_at_end && cursor.end() < self.size {
            return Err(storage_error(
                "it has become shorter since the job began".into(),
            ));
        }
        let read = cursor
            .bytes
            .get((offset - cursor.start) as usize..)
            .unwrap_or_default()
            .read(buffer);
        if cursors.len() == MOST_CURSORS {
            cursors.remove(0);
        }
        cursors.push(cursor);
        read
    }
}

/// Reads what Hadoop's codec for a file's name makes of the file.
pub struct Decompressed(Stream);

impl Decompressed {
    pub fn new(channel: &Arc<Channel>, uri: &str) -> Self {
        Self(Stream::new(channel, uri))
    }
}

impl Read for Decompressed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .fetch("decompress", buffer.len(), 0)?
            .as_slice()
            .read(buffer)
    }
}
