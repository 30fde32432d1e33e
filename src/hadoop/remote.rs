//! Reads files through the adaptor.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::channel::Channel;
use crate::input::{ReadError, Seekable};

/// The most bytes to ask for at once. Java holds them in one array.
const LARGEST_READ: usize = 1 << 20;

/// A stream that the adaptor opens at its first use, and closes when this is dropped.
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
        let (len, offset) = (len.min(LARGEST_READ).to_string(), offset.to_string());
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

pub struct RemoteFile {
    stream: Stream,
    size: u64,
}

impl RemoteFile {
    pub fn new(channel: &Arc<Channel>, uri: &str, size: u64) -> Self {
        Self {
            stream: Stream::new(channel, uri),
            size,
        }
    }
}

impl Seekable for RemoteFile {
    fn size(&self) -> io::Result<u64> {
        Ok(self.size)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        match self.size.saturating_sub(offset).min(buffer.len() as u64) as usize {
            0 => Ok(0),
            len => match self
                .stream
                .fetch("read", len, offset)?
                .as_slice()
                .read(buffer)?
            {
                0 => Err(storage_error(
                    "it has become shorter since the job began".into(),
                )),
                read => Ok(read),
            },
        }
    }
}

/// What Hadoop's codec for a file's name makes of the file.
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
