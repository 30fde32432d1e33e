//! Reads tar and zip archives as folders.

use std::io::{BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use bstr::ByteSlice;
use zip::ZipArchive;
use zip::result::ZipError;

use super::damage::{self, Explained};
use super::find::is_hidden;
use super::kind::no_text;
use super::source::WHOLE;
use super::stored::{Section, Stored};
use super::{BLOCK_SIZE, Reader};

/// Takes a member's name, with the archive's in front, and its bytes, or `None` for a link.
pub type Visit<'a> = &'a mut dyn FnMut(&str, Option<Reader>) -> Result<()>;

const TAR_BLOCK: u64 = 512;

pub fn for_each_in_tar(name: &str, bytes: impl Read, visit: Visit) -> Result<()> {
    let damaged = |error| damaged(name, error);
    let mut counted = BufReader::with_capacity(BLOCK_SIZE / 2, bytes).take(u64::MAX);
    let mut archive = tar::Archive::new(&mut counted);
    // Goes on to the very end: more archives may follow, and then a codec's checksum.
    archive.set_ignore_zeros(true);
    let mut members_end = 0;
    for entry in archive.entries().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        let size = entry.header().entry_size().map_err(damaged)?;
        members_end = entry.raw_file_position().saturating_add(size);
        let Some(member) = member_name(name, &entry.path_bytes()) else {
            continue;
        };
        let kind = entry.header().entry_type();
        if kind.is_symlink() || kind.is_hard_link() {
            visit(&member, None)?;
        } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
            visit(&member, Some(Box::new(entry)))?;
        }
    }
    // Without its closing zeros, an archive that was cut between members would pass for whole.
    let closing = (u64::MAX - counted.limit()).saturating_sub(members_end);
    ensure!(
        closing >= TAR_BLOCK,
        self::damaged(name, "its end is missing")
    );
    Ok(())
}

/// Visits the members that start in `share`.
pub fn for_each_in_zip(
    name: &str,
    stored: &Arc<dyn Stored>,
    share: Range<u64>,
    takes_documents: bool,
    visit: Visit,
) -> Result<()> {
    let damaged = |error| damaged(name, error);
    let mut archive =
        ZipArchive::new(BufReader::new(Section::new(stored, WHOLE))).map_err(damaged)?;
    let mut marks = [
        "[Content_Types].xml",
        "META-INF/container.xml",
        "META-INF/manifest.xml",
    ]
    .into_iter();
    ensure!(
        takes_documents || marks.all(|mark| archive.index_for_name(mark).is_none()),
        Document(format!(
            "{name}: {}",
            no_text("an office document or e-book")
        ))
    );
    ensure!(
        !archive.has_duplicate_names(),
        "{name}: several members have the same name; unpack it, and keep the ones to count"
    );
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(damaged)?;
        let path = entry.name_raw().replace("\\", "/");
        let is_wanted = !entry.is_dir() && share.contains(&entry.header_start());
        let Some(member) = member_name(name, &path).filter(|_| is_wanted) else {
            continue;
        };
        if entry.is_symlink() {
            visit(&member, None)?;
            continue;
        }
        match archive.by_index(index) {
            Ok(bytes) => visit(&member, Some(Box::new(Explained(bytes, "archive"))))?,
            Err(
                error @ (ZipError::UnsupportedArchive(_)
                | ZipError::CompressionMethodNotSupported(_)),
            ) => {
                bail!("{member}: {error}; unpack the archive first")
            }
            Err(error) => return Err(self::damaged(&member, error)),
        }
    }
    Ok(())
}

/// The refusal of a document that is stored as a zip.
#[derive(Debug)]
pub struct Document(String);

impl std::fmt::Display for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// `None` for a member that is hidden.
fn member_name(archive: &str, path: &[u8]) -> Option<String> {
    let parts = path
        .split_str("/")
        .filter(|part| !matches!(*part, b"" | b"."));
    let append = |name, part| (!is_hidden(part)).then(|| format!("{name}/{}", part.as_bstr()));
    { parts }.try_fold(archive.to_owned(), append)
}

fn damaged(name: &str, cause: impl ToString) -> anyhow::Error {
    anyhow!("{name}: {}", damage::describe("archive", cause))
}
