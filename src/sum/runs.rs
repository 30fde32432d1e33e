//! Collects sorted runs, on disk where they do not fit the memory, and merges them all.

use std::sync::Mutex;

use anyhow::Result;

use super::deal::BYTES_PER_RUN;
use super::disk::RunFile;
use super::frequent::{self, Wanted};
use super::merge::merge;
use super::page::Pager;
use super::run::Run;
use crate::budget::{Budget, FOR_ANY_MERGE};
use crate::input::Watcher;
use crate::record::Sink;
use crate::table::Table;
use crate::threads::{self, lock};

/// For fewer words than this, starting a thread takes longer than the work.
const WORDS_PER_THREAD: usize = 1 << 10;

#[derive(Default)]
pub struct Runs {
    state: Mutex<State>,
    watcher: Option<Watcher>,
}

#[derive(Default)]
struct State {
    on_disk: Vec<Run>,
    in_memory: Vec<Run>,
    /// Not yet sorted, since a report may not need that.
    tables: Vec<Table>,
    /// There is one for each thread that has been writing at the same time.
    idle_files: Vec<RunFile>,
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
    pub fn write(&self, write: impl FnOnce(&mut Pager<RunFile>) -> Result<()>) -> Result<()> {
        let idle = lock(&self.state).idle_files.pop();
        let mut pager = Pager::new(idle.map_or_else(RunFile::new, Ok)?);
        write(&mut pager)?;
        pager.finish()?;
        let watcher = self.watcher.clone();
        let pages = pager.shelf.end_run().inspect(move |page| {
            if let (Some(watcher), Ok(page)) = (&watcher, page) {
                watcher(page.bytes().len() as u64);
            }
        });
        let mut state = lock(&self.state);
        state.on_disk.push(Run::of_pages(pages));
        state.largest_page = state.largest_page.max(pager.shelf.largest_page);
        state.idle_files.push(pager.shelf);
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

    /// Takes what a thread has in memory when the input ends.
    pub fn keep(&self, table: Table, runs: Vec<Run>) {
        let mut state = lock(&self.state);
        state
            .tables
            .extend(Some(table).filter(|table| table.len() > 0));
        state.in_memory.extend(runs);
    }

    /// Adds each word's total to `sink`, in byte order.
    pub fn merge_into(self, budget: Budget, sink: &mut dyn Sink) -> Result<()> {
        self.merge_wanted(Wanted::ALL, budget, sink)
    }

    /// The same, but it may leave out words that are not `wanted`.
    pub fn merge_wanted(self, wanted: Wanted, budget: Budget, sink: &mut dyn Sink) -> Result<()> {
        let mut state = lock(&self.state);
        let tables = std::mem::take(&mut state.tables);
        let mut in_memory = std::mem::take(&mut state.in_memory);
        let threads = budget
            .threads
            .min(tables.iter().map(Table::len).sum::<usize>() / WORDS_PER_THREAD);
        if in_memory.is_empty()
            && state.on_disk.is_empty()
            && let Some(totals) = frequent::totals(&tables, wanted, threads)?
        {
            return totals
                .into_iter()
                .try_for_each(|(word, total)| sink.add(word, total));
        }
        for table in threads::map(tables, threads, Table::into_sorted) {
            in_memory.push(Run::of_table(table?));
        }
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
