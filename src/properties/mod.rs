//! The central property: the totals are those of a naive counter for any thread count, memory
//! budget, block size, read size, CPU level, split size, number of combiner passes, and way of
//! compressing or storing the text.

mod counting;
mod documents;
mod frequent;
mod storage;

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use fearless_simd::Level;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::budget::Budget;
use crate::input::{Content, Format, Input, Options, Seekable, Source};
use crate::map::Mapper;
use crate::record::{Dialect, Sink, Writer};
use crate::reduce;
use crate::report::{Settings, Style};
use crate::sum::{Adjacent, Runs, Wanted, merge_wanted};
use crate::words::{Pieces, Tokenizer, Unit};

type Records = Vec<(BString, u64)>;

fn naive_words(text: &[u8], pieces: Pieces) -> Vec<BString> {
    if pieces == Pieces::Whitespace {
        let words = text.split(|byte| b" \t\n\r\x0c".contains(byte));
        return words.filter(|w| !w.is_empty()).map(Into::into).collect();
    }
    let mut words = Vec::new();
    for line in text.replace("\r\n", "\n").replace("\r", "\n").lines() {
        let mut fields: Vec<BString> = line.split_str(" ").map(Into::into).collect();
        while !line.is_empty() && fields.pop_if(|field| field.is_empty()).is_some() {}
        words.extend(fields);
    }
    words
}

fn totals(records: impl IntoIterator<Item = (BString, u64)>) -> Records {
    let mut totals = BTreeMap::new();
    for (word, count) in records {
        *totals.entry(word).or_default() += count;
    }
    totals.into_iter().collect()
}

fn ones(words: impl IntoIterator<Item = BString>) -> Records {
    words.into_iter().map(|word| (word, 1)).collect()
}

fn parse(output: &[u8]) -> Records {
    let record = |line: &[u8]| {
        let (word, count) = line.rsplit_once_str("\t").unwrap();
        (word.into(), count.to_str().unwrap().parse().unwrap())
    };
    output.lines().map(record).collect()
}

fn print(records: &[(BString, u64)]) -> Vec<u8> {
    let line = |(word, count): &(BString, u64)| [word, format!("\t{count}\n").as_bytes()].concat();
    records.iter().flat_map(line).collect()
}

struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}

impl Seekable for Trickle {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.get_ref().len() as u64)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let len = buffer.len().min(self.1);
        (self.0.get_ref().get(offset as usize..).unwrap_or_default()).read(&mut buffer[..len])
    }
}

/// These are block size and read size.
type Sizes = (usize, usize);

fn source(name: &str, bytes: Vec<u8>, read_size: usize, is_seekable: bool) -> Source {
    let source = Source::new(name, Some(bytes.len() as u64), move || {
        let bytes = Trickle(Cursor::new(bytes.clone()), read_size);
        Ok(if is_seekable {
            Content::Seekable(Arc::new(bytes))
        } else {
            Content::Stream(Box::new(bytes))
        })
    });
    Source {
        is_seekable,
        ..source
    }
}

/// Returns the byte ranges of a file that is divided among tasks at these `splits`.
fn split_sources(name: &str, bytes: &[u8], read_size: usize, splits: &[Index]) -> Vec<Source> {
    let mut edges: Vec<_> = splits
        .iter()
        .map(|at| 1 + at.index(bytes.len() + 1) as u64)
        .collect();
    edges.extend([0, u64::MAX]);
    edges.sort();
    let part = |edges: &[u64]| Source {
        range: edges[0]..edges[1],
        ..source(name, bytes.into(), read_size, true)
    };
    edges.windows(2).map(part).collect()
}

/// Makes seekable files and streams by turns.
fn input(files: &[Vec<u8>], (block_size, read_size): Sizes) -> Input {
    let files = files.iter().enumerate();
    let sources = files.map(|(n, file)| source("file", file.clone(), read_size, n % 2 == 0));
    Input {
        block_size,
        ..Input::new(
            sources.collect(),
            Options {
                format: Some(Format::Text),
                ..Options::default()
            },
        )
    }
}

fn map(input: &Input, tokenizer: Tokenizer, budget: Option<Budget>) -> Vec<u8> {
    try_map(input, tokenizer, budget).unwrap()
}

/// Returns the final totals if there is a budget, and otherwise a record for each word.
fn try_map(input: &Input, tokenizer: Tokenizer, budget: Option<Budget>) -> anyhow::Result<Vec<u8>> {
    let (mapper, mut out) = (
        Mapper {
            input,
            tokenizer: &tokenizer,
        },
        Vec::new(),
    );
    let mut writer = Writer::new(&mut out, b'\t');
    match budget {
        None => drop(mapper.list(1, &mut writer)?),
        Some(budget) => {
            let (runs, _) = mapper.count(Wanted::ALL, budget)?;
            runs.merge_into(budget, &mut writer)?;
        }
    }
    writer.finish().map(|()| out)
}

fn as_counts(input: Input) -> Input {
    Input {
        block_size: input.block_size,
        ..Input::new(input.sources, reduce::options())
    }
}

fn reduce(input: Input, budget: Budget) -> Vec<u8> {
    report(input, budget, ranking(None, 0))
}

fn ranking(top: Option<usize>, min_count: u64) -> Settings {
    Settings {
        has_groups: false,
        top,
        min_count,
        style: Style::Tsv { separator: b'\t' },
    }
}

fn report(input: Input, budget: Budget, settings: Settings) -> Vec<u8> {
    let (runs, _) = reduce::sum(&as_counts(input), Dialect::Edited, budget).unwrap();
    write_report(runs, budget, settings)
}

fn write_report(runs: Runs, budget: Budget, settings: Settings) -> Vec<u8> {
    let mut out = Vec::new();
    let mut report = settings.open(&mut out, 0).unwrap();
    merge_wanted(runs, settings.wanted(), budget, &mut *report)
        .and_then(|()| report.finish())
        .unwrap();
    drop(report);
    out
}

/// What Hadoop does with a combiner: sorts, and runs the reducer that streams.
fn combine(records: &[u8], sizes: Sizes) -> Vec<u8> {
    let (mut records, mut out) = (parse(records), Vec::new());
    records.sort();
    let mut totals = Adjacent::new(Writer::new(&mut out, b'\t'));
    reduce::stream(
        &as_counts(input(&[print(&records)], sizes)),
        Dialect::Exact(b'\t'),
        &mut totals,
    )
    .unwrap();
    totals.finish().map(|()| out).unwrap()
}

fn plain(pieces: Pieces, level: Level) -> Tokenizer {
    Tokenizer {
        pieces,
        skip: None,
        joins_lines: false,
        rules: None,
        unit: Unit::Word,
        level,
    }
}

fn sizes() -> impl Strategy<Value = Sizes> {
    let size = || prop_oneof![1..4usize, 4..200usize, Just(1 << 16)];
    (size(), size())
}

/// Most are so small that everything spills.
fn budget() -> impl Strategy<Value = Budget> {
    let per_thread = select(&[1, 1, 40_000, 200_000, 1 << 30][..]);
    (1..5usize, per_thread).prop_map(|(threads, per_thread)| Budget {
        threads,
        per_thread,
    })
}

fn pieces() -> impl Strategy<Value = Pieces> {
    select(&[Pieces::Whitespace, Pieces::Space][..])
}

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 2000,
        ..ProptestConfig::default()
    }
}
