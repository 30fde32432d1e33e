//! From paths to blocks of text: find, unpack, decode, field, blocks.

mod archive;
mod block;
mod bzip;
mod chain;
mod cut;
mod damage;
mod decode;
mod feed;
mod field;
mod filling;
mod find;
mod include;
mod kind;
pub mod list;
mod peek;
mod source;
mod stored;
mod text;
mod unpack;
mod watch;
mod worker;

use std::sync::Arc;

use encoding_rs::Encoding;

pub use block::{BLOCK_SIZE, Block, Place};
pub use cut::{Breaker, Cut};
pub use damage::WINDOW_TOO_LARGE;
pub use feed::Feed;
pub use field::{Fields, Format, MOST_FIELDS};
pub use find::{Search, is_hidden};
pub use include::Include;
pub use kind::{Kind, names_binary_file, no_lines, no_text, unpacked_name};
pub use source::{Content, Reader, Source};
pub use stored::{Section, Stored};
pub use watch::Watcher;
pub use worker::Notes;

/// What to read, and how.
pub struct Input {
    pub sources: Vec<Source>,
    /// With none, every file is read.
    pub include: Vec<Include>,
    pub fields: Fields,
    /// For text without a BOM.
    pub encoding: Option<&'static Encoding>,
    /// Knows text by its start, whatever signature or BOM that may look like.
    pub is_plain: Option<fn(&[u8]) -> bool>,
    /// Whether U+FEFF stays in the text.
    pub keeps_boms: bool,
    /// The most memory for a decoder's window.
    pub window: usize,
    pub block_size: usize,
    pub watcher: Watcher,
}

impl Input {
    pub fn new(sources: Vec<Source>) -> Self {
        Self {
            sources,
            include: Vec::new(),
            fields: Fields::new(None, &[]),
            encoding: None,
            is_plain: None,
            keeps_boms: false,
            window: unpack::LARGEST_WINDOW,
            block_size: BLOCK_SIZE,
            watcher: Arc::new(|_| ()),
        }
    }

    fn knows_as_plain(&self, head: &[u8]) -> bool {
        self.is_plain.is_some_and(|is_plain| is_plain(head))
    }
}
