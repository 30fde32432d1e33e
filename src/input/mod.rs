//! From paths to blocks of text.
//!
//! 1. `find` lists the files behind the arguments.
//! 2. `decide` says what a file is, from its name, its first bytes and the options. It is a pure
//!    function, and nothing else judges a file.
//! 3. `walk` acts on each decision: it decompresses, enters archives, and opens a reader.
//! 4. `read` has a reader for each format, which yields blocks of text.
//! 5. `feed` shares the files and their blocks among threads.
//!
//! All of them record in a `Tally` what was read and what was passed over.

mod archive;
mod block;
mod compression;
mod damage;
mod decide;
mod decode;
mod feed;
mod fields;
mod find;
mod folder;
pub mod list;
mod local;
mod markers;
mod names;
mod options;
mod origin;
mod peek;
mod read;
mod refusal;
mod seekable;
mod signature;
mod source;
mod tally;
mod walk;
mod watch;

use std::sync::Arc;

pub use block::{BLOCK_SIZE, Block, Passage};
pub use damage::ReadError;
pub use decide::{Access, Candidate, Decision, HEAD, decide};
pub use feed::Feed;
pub use fields::{Fields, MOST_FIELDS};
pub use find::{Found, Search};
pub use folder::{Entry, EntryKind, FileSystem};
pub use local::Local;
pub use names::{Include, Pattern, Pick, is_hidden};
pub use options::{Format, Layout, Options, TableDialect};
pub use origin::Location;
pub use read::{Breaker, Cut, Ends};
pub use seekable::{RangeReader, Seekable, WHOLE};
pub use signature::{Archive, names_binary_file};
pub use source::{Content, Reader, Source};
pub use tally::{Example, Item, Tally};
pub use watch::Watcher;

/// This says what to read, and how.
pub struct Input {
    pub sources: Vec<Source>,
    pub options: Options,
    /// Whether U+FEFF stays in the text.
    pub keeps_boms: bool,
    /// A decompressor's window may take so many bytes.
    pub window: usize,
    pub block_size: usize,
    pub watcher: Watcher,
}

impl Input {
    pub fn new(sources: Vec<Source>, options: Options) -> Self {
        Self {
            sources,
            options,
            keeps_boms: false,
            window: compression::LARGEST_WINDOW,
            block_size: BLOCK_SIZE,
            watcher: Arc::new(|_| ()),
        }
    }
}
