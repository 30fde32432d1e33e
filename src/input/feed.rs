//! Shares the input among threads.
//!
//! Each thread reads shares of its own while there are any, so files are read and unpacked in
//! parallel. Then it helps: the threads that are still reading hand it some of their blocks.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};

use anyhow::{Result, anyhow, bail};

use super::chain::Chain;
use super::worker::Worker;
use super::{Block, Cut, Input, Notes, Source};
use crate::threads::{self, lock};

/// A share is at least this many blocks, since opening one has its cost.
const LEAST_BLOCKS: u64 = 8;

/// Blocks that may wait for each helper.
const BACKLOG: usize = 3;

pub struct Feed<'a> {
    pub(super) input: &'a Input,
    pub(super) cut: Cut<'a>,
    shares: Vec<(&'a Source, Range<u64>)>,
    threads: usize,
    /// Of all sources whose size is known.
    size: u64,
    taken: AtomicUsize,
    exchange: Mutex<Exchange>,
    changed: Condvar,
    has_failed: AtomicBool,
    /// The earliest in the order of the input, with the number of its share.
    failure: Mutex<Option<(usize, anyhow::Error)>>,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Exchange {
    waiting: VecDeque<Block>,
    spare: Vec<Block>,
    readers: usize,
    helpers: usize,
}

/// Counts a thread as a reader until it is dropped, be that by a panic.
struct Reading<'a>(&'a Feed<'a>);

impl Drop for Reading<'_> {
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
    ) -> Result<(Vec<T>, Notes)> {
        let least = LEAST_BLOCKS * self.block_size as u64;
        let shares = self.sources.iter().flat_map(|source| {
            divide(source, threads as u64, least).map(move |share| (source, share))
        });
        let feed = Feed {
            input: self,
            cut,
            shares: shares.collect(),
            threads,
            size: self.sources.iter().filter_map(|source| source.size).sum(),
            taken: AtomicUsize::new(0),
            exchange: Mutex::default(),
            changed: Condvar::new(),
            has_failed: AtomicBool::new(false),
            failure: Mutex::default(),
            notes: Mutex::default(),
        };
        let results = threads::on_each(threads, || work(&feed));
        if let Some((_, error)) = lock(&feed.failure).take() {
            return Err(error);
        }
        Ok((
            results.into_iter().collect::<Result<_>>()?,
            std::mem::take(&mut lock(&feed.notes)),
        ))
    }
}

fn divide(source: &Source, most: u64, least: u64) -> impl Iterator<Item = Range<u64>> {
    let Range { start, end } = source.share;
    let size = source.size.filter(|_| source.is_divisible);
    let len = end.min(size.unwrap_or(0)).saturating_sub(start);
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

impl Feed<'_> {
    /// Calls `visit` with this thread's blocks. An error in one thread stops all of them.
    pub fn for_each_block(&self, mut visit: impl FnMut(&Block) -> Result<()>) -> Result<()> {
        let mut worker = Worker::new(self, &mut visit);
        lock(&self.exchange).readers += 1;
        let reading = Reading(self);
        while !self.has_failed.load(Relaxed) {
            let number = self.taken.fetch_add(1, Relaxed);
            let Some((source, share)) = self.shares.get(number) else {
                break;
            };
            let read = Chain::read(&mut worker, number, source, share.clone());
            read.map_err(|error| self.fail(number, error))?;
        }
        drop(reading);
        while self.take_waiting(&mut worker.block) {
            let number = worker.block.origin.rank.0;
            worker.process().map_err(|error| self.fail(number, error))?;
        }
        lock(&self.notes).add(worker.notes);
        self.check()
    }

    /// The source's part of all threads, by its size.
    pub(super) fn threads_for(&self, source: &Source) -> usize {
        let per_thread = (self.size / self.threads as u64).max(1);
        let threads = source
            .size
            .map_or(u64::MAX, |size| size.div_ceil(per_thread));
        threads.clamp(1, self.threads as u64) as usize
    }

    /// Fails once another thread has.
    pub(super) fn check(&self) -> Result<()> {
        if self.has_failed.load(Relaxed) {
            bail!(Stopped);
        }
        Ok(())
    }

    fn fail(&self, share: usize, error: anyhow::Error) -> anyhow::Error {
        let mut failure = lock(&self.failure);
        if !error.is::<Stopped>() && failure.as_ref().is_none_or(|&(first, _)| share < first) {
            *failure = Some((share, error));
        }
        self.has_failed.store(true, Relaxed);
        anyhow!(Stopped)
    }

    /// If a helper has time for `block`, swaps it for an unused one.
    pub(super) fn hand_over(&self, block: &mut Block) -> bool {
        let mut exchange = lock(&self.exchange);
        let is_wanted = exchange.waiting.len() < BACKLOG * exchange.helpers;
        // Huge blocks must not pile up.
        if !is_wanted || (block.len > 8 * self.input.block_size && !exchange.waiting.is_empty()) {
            return false;
        }
        let unused = exchange.spare.pop().unwrap_or_default();
        exchange.waiting.push_back(std::mem::replace(block, unused));
        drop(exchange);
        self.changed.notify_one();
        true
    }

    /// Swaps `block` for one that was handed over; false once no more can come.
    fn take_waiting(&self, block: &mut Block) -> bool {
        let is_idle = |exchange: &mut Exchange| exchange.waiting.is_empty() && exchange.readers > 0;
        let exchange = self.changed.wait_while(lock(&self.exchange), is_idle);
        let mut exchange = exchange.unwrap_or_else(PoisonError::into_inner);
        let Some(next) = exchange.waiting.pop_front() else {
            return false;
        };
        exchange.spare.push(std::mem::replace(block, next));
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
