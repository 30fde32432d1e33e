//! Finds out how much work each file of the input is, and whether tasks can share it.

use std::cmp::Reverse;

use super::client::Client;
use super::listing::InputFile;
use super::splits::Surveyed;
use crate::input::{Access, Archive, Candidate, Decision, HEAD, Layout, Options, Pick, decide};

/// How many of the largest files are looked into. The names have to do for the others. A wrong
/// guess only leaves tasks idle, since each task decides for itself.
const FILES_LOOKED_AT: usize = 20;

/// How much larger compressed text usually is once it is decompressed.
const USUAL_EXPANSION: u64 = 5;

pub fn survey(client: &Client, files: Vec<InputFile>, options: &Options) -> Vec<Surveyed> {
    let mut largest: Vec<_> = (0..files.len()).collect();
    largest.sort_by_key(|&number| Reverse(files[number].whole.size));
    largest.truncate(FILES_LOOKED_AT);
    let judge = |(number, file): (usize, InputFile)| {
        let head = largest
            .contains(&number)
            .then(|| client.head(&file.whole, HEAD));
        let candidate = Candidate {
            name: &file.whole.name,
            head: &head.flatten().unwrap_or_default(),
            is_picked: file.whole.pick != Pick::Unmatched,
            access: if file.whole.has_codec {
                Access::WithForeignCodec
            } else {
                Access::Bytes
            },
        };
        let decision = decide(&candidate, options);
        let expansion = match decision {
            Decision::Pass | Decision::PassClosed(_) => 0,
            Decision::Read(reading, _) if reading.layout != Layout::Parquet => 1,
            Decision::Enter(Archive::Tar) => 1,
            // Without its head, a file that is named as compressed is refused. That is for its task to say.
            _ => USUAL_EXPANSION,
        };
        Surveyed {
            file,
            is_splittable: decision.is_splittable(),
            expansion,
        }
    };
    files.into_iter().enumerate().map(judge).collect()
}
