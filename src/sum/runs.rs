//! Collects sorted runs, on disk where they do not fit the memory, and merges them all.

use std::sync::Mutex;

use anyhow::Result;

use super::deal::BYTES_PER_RUN;
use super::disk::PageFile;
use super::journal::Journal;
use super::merge::merge;
use super::page::{OnDisk, Page, Pager};
use super::run::Run;
use crate::budget::{Budget, FOR_ANY_MERGE};
use crate::input::Watcher;
use crate::record::Sink;
use crate::table::Table;
use crate::threads::{self, lock};

/// For fewer words than this, starting a thread takes longer than the work.
const WORDS_PER_THREAD: u64 = 1 << 10;

#[derive(Default)]
pub struct Runs {
    state: Mutex<State>,
    watcher: Option<Watcher>,
}

/// What one thread has at the end of the input. It is not sorted yet, since a report may not need that.
pub struct Share {
    pub table: Table,
    /// The table has room for these keys too, or else is spilled.
    pub journal: Option<Journal>,
}

impl Share {
    pub fn likely_keys(&self) -> u64 {
        self.table.len() as u64 + self.journal.as_ref().map_or(0, Journal::likely_keys)
    }
}

#[derive(Default)]
struct State {
    on_disk: Vec<Run>,
    in_memory: Vec<Run>,
    shares: Vec<Share>,
    /// There is one for each thread that has been writing at the same time.
    idle_files: Vec<PageFile>,
    largest_page: usize,
}

impl State {
    /// How many runs on disk can be merged in `memory`. Each has a page loaded, and perhaps its
    /// last one is still being worked on.
    fn fan_in(&self, memory: usize, threads: usize) -> usize {
        (memory / (2 * self.largest_page + threads * BYTES_PER_RUN)).max(2)
    }
}

impl Runs {
    /// Reading runs back counts as progress: a long merge must not look like a task that is stuck.
    pub fn watched(watcher: Watcher) -> Self {
        Self {
            watcher: Some(watcher),
            ..Self::default()
        }
    }

    pub fn is_on_disk(&self) -> bool {
        !lock(&self.state).on_disk.is_empty()
    }

    /// Puts on disk the words that `write` adds, in byte order and each once.
    pub fn write(&self, write: impl FnOnce(&mut Pager<OnDisk>) -> Result<()>) -> Result<()> {
        let idle = lock(&self.state).idle_files.pop();
        let file = idle.map_or_else(PageFile::new, Ok)?;
        let mut pager = Pager::new(OnDisk {
            file,
            largest_page: 0,
        });
        write(&mut pager)?;
        pager.finish()?;
        let (watcher, mut reader) = (self.watcher.clone(), pager.store.file.take_pages());
        let pages =
            std::iter::from_fn(move || Page::read(&mut reader).transpose()).inspect(move |page| {
                if let (Some(watcher), Ok(page)) = (&watcher, page) {
                    watcher(page.bytes().len() as u64);
                }
            });
        let mut state = lock(&self.state);
        state.on_disk.push(Run::of_pages(pages));
        state.largest_page = state.largest_page.max(pager.store.largest_page);
        state.idle_files.push(pager.store.file);
        Ok(())
    }

    /// Empties a full table.
    pub fn spill(&self, table: &mut Table) -> Result<()> {
        self.write(|pager| table.drain_sorted(|word, count| pager.add(word, count)))
    }

    /// Puts runs from memory on disk, as one.
    pub fn spill_merged(&self, runs: Vec<Run>, threads: usize) -> Result<()> {
        self.write(|pager| merge(runs, threads, pager))
    }

    /// Takes a thread's table when the input ends.
    pub fn keep(&self, table: Table) {
        self.keep_with_journal(table, None);
    }

    pub fn keep_with_journal(&self, table: Table, journal: Option<Journal>) {
        let journal = journal.filter(|journal| journal.len() > 0);
        if table.len() > 0 || journal.is_some() {
            lock(&self.state).shares.push(Share { table, journal });
        }
    }

    pub fn keep_sorted(&self, runs: Vec<Run>) {
        lock(&self.state).in_memory.extend(runs);
    }

    /// Returns the threads' shares, if those are all that there is.
    pub fn only_shares(&mut self) -> Option<&[Share]> {
        let state = self.state.get_mut().ok()?;
        (state.on_disk.is_empty() && state.in_memory.is_empty()).then_some(&state.shares)
    }

    fn sort(&self, Share { mut table, journal }: Share) -> Result<Run> {
        if let Some(journal) = journal {
            journal.replay(&mut |keys| table.add_batch(keys, &mut |full| self.spill(full)))?;
        }
        table.into_sorted().map(Run::of_table)
    }

    /// Adds each word's total to `sink`, in byte order.
    pub fn merge_into(self, budget: Budget, sink: &mut dyn Sink) -> Result<()> {
        let shares = std::mem::take(&mut lock(&self.state).shares);
        let keys: u64 = shares.iter().map(Share::likely_keys).sum();
        let threads = (keys / WORDS_PER_THREAD).min(budget.threads as u64) as usize;
        let sorted = threads::map(shares, threads, |share| self.sort(share));
        let mut in_memory = sorted.into_iter().collect::<Result<Vec<_>>>()?;
        let mut state = lock(&self.state);
        in_memory.append(&mut state.in_memory);
        let needs_their_room = state.on_disk.len() > state.fan_in(FOR_ANY_MERGE, budget.threads);
        drop(state);
        if needs_their_room {
            self.spill_merged(std::mem::take(&mut in_memory), budget.threads)?;
        }
        loop {
            let mut state = lock(&self.state);
            let fan_in = state.fan_in(budget.for_merging(), budget.threads);
            let mut earlier = std::mem::take(&mut state.on_disk);
            // Each pass writes a new file, so the space of the last pass is freed.
            state.idle_files.clear();
            drop(state);
            if earlier.len() <= fan_in {
                in_memory.append(&mut earlier);
                return merge(in_memory, budget.threads, sink);
            }
            let mut excess = earlier.len() - fan_in;
            while excess > 0 && earlier.len() > 1 {
                let group = earlier.len().min(fan_in).min(excess + 1);
                self.spill_merged(earlier.split_off(earlier.len() - group), budget.threads)?;
                excess -= group - 1;
            }
            lock(&self.state).on_disk.append(&mut earlier);
        }
    }
}
