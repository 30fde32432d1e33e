//! Shares the input among threads.
//!
//! Each thread walks byte ranges of its own while there are any, so files are read and decompressed
//! in parallel. Then it helps: the threads that are still reading hand it some of their blocks.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use anyhow::{Result, anyhow, bail};

use super::Input;
use super::block::Block;
use super::decode::drop_boms;
use super::options::Format;
use super::read::{Blocks, Cut, Next, Parser};
use super::source::Source;
use super::tally::{Item, Tally};
use super::walk::{Assignment, Walk};
use crate::threads::{self, lock};

/// A byte range is at least this many blocks, since opening one has its cost.
const LEAST_BLOCKS: u64 = 8;

/// This many blocks may wait for each helper, so that it does not run dry between two of them.
const BACKLOG: usize = 3;

/// A block is huge if it is this many times the usual size.
const HUGE: usize = 8;

/// Takes a block of text, and the thread's tally.
type Visit<'a> = &'a mut dyn FnMut(&Block, &mut Tally) -> Result<()>;

pub struct Feed<'a> {
    input: &'a Input,
    cut: Cut<'a>,
    assignments: Mutex<Box<dyn Iterator<Item = Assignment<'a>> + Send + 'a>>,
    exchange: Mutex<Exchange>,
    /// Wakes the helpers when a block waits, or a thread stops reading.
    changed: Condvar,
    has_failed: AtomicBool,
    /// This keeps the earliest error in the order of the input, with the number of its assignment.
    failure: Mutex<Option<(usize, anyhow::Error)>>,
    tally: Mutex<Tally>,
}

/// Holds a block, and the parser that has yet to take the text out of it, if it holds records.
#[derive(Default)]
struct Work {
    block: Block,
    parser: Option<Parser>,
}

#[derive(Default)]
struct Exchange {
    waiting: VecDeque<Work>,
    /// The helpers are done with these buffers.
    spare: Vec<Work>,
    readers: usize,
    helpers: usize,
}

/// Counts a thread as a reader until it is dropped, be that by a panic.
struct Reading<'f, 'a>(&'f Feed<'a>);

impl Drop for Reading<'_, '_> {
    fn drop(&mut self) {
        let mut exchange = lock(&self.0.exchange);
        exchange.readers -= 1;
        exchange.helpers += 1;
        self.0.changed.notify_all();
    }
}

impl Input {
    /// Runs `work` on up to `threads` threads. Each calls [`Feed::for_each_block`] once. One thread
    /// alone gets the blocks in order.
    pub fn read<T: Send>(
        &self,
        cut: Cut,
        threads: usize,
        work: impl Fn(&Feed) -> Result<T> + Sync,
    ) -> Result<(Vec<T>, Tally)> {
        let feed = Feed {
            input: self,
            cut,
            assignments: Mutex::new(Box::new(self.assignments(threads as u64))),
            exchange: Mutex::default(),
            changed: Condvar::new(),
            has_failed: AtomicBool::new(false),
            failure: Mutex::default(),
            tally: Mutex::default(),
        };
        let results = threads::on_each(threads, || work(&feed));
        if let Some((_, error)) = lock(&feed.failure).take() {
            return Err(error);
        }
        let tally = std::mem::take(&mut *lock(&feed.tally));
        Ok((results.into_iter().collect::<Result<_>>()?, tally))
    }

    fn assignments(&self, threads: u64) -> impl Iterator<Item = Assignment<'_>> + Send {
        let least = LEAST_BLOCKS * self.block_size as u64;
        let all: u64 = self.sources.iter().filter_map(|source| source.size).sum();
        let per_thread = (all / threads).max(1);
        let ranges = self.sources.iter().flat_map(move |source| {
            let zip = Arc::default();
            divide(source, threads, least).map(move |range| (source, range, Arc::clone(&zip)))
        });
        ranges
            .enumerate()
            .map(move |(number, (source, range, zip))| {
                // A source is decompressed by its share of all threads, going by its size.
                let share = source
                    .size
                    .map_or(threads, |size| size.div_ceil(per_thread));
                Assignment {
                    source,
                    range,
                    number,
                    threads: share.clamp(1, threads) as usize,
                    zip,
                }
            })
    }
}

/// Divides the source into at `most` byte ranges, of at `least` so many bytes.
fn divide(source: &Source, most: u64, least: u64) -> impl Iterator<Item = Range<u64>> {
    let Range { start, end } = source.range;
    let len = source
        .len_on_disk()
        .filter(|_| source.is_seekable)
        .unwrap_or(0);
    let count = (len / least).clamp(1, most);
    let edge = move |at| {
        if at == count {
            end
        } else {
            start + len / count * at
        }
    };
    (0..count).map(move |at| edge(at)..edge(at + 1))
}

/// Holds what one thread keeps from block to block.
struct Worker<'a> {
    input: &'a Input,
    work: Work,
    /// This text was taken out of the records in `work`.
    extracted: Block,
    visit: Visit<'a>,
}

