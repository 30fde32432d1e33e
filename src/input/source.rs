//! Where bytes come from: a file on any file system, or a stream.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::Stored;

pub type Reader<'a> = Box<dyn Read + 'a>;

/// The share of a source that stands for all of it.
pub const WHOLE: Range<u64> = 0..u64::MAX;

pub enum Content {
    Stored(Arc<dyn Stored>),
    Stream(Reader<'static>),
    /// What another program's codec for the file's name makes of it.
    Unpacked(Reader<'static>),
    /// Lines that another program has already taken out of their file.
    Lines(Reader<'static>),
}

pub struct Source {
    /// For messages.
    pub name: String,
    /// The name that `--include` is matched against, and whose suffixes say how to read it.
    pub file_name: String,
    /// As stored, where that is known in advance.
    pub size: Option<u64>,
    /// What starts in this range of bytes is to be read: lines, members or row groups. A file that
    /// cannot be divided starts at 0. So shares that cover a file read all of it exactly once.
    pub share: Range<u64>,
    /// Whether each `open` gives stored bytes of its own.
    pub is_divisible: bool,
    /// Whether it was found in a folder, and not named by the user.
    pub is_found: bool,
    pub open: Box<dyn Fn() -> io::Result<Content> + Send + Sync>,
}

impl Source {
    pub const STDIN: &str = "stdin";

    pub fn new(
        name: String,
        size: Option<u64>,
        open: impl Fn() -> io::Result<Content> + Send + Sync + 'static,
    ) -> Self {
        Self {
            file_name: name.clone(),
            name,
            size,
            share: WHOLE,
            is_divisible: false,
            is_found: false,
            open: Box::new(open),
        }
    }

    /// `size` is `None` for a pipe or a device.
    pub fn file(path: PathBuf, size: Option<u64>) -> Self {
        let source = Self::new(path.display().to_string(), size, move || {
            let file = File::open(&path)?;
            Ok(match size {
                Some(_) => Content::Stored(Arc::new(file)),
                None => Content::Stream(Box::new(file)),
            })
        });
        Self {
            is_divisible: size.is_some(),
            ..source
        }
    }

    pub fn is_stdin(&self) -> bool {
        self.name == Self::STDIN && !self.is_divisible
    }

    pub fn stdin() -> Self {
        let open = || Ok(Content::Stream(Box::new(io::stdin())));
        Self::new(Self::STDIN.into(), None, open)
    }
}
