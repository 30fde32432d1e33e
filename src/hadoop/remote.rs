//! Files that the adaptor has listed, as sources.

use std::ffi::OsString;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use bstr::ByteVec;
use percent_encoding::percent_decode;

use super::channel::{Channel, text};
use crate::input::{Content, Kind, Source, Stored};

/// The most bytes to ask for at once. Java holds them in one array.
const LARGEST_READ: usize = 1 << 20;

/// Six fields describe a range of a file.
pub fn sources(listing: &[Vec<u8>], channel: &Arc<Channel>) -> Result<Vec<Source>> {
    let (ranges, rest) = listing.as_chunks();
    ensure!(
        rest.is_empty(),
        "the adaptor is of another version than this program"
    );
    ranges.iter().map(|range| source(range, channel)).collect()
}

fn source(
    [uri, size, is_found, has_codec, start, end]: &[Vec<u8>; 6],
    channel: &Arc<Channel>,
) -> Result<Source> {
    let number = |field| {
        text(field)
            .parse::<u64>()
            .context("the adaptor sent no number")
    };
    let (size, start, end) = (number(size)?, number(start)?, number(end)?);
    let (address, channel) = (text(uri), channel.clone());
    let open = move || Remote::new(&channel, &address, size);
    // A task runs where its JVM does, so a local file needs no detour.
    let mut source = match uri.strip_prefix(b"file://") {
        Some(path) => Source::file(decode(path).into(), Some(size)),
        None => {
            let open = open.clone();
            let open = move || Ok(Content::Stored(Arc::new(open())));
            Source {
                is_divisible: true,
                ..Source::new(text(uri), Some(size), open)
            }
        }
    };
    if has_codec == b"true" && !matches!(Kind::of_name(&source.name), Kind::Packed(_)) {
        source.open = Box::new(move || Ok(Content::Unpacked(Box::new(open()))));
        source.is_divisible = false;
    }
    source.is_found = is_found == b"true";
    source.share = start..if end >= size { u64::MAX } else { end };
    Ok(source)
}

/// Undoes percent-encoding.
pub fn decode(encoded: &[u8]) -> OsString {
    let bytes: Vec<u8> = percent_decode(encoded).collect();
    bytes.into_os_string_lossy()
}

/// An open file. As a `Read`, it gives what Hadoop's codec for its name makes of it.
struct Remote {
    channel: Arc<Channel>,
    handle: String,
    uri: String,
    size: u64,
}

impl Remote {
    fn new(channel: &Arc<Channel>, uri: &str, size: u64) -> Self {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let handle = OPENED.fetch_add(1, Relaxed).to_string();
        Self {
            channel: channel.clone(),
            handle,
            uri: uri.into(),
            size,
        }
    }

    fn fetch(&self, verb: &str, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let (len, offset) = (
            buffer.len().min(LARGEST_READ).to_string(),
            offset.to_string(),
        );
        let reply = (self.channel)
            .ask(&[verb, &self.handle, &self.uri, &len, &offset].map(str::as_bytes))?;
        reply.first().map_or(&[][..], Vec::as_slice).read(buffer)
    }
}

impl Stored for Remote {
    fn size(&self) -> io::Result<u64> {
        Ok(self.size)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        match self.size.saturating_sub(offset).min(buffer.len() as u64) as usize {
            0 => Ok(0),
            len => match self.fetch("read", &mut buffer[..len], offset)? {
                0 => Err(io::Error::other(
                    "it has become shorter since the job began",
                )),
                read => Ok(read),
            },
        }
    }
}

impl Read for Remote {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fetch("unpack", buffer, 0)
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        // A channel that has failed shows at the next request.
        let _ = self.channel.send(&[b"close", self.handle.as_bytes()]);
    }
}
