//! Where bytes come from: a file on any file system, or a stream.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::BString;

use super::names::Pick;
use super::seekable::{Seekable, WHOLE};

pub type Reader<'a> = Box<dyn Read + 'a>;

type Opener<T> = Box<dyn Fn() -> io::Result<T> + Send + Sync>;

pub enum Content {
    Seekable(Arc<dyn Seekable>),
    Stream(Reader<'static>),
    /// Another program has taken these lines out of a file, from its start or from further in.
    Lines {
        lines: Reader<'static>,
        is_start: bool,
    },
}

pub struct Source {
    /// The name is the input as the user spelled it, and then the path below it. Its suffixes say how
    /// to read it.
    pub name: BString,
    /// Messages use this in the place of the name.
    pub label: Option<String>,
    /// The file has so many bytes on disk, if that is known in advance.
    pub size: Option<u64>,
    /// The lines, members or row groups that start in this byte range are read. A file that cannot
    /// be split starts at 0. So ranges that cover a file read all of it exactly once.
    pub range: Range<u64>,
    /// Whether `open` gives [`Content::Seekable`], and may be called several times.
    pub is_seekable: bool,
    pub pick: Pick,
    pub open: Opener<Content>,
    /// Opens the file through another program's codec for its name, if there is one.
    pub open_decompressed: Option<Opener<Reader<'static>>>,
}

impl Source {
    pub const STDIN: &str = "stdin";

    pub fn new(
        name: impl Into<BString>,
        size: Option<u64>,
        open: impl Fn() -> io::Result<Content> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            label: None,
            size,
            range: WHOLE,
            is_seekable: false,
            pick: Pick::Default,
            open: Box::new(open),
            open_decompressed: None,
        }
    }

    /// A pipe or a device has no `size`.
    pub fn file(name: BString, path: PathBuf, size: Option<u64>) -> Self {
        let source = Self::new(name, size, move || {
            let file = File::open(&path)?;
            Ok(match size {
                Some(_) => Content::Seekable(Arc::new(file)),
                None => Content::Stream(Box::new(file)),
            })
        });
        Self {
            is_seekable: size.is_some(),
            ..source
        }
    }

    pub fn stdin(size: Option<u64>) -> Self {
        Self::new(Self::STDIN, size, || {
            Ok(Content::Stream(Box::new(io::stdin())))
        })
    }

    pub fn is_stdin(&self) -> bool {
        self.name == Self::STDIN && !self.is_seekable
    }

    /// Returns the sum of [`Self::len_on_disk`], if all are known.
    pub fn total_len(sources: &[Self]) -> Option<u64> {
        sources.iter().map(Self::len_on_disk).sum()
    }

    /// How many bytes of its range the file has, where that is known in advance.
    pub fn len_on_disk(&self) -> Option<u64> {
        Some(
            self.size?
                .min(self.range.end)
                .saturating_sub(self.range.start),
        )
    }
}
