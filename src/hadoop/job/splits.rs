//! Divides the input among map tasks.
//!
//! A file that can be split is cut into chunks at its blocks. Each chunk goes to the least busy of
//! the nodes that hold it, and each node's chunks are packed into splits of equal work. What is left
//! over on all nodes is packed together, and read from wherever it lies.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::listing::InputFile;
use crate::hadoop::channel::write_message;
use crate::hadoop::file_range::FileRange;
use crate::input::WHOLE;

/// Holds a file of the input, with what the planner has found out about it.
pub struct Surveyed {
    pub file: InputFile,
    pub is_splittable: bool,
    /// Each byte on disk is as much work as so many of plain text. It is 0 for a file that is passed
    /// over.
    pub expansion: u64,
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// A split has at most the work of so many bytes of plain text, unless one file alone is more.
    pub work: u64,
    /// A split has at most so many bytes on disk, with the same exception.
    pub on_disk: u64,
    /// Opening a file is as much work as so many bytes.
    pub per_file: u64,
}

#[derive(Default)]
pub struct Split {
    pub ranges: Vec<FileRange>,
    /// These nodes hold the start of the split.
    pub hosts: Vec<String>,
    on_disk: u64,
    work: u64,
}

/// Packs chunks into splits in the order in which they come.
#[derive(Default)]
struct Packer {
    full: Vec<Split>,
    open: Split,
    /// So much work has come so far.
    load: u64,
}

impl Packer {
    fn add(&mut self, mut chunk: Split, limits: Limits) {
        self.load += chunk.work;
        let is_too_much = self.open.work + chunk.work > limits.work
            || self.open.on_disk + chunk.on_disk > limits.on_disk;
        if is_too_much && !self.open.ranges.is_empty() {
            self.full.push(std::mem::take(&mut self.open));
        }
        let open = &mut self.open;
        if open.ranges.is_empty() {
            open.hosts = chunk.hosts;
        }
        // A range that goes on where the last one ended is read without a new request.
        if let (Some(last), [next]) = (open.ranges.last_mut(), &chunk.ranges[..])
            && last.uri == next.uri
            && last.range.end == next.range.start
        {
            last.range.end = next.range.end;
            chunk.ranges.clear();
        }
        open.ranges.append(&mut chunk.ranges);
        open.on_disk += chunk.on_disk;
        open.work += chunk.work;
    }
}

pub fn divide(files: &[Surveyed], limits: Limits) -> Vec<Split> {
    let mut nodes = BTreeMap::<String, Packer>::new();
    let mut anywhere = Packer::default();
    for mut chunk in files.iter().flat_map(|file| chunks(file, limits)) {
        let load = |host: &&String| nodes.get(*host).map_or(0, |node| node.load);
        match chunk.hosts.iter().min_by_key(load).cloned() {
            Some(host) => {
                chunk.hosts = vec![host.clone()];
                nodes.entry(host).or_default().add(chunk, limits);
            }
            None => anywhere.add(chunk, limits),
        }
    }
    let mut splits = Vec::new();
    for node in nodes.into_values() {
        splits.extend(node.full);
        anywhere.add(node.open, limits);
    }
    splits.extend(anywhere.full);
    splits.extend((!anywhere.open.ranges.is_empty()).then_some(anywhere.open));
    splits
}

/// Each chunk is a split of one range. Together they cover the file, even if it has grown.
fn chunks(
    Surveyed {
        file,
        is_splittable,
        expansion,
    }: &Surveyed,
    limits: Limits,
) -> Vec<Split> {
    let size = file.whole.size;
    let mut starts = vec![0];
    if *is_splittable {
        let longest = limits
            .on_disk
            .min(limits.work.saturating_sub(limits.per_file) / expansion.max(&1))
            .max(1);
        let block_starts = file
            .blocks
            .iter()
            .map(|block| block.start)
            .filter(|start| (1..size).contains(start));
        for end in block_starts.chain([size]) {
            let start = starts[starts.len() - 1];
            let (len, count) = (
                end.saturating_sub(start),
                end.saturating_sub(start).div_ceil(longest),
            );
            starts.extend((1..count).map(|number| start + len.div_ceil(count) * number));
            starts.extend((start < end && end < size).then_some(end));
        }
    }
    let ends = starts[1..].iter().copied().chain([WHOLE.end]);
    let chunk = |(&start, end): (&u64, u64)| {
        let on_disk = end.min(size).saturating_sub(start);
        let block = file
            .blocks
            .partition_point(|block| block.start <= start)
            .checked_sub(1);
        Split {
            ranges: vec![FileRange {
                range: start..end,
                ..file.whole.clone()
            }],
            hosts: block
                .map(|block| file.blocks[block].hosts.clone())
                .unwrap_or_default(),
            on_disk: if *expansion == 0 { 0 } else { on_disk },
            work: on_disk * expansion + if start == 0 { limits.per_file } else { 0 },
        }
    };
    starts.iter().zip(ends).map(chunk).collect()
}

