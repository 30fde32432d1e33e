//! Lists the members of a tar archive, or of several that follow each other.

use std::io::{BufReader, Read};

use anyhow::{Context, Result};
use bstr::BStr;

use super::{ARCHIVE, Member, Visit};
use crate::input::block::BLOCK_SIZE;
use crate::input::damage::{damaged, explain};

const TAR_BLOCK: u64 = 512;

pub fn for_each_member(name: &BStr, bytes: impl Read, visit: Visit) -> Result<()> {
    let failure = |error| anyhow::Error::new(explain(ARCHIVE, error)).context(name.to_owned());
    let mut counted = BufReader::with_capacity(BLOCK_SIZE / 2, bytes).take(u64::MAX);
    let mut archive = tar::Archive::new(&mut counted);
    // Reading goes on to the very end: more archives may follow, and then a codec's checksum.
    archive.set_ignore_zeros(true);
    let mut members_end = 0;
    for entry in archive.entries().map_err(failure)? {
        let entry = entry.map_err(failure)?;
        let size = entry.header().entry_size().map_err(failure)?;
        members_end = entry.raw_file_position().saturating_add(size);
        let (path, kind) = (entry.path_bytes().into_owned(), entry.header().entry_type());
        if kind.is_symlink() || kind.is_hard_link() {
            visit(&path, Member::Link)?;
        } else if kind.is_dir() {
            visit(&path, Member::Folder)?;
        } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
            visit(&path, Member::File(Box::new(|| Ok(Box::new(entry)))))?;
        }
    }
    // Without its closing zeros, an archive that was cut between members would pass for whole.
    let closing = (u64::MAX - counted.limit()).saturating_sub(members_end);
    if closing < TAR_BLOCK {
        return Err(damaged(ARCHIVE, "its end is missing")).context(name.to_owned());
    }
    Ok(())
}
