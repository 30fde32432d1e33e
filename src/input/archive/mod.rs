//! Lists the members of tar and zip archives.

pub mod tar;
pub mod zip;

use std::io;

use anyhow::Result;

use super::source::Reader;

/// Members of an archive come with their paths inside it.
pub type Visit<'a> = &'a mut dyn FnMut(&[u8], Member) -> Result<()>;

pub enum Member<'a> {
    /// The member is a file, which is opened by calling this.
    File(Box<dyn FnOnce() -> io::Result<Reader<'a>> + 'a>),
    Link,
    Folder,
    /// The member belongs to another byte range of the archive. Its name may still be a marker.
    Elsewhere,
}

/// Errors call an archive by this name.
const ARCHIVE: &str = "archive";