/// Writes the splits as `Splits.java` reads them.
pub fn write(splits: &[Split], out: &mut impl Write) -> io::Result<()> {
    splits.iter().try_for_each(|split| {
        let fields: Vec<_> = split.ranges.iter().flat_map(FileRange::to_fields).collect();
        let mut record = Vec::new();
        write_message(
            &mut record,
            &Vec::from_iter(fields.iter().map(Vec::as_slice)),
        )?;
        write_message(
            out,
            &[
                split.on_disk.to_string().as_bytes(),
                split.hosts.join(" ").as_bytes(),
                &record,
            ],
        )
    })
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::hadoop::job::listing::HdfsBlock;
    use crate::input::Pick;

    /// Returns a file in blocks of 100 bytes, each on two of four nodes.
    fn file(number: usize, size: u64, is_splittable: bool) -> Surveyed {
        let host = |n: u64| format!("node{}", (n + number as u64) % 4);
        let block = |n| HdfsBlock {
            start: 100 * n,
            hosts: vec![host(n), host(n + 1)],
        };
        let whole = FileRange {
            uri: number.to_string(),
            name: "".into(),
            size,
            pick: Pick::Default,
            has_codec: false,
            range: WHOLE,
        };
        let blocks = (0..size.div_ceil(100)).map(block).collect();
        Surveyed {
            file: InputFile { whole, blocks },
            is_splittable,
            expansion: 1,
        }
    }

    proptest! {
        #![proptest_config(crate::properties::config(300))]

        #[test]
        fn every_byte_is_in_one_split_that_is_not_too_large(files in vec((0..900u64, any::<bool>()), 0..20), work in 6..700u64) {
            let files: Vec<_> = files.iter().enumerate().map(|(n, &(size, splits))| file(n, size, splits)).collect();
            let splits = divide(&files, Limits { work, on_disk: u64::MAX, per_file: 5 });
            for Surveyed { file, is_splittable, .. } in &files {
                let ranges = splits.iter().flat_map(|split| &split.ranges).filter(|range| range.uri == file.whole.uri);
                let mut ranges: Vec<_> = ranges.map(|range| range.range.clone()).collect();
                ranges.sort_by_key(|range| range.start);
                prop_assert!(ranges[0].start == 0 && ranges[ranges.len() - 1].end == WHOLE.end);
                prop_assert!(ranges.windows(2).all(|pair| pair[0].end == pair[1].start && !pair[0].is_empty()));
                prop_assert!(*is_splittable || ranges.len() == 1);
            }
            prop_assert!(splits.iter().all(|split| split.work <= work || split.ranges[0].range == WHOLE));
        }
    }

    #[test]
    fn full_splits_lie_on_their_node_and_the_nodes_are_equally_busy() {
        let files: Vec<_> = (0..400).map(|number| file(number, 100, false)).collect();
        let splits = divide(
            &files,
            Limits {
                work: 1000,
                on_disk: u64::MAX,
                per_file: 0,
            },
        );
        assert_eq!(splits.len(), 40);
        for split in &splits {
            let hosts_of = |range: &FileRange| {
                &files[range.uri.parse::<usize>().unwrap()].file.blocks[0].hosts
            };
            assert!(
                split
                    .ranges
                    .iter()
                    .all(|range| hosts_of(range).contains(&split.hosts[0]))
            );
        }
        assert_eq!(
            splits
                .iter()
                .filter(|split| split.hosts == ["node0"])
                .count(),
            10
        );
    }
}
