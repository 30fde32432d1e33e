//! Gives each group a short number, so that most words still fit into a table's slot with it.

use foldhash::HashMap;

use crate::batch::{BATCH, Batch, PADDING, Span, copy_wide};
use crate::record::append_group;

/// A tag is a group's number, and follows a key in the first table.
type Tag = [u8; 2];

/// When so many groups or bytes of their names have come, the numbers are given out anew. The first
/// table then stays small where most groups come only once.
const MOST_GROUPS: usize = 1 << 10;
const MOST_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Groups {
    tags: HashMap<Box<[u8]>, Tag>,
    /// A group's number picks the suffix that follows a word in a finished key.
    suffixes: Vec<Vec<u8>>,
    bytes: usize,
    current: Tag,
}

impl Groups {
    /// Makes this the current group. Returns false if it is new and there is no number left for it.
    pub fn enter(&mut self, group: &[u8]) -> bool {
        if let Some(&tag) = self.tags.get(group) {
            self.current = tag;
            return true;
        }
        if self.suffixes.len() == MOST_GROUPS || self.bytes > MOST_BYTES {
            return false;
        }
        self.current = (self.suffixes.len() as u16).to_be_bytes();
        self.tags.insert(group.into(), self.current);
        let mut suffix = Vec::new();
        append_group(group, &mut suffix);
        self.suffixes.push(suffix);
        self.bytes += group.len();
        true
    }

    /// Splits an entry of the first table into its key and the suffix of its group.
    pub fn untag<'a>(&'a self, entry: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        let (key, &tag) = entry.split_last_chunk().expect("every entry has a tag");
        (key, &self.suffixes[usize::from(u16::from_be_bytes(tag))])
    }
}

/// Appends the current group's tag to keys, in buffers that it keeps from batch to batch.
pub struct Tagger {
    text: Vec<u8>,
    spans: [Span; BATCH],
}

impl Tagger {
    /// Overlapping n-grams of huge words are copied only so many bytes at a time.
    const MOST_BYTES: usize = 64 << 10;

    pub fn new() -> Self {
        Self {
            text: vec![0; Self::MOST_BYTES],
            spans: [[0; 2]; _],
        }
    }

    /// Returns the first keys of the batch, at least one, with the current group's tag after each.
    #[inline(never)]
    pub fn tag(&mut self, batch: Batch, groups: &Groups) -> Batch<'_> {
        let (mut len, mut count) = (0, 0);
        for (&[start, end], span) in batch.spans.iter().zip(&mut self.spans) {
            let key_len = (end - start) as usize;
            let needed = len + key_len + size_of::<Tag>() + PADDING;
            if needed > self.text.len() {
                if count > 0 {
                    break;
                }
                self.text.resize(needed, 0);
            }
            copy_wide(
                &batch.padded[start as usize..],
                key_len,
                &mut self.text[len..],
            );
            self.text[len + key_len..][..size_of::<Tag>()].copy_from_slice(&groups.current);
            *span = [len, len + key_len + size_of::<Tag>()].map(|at| at as u32);
            (len, count) = (span[1] as usize, count + 1);
        }
        Batch {
            padded: &self.text,
            spans: &self.spans[..count],
        }
    }
}
