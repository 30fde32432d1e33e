//! Lists the members of a zip archive.

use std::borrow::Cow;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;
use encoding_rs::Encoding;
use zip::ZipArchive;
use zip::result::ZipError;

use super::{ARCHIVE, Member, Visit};
use crate::input::damage::{Explained, damaged, explain};
use crate::input::seekable::{RangeReader, Seekable, WHOLE};

const MEMBER_SIGNATURE: &[u8] = b"PK\x03\x04";
const ENTRY_SIGNATURE: &[u8] = b"PK\x01\x02";

/// An entry of the directory is this long, before its name, its extra fields and its comment. The
/// lengths of those three stand at `LENGTHS_AT`.
const ENTRY_LEN: usize = 46;
const LENGTHS_AT: usize = 28;

/// The end records and the archive's comment take less than this.
const LONGEST_TAIL: u64 = 128 << 10;

/// The directory of an archive is read once, and its clones share it.
#[derive(Clone)]
pub struct Zip(ZipArchive<Buffered>);

impl Zip {
    pub fn open(file: &Arc<dyn Seekable>) -> io::Result<Self> {
        let reader = Buffered(BufReader::new(RangeReader::new(file, WHOLE)));
        let zip = Self(ZipArchive::new(reader).map_err(failure)?);
        if zip.0.has_duplicate_names() {
            return Err(unsupported("several members have the same name"));
        }
        zip.check_start(file)?;
        zip.check_end(file)?;
        Ok(zip)
    }

    /// Whether the zip is really an office document or an e-book.
    pub fn is_document(&self) -> bool {
        let marks = [
            "[Content_Types].xml",
            "META-INF/container.xml",
            "META-INF/manifest.xml",
        ];
        marks
            .iter()
            .any(|mark| self.0.index_for_name(mark).is_some())
    }

    /// The library reads the last directory that it finds. In joined archives, or in a cut-off
    /// archive of archives, that one does not list the member at the start of the file.
    fn check_start(&self, file: &Arc<dyn Seekable>) -> io::Result<()> {
        let start = read_range(file, 0..MEMBER_SIGNATURE.len() as u64)?;
        let is_first = |index| {
            self.0
                .by_index_data(index)
                .is_ok_and(|entry| entry.header_start() == 0)
        };
        if start == MEMBER_SIGNATURE && !(0..self.0.len()).any(is_first) {
            return Err(damaged(
                ARCHIVE,
                "its directory lacks its first member, as when zips are joined",
            ));
        }
        Ok(())
    }

    /// The library stops after as many entries as the end record states. Some writers let that
    /// number wrap at 65,536, and a second archive that is cut off has no end record at all.
    fn check_end(&self, file: &Arc<dyn Seekable>) -> io::Result<()> {
        let mut end = self.0.central_directory_start();
        if let Some(last) = self.0.len().checked_sub(1) {
            let start = self
                .0
                .by_index_data(last)
                .map_err(failure)?
                .central_header_start();
            let lengths = read_range(
                file,
                start + LENGTHS_AT as u64..start + LENGTHS_AT as u64 + 6,
            )?;
            let lengths = lengths
                .as_chunks()
                .0
                .iter()
                .map(|&len| u64::from(u16::from_le_bytes(len)));
            end = start + ENTRY_LEN as u64 + lengths.sum::<u64>();
        }
        let tail = read_range(file, end..end + LONGEST_TAIL)?;
        if tail.starts_with(ENTRY_SIGNATURE) {
            return Err(unsupported(
                "it has more members than its end record can state",
            ));
        }
        if tail.contains_str(MEMBER_SIGNATURE) {
            return Err(damaged(
                ARCHIVE,
                "members follow its directory, as when zips are joined",
            ));
        }
        Ok(())
    }

    /// Visits all members, and lets those be opened that start in `range`. A name that is not
    /// UTF-8 is decoded by `encoding`.
    pub fn for_each_member(
        mut self,
        range: &Range<u64>,
        encoding: Option<&'static Encoding>,
        visit: Visit,
    ) -> Result<()> {
        let directory = self.0.metadata();
        for index in 0..directory.len() {
            let entry = directory.entry(index).map_err(failure)?;
            let path = path_of(entry.name_raw(), encoding);
            let archive = &mut self.0;
            let member = if !range.contains(&entry.header_start()) {
                Member::Elsewhere
            } else if entry.is_symlink() {
                Member::Link
            } else if path.ends_with(b"/") && entry.size() == 0 {
                Member::Folder
            } else {
                Member::File(Box::new(move || {
                    Ok(Box::new(Explained(
                        archive.by_index(index).map_err(failure)?,
                        ARCHIVE,
                    )))
                }))
            };
            visit(&path, member)?;
        }
        Ok(())
    }
}

/// Some writers on Windows separate folders with `\`. In GBK and Shift-JIS that byte is also the
/// second half of many characters, so it separates only in a name that has been decoded.
fn path_of<'a>(raw: &'a [u8], encoding: Option<&'static Encoding>) -> Cow<'a, [u8]> {
    let text = match (str::from_utf8(raw), encoding) {
        (Ok(text), _) if text.contains('\\') => Cow::Borrowed(text),
        (Err(_), Some(encoding)) if encoding.is_ascii_compatible() => {
            match encoding.decode_without_bom_handling(raw) {
                (text, false) => text,
                _ => return raw.into(),
            }
        }
        _ => return raw.into(),
    };
    text.replace('\\', "/").into_bytes().into()
}

fn read_range(file: &Arc<dyn Seekable>, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    RangeReader::new(file, range).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn failure(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) => explain(ARCHIVE, error),
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            unsupported(error)
        }
        _ => damaged(ARCHIVE, error),
    }
}

/// Returns the error for an archive that is sound, but that we cannot read.
fn unsupported(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{cause}; extract the archive first"))
}

/// This buffered reader can be cloned, since the library seeks before every use of a clone.
struct Buffered(BufReader<RangeReader>);

impl Clone for Buffered {
    fn clone(&self) -> Self {
        Self(BufReader::new(self.0.get_ref().clone()))
    }
}

impl Read for Buffered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Buffered {
    /// Keeps the buffer where it can, since the next member nearly always lies in it.
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let here = self.0.stream_position()?;
        match to {
            SeekFrom::Start(offset) if offset.abs_diff(here) < self.0.capacity() as u64 => self
                .0
                .seek_relative(offset as i64 - here as i64)
                .map(|()| offset),
            _ => self.0.seek(to),
        }
    }
}
