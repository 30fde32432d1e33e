//! The file system of this machine.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::BString;

use super::folder::{Entry, EntryKind, FileSystem};

pub struct Local;

impl Local {
    pub fn kind_of(path: &Path) -> EntryKind {
        kind(fs::metadata(path))
    }
}

fn kind(metadata: io::Result<fs::Metadata>) -> EntryKind {
    match metadata {
        Ok(metadata) if metadata.is_file() => EntryKind::File {
            size: metadata.len(),
        },
        Ok(metadata) if metadata.is_dir() => EntryKind::Folder,
        Ok(_) => EntryKind::Device,
        Err(error) => EntryKind::Unreadable(error),
    }
}

impl FileSystem for Local {
    type Address = PathBuf;

    fn list(&self, folder: &PathBuf) -> Result<Vec<Entry<PathBuf>>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let address = entry.path();
            // The entry's own metadata is quicker to get, but describes a link and not its target.
            let is_link = entry.file_type()?.is_symlink();
            Ok(Entry {
                name: entry.file_name().into_encoded_bytes().into(),
                kind: if is_link {
                    Self::kind_of(&address)
                } else {
                    kind(entry.metadata())
                },
                address,
            })
        };
        fs::read_dir(folder)?.map(describe).collect()
    }

    fn parent(&self, folder: &PathBuf) -> Option<(PathBuf, BString)> {
        let folder = folder.canonicalize().ok()?;
        Some((
            folder.parent()?.into(),
            folder.file_name()?.as_encoded_bytes().into(),
        ))
    }

    fn local_path<'a>(&self, address: &'a PathBuf) -> Option<&'a Path> {
        Some(address)
    }
}
