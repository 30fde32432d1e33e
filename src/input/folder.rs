//! What the search for files needs of a file system.

use std::path::Path;

use anyhow::Result;
use bstr::BString;

pub trait FileSystem {
    /// Whatever it takes to list a folder or to open a file.
    type Address;

    /// Returns the entries of a folder, in any order. Links are followed.
    fn list(&self, folder: &Self::Address) -> Result<Vec<Entry<Self::Address>>>;

    /// Returns the folder above, and the name in it of this one.
    fn parent(&self, folder: &Self::Address) -> Option<(Self::Address, BString)>;

    /// Returns the path of a file or folder that lies on this machine.
    fn local_path<'a>(&self, address: &'a Self::Address) -> Option<&'a Path>;
}

pub struct Entry<Address> {
    /// This is the last component of its path.
    pub name: BString,
    pub address: Address,
    pub kind: EntryKind,
}

pub enum EntryKind {
    File {
        size: u64,
    },
    Folder,
    /// This is a pipe, a socket or a device.
    Device,
    /// This is a broken link, or whatever else cannot be looked at. That matters only if it is not
    /// hidden.
    Unreadable(std::io::Error),
}