impl Worker<'_> {
    fn process(&mut self, tally: &mut Tally) -> Result<()> {
        let mut block = &mut self.work.block;
        if let Some(parser) = &self.work.parser {
            parser.extract(block, &mut self.extracted, &self.input.options, tally)?;
            block = &mut self.extracted;
        }
        // One search finds two rare things: a NUL, and the first byte of U+FEFF.
        if !self.input.keeps_boms && memchr::memchr2(0, 0xef, block.text()).is_some() {
            block.shorten_records(drop_boms);
            // A record that could be parsed is not in the wrong encoding.
            let is_text =
                block.records.is_empty() && self.input.options.format != Some(Format::Counts);
            if is_text && let Some(nul) = memchr::memchr(0, block.text()) {
                tally.note(Item::Nuls, block.location(nul), "");
            }
        }
        // The parsers count the documents and the bytes of records.
        if block.records.is_empty() {
            tally.count(Item::TextBytes, block.len as u64);
        }
        if block.origin.lines_are_documents {
            let lines = block.passages(true).filter(|line| !line.is_unfinished);
            tally.count(Item::Documents, lines.count() as u64);
        }
        (self.visit)(block, tally)
    }
}

impl Feed<'_> {
    /// Calls `visit` with this thread's blocks. An error in one thread stops all of them.
    pub fn for_each_block(
        &self,
        mut visit: impl FnMut(&Block, &mut Tally) -> Result<()>,
    ) -> Result<()> {
        self.serve(&mut visit)
    }

    fn serve(&self, visit: Visit) -> Result<()> {
        let (input, mut tally) = (self.input, Tally::default());
        let mut worker = Worker {
            input,
            work: Work::default(),
            extracted: Block::default(),
            visit,
        };
        lock(&self.exchange).readers += 1;
        let reading = Reading(self);
        let next_assignment = || lock(&self.assignments).next();
        while !self.has_failed.load(Relaxed)
            && let Some(assignment) = next_assignment()
        {
            let mut walk = Walk {
                input,
                cut: self.cut,
                assignment: &assignment,
                tally: &mut tally,
                consume: &mut |blocks, tally| self.consume(blocks, &mut worker, tally),
                met: 0,
            };
            walk.source()
                .map_err(|error| self.fail(assignment.number, error))?;
        }
        drop(reading);
        while self.take_waiting(&mut worker.work) {
            let number = worker.work.block.origin.rank.0;
            worker
                .process(&mut tally)
                .map_err(|error| self.fail(number, error))?;
        }
        lock(&self.tally).add(tally);
        self.check()
    }

    /// Reads one file, and hands some of its blocks to helpers.
    fn consume(
        &self,
        blocks: &mut dyn Blocks,
        worker: &mut Worker,
        tally: &mut Tally,
    ) -> Result<()> {
        // The first block stays here, so that of many bad lines the first is reported.
        let mut must_stay = true;
        loop {
            worker.work.parser = match blocks.next(&mut worker.work.block, tally)? {
                Next::End => return Ok(()),
                Next::Text => None,
                Next::Records(parser) => Some(parser),
            };
            let is_unfinished = worker.work.block.is_unfinished;
            if must_stay || is_unfinished || !self.hand_over(&mut worker.work) {
                worker.process(tally)?;
            }
            must_stay = is_unfinished;
            self.check()?;
        }
    }

    /// Fails once another thread has.
    fn check(&self) -> Result<()> {
        if self.has_failed.load(Relaxed) {
            bail!(Stopped);
        }
        Ok(())
    }

    fn fail(&self, number: usize, error: anyhow::Error) -> anyhow::Error {
        let mut failure = lock(&self.failure);
        if !error.is::<Stopped>() && failure.as_ref().is_none_or(|&(first, _)| number < first) {
            *failure = Some((number, error));
        }
        self.has_failed.store(true, Relaxed);
        anyhow!(Stopped)
    }

    /// If a helper has time for `work`, swaps it for an unused buffer.
    fn hand_over(&self, work: &mut Work) -> bool {
        let mut exchange = lock(&self.exchange);
        let is_wanted = exchange.waiting.len() < BACKLOG * exchange.helpers;
        // Huge blocks must not pile up.
        let is_huge = work.block.len > HUGE * self.input.block_size;
        if !is_wanted || (is_huge && !exchange.waiting.is_empty()) {
            return false;
        }
        let unused = exchange.spare.pop().unwrap_or_default();
        exchange.waiting.push_back(std::mem::replace(work, unused));
        drop(exchange);
        self.changed.notify_one();
        true
    }

    /// Swaps `work` for some that was handed over, and returns false once no more can come.
    fn take_waiting(&self, work: &mut Work) -> bool {
        let is_idle = |exchange: &mut Exchange| exchange.waiting.is_empty() && exchange.readers > 0;
        let exchange = self.changed.wait_while(lock(&self.exchange), is_idle);
        let mut exchange = exchange.unwrap_or_else(PoisonError::into_inner);
        let Some(next) = exchange.waiting.pop_front() else {
            return false;
        };
        exchange.spare.push(std::mem::replace(work, next));
        true
    }
}

/// Stands in for the error that the feed keeps.
#[derive(Debug)]
struct Stopped;

impl std::fmt::Display for Stopped {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("stopped")
    }
}
