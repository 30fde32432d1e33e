//! What a plan has to know of the site and the input.

use std::io::Read;

use anyhow::{Context, Result};

use super::Client;
use crate::input::{Content, Kind, Section, Source};

/// How many of the largest files are looked into. The names have to do for the others.
const FILES_LOOKED_AT: usize = 20;

#[derive(Clone, Copy, Default)]
pub struct Site {
    /// Whether the job runs inside the client's JVM, which has `heap` bytes.
    pub is_local: bool,
    pub heap: u64,
    pub reducers: usize,
    pub sort_mib: u64,
    /// The input as stored.
    pub plain_bytes: u64,
    pub packed_bytes: u64,
}

impl Site {
    pub fn survey(client: &Client, heap: u64, mut files: Vec<Source>) -> Result<Self> {
        let get = |key| anyhow::Ok(client.ask(&["get", key])?.concat().trim().to_owned());
        let number = |key| get(key)?.parse::<u32>().context(key);
        let mut site = Self {
            is_local: matches!(&*get("mapreduce.framework.name")?, "" | "local"),
            heap,
            reducers: number("mapreduce.job.reduces")? as usize,
            sort_mib: number("mapreduce.task.io.sort.mb")?.into(),
            ..Self::default()
        };
        files.sort_by_key(|file| std::cmp::Reverse(file.size));
        for (rank, file) in files.iter().enumerate() {
            let size = file.size.unwrap_or(0);
            if expands(Kind::of_name(&file.name)) || (rank < FILES_LOOKED_AT && looks_packed(file))
            {
                site.packed_bytes += size;
            } else {
                site.plain_bytes += size;
            }
        }
        Ok(site)
    }
}

fn expands(kind: Kind) -> bool {
    !matches!(kind, Kind::Text | Kind::Tar)
}

fn looks_packed(file: &Source) -> bool {
    head(file, 512).is_none_or(|head| expands(Kind::of_content(&head)))
}

/// `None` for a file that only one of Hadoop's codecs can read, or that cannot be read at all.
pub fn head(file: &Source, len: u64) -> Option<Vec<u8>> {
    let Content::Stored(stored) = (file.open)().ok()? else {
        return None;
    };
    let mut head = Vec::new();
    Section::new(&stored, 0..len)
        .read_to_end(&mut head)
        .ok()
        .map(|_| head)
}
