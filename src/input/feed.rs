//! Shares the sources among threads.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::{Block, Blocks, Cut, Reader};

enum State<'a> {
    Unopened,
    Open(Box<Blocks<'a>>),
    Finished,
}

/// The sources to read, by number.
pub struct Input<'a> {
    pub names: Vec<String>,
    pub open: Box<dyn Fn(usize) -> io::Result<Reader<'a>> + Sync + 'a>,
    pub block_size: usize,
}

/// Each thread takes sources of its own while there are any, so that files are opened and unpacked
/// in parallel, and then joins in on those that are unfinished. One thread alone goes in order.
pub struct Feed<'i, 'a> {
    input: &'i Input<'a>,
    cut: Cut,
    sources: Vec<Mutex<State<'a>>>,
    taken: AtomicUsize,
    failed: AtomicBool,
}

impl<'i, 'a> Feed<'i, 'a> {
    pub fn new(input: &'i Input<'a>, cut: Cut) -> Self {
        Self {
            input,
            cut,
            sources: input
                .names
                .iter()
                .map(|_| Mutex::new(State::Unopened))
                .collect(),
            taken: AtomicUsize::new(0),
            failed: AtomicBool::new(false),
        }
    }

    /// Calls `visit` with this thread's share of the blocks, and the number of each one's source.
    /// An error in one thread stops all of them.
    pub fn for_each_block(&self, mut visit: impl FnMut(usize, &Block) -> Result<()>) -> Result<()> {
        let count = self.sources.len();
        let own = std::iter::repeat_with(|| self.taken.fetch_add(1, Relaxed));
        let mut block = Block::default();
        own.take_while(|&source| source < count)
            .chain(0..count)
            .try_for_each(|source| {
                while self.fill(source, &mut block)? {
                    visit(source, &block)?;
                }
                Ok(())
            })
            .inspect_err(|_| self.failed.store(true, Relaxed))
    }

    pub fn has_failed(&self) -> bool {
        self.failed.load(Relaxed)
    }

    fn fill(&self, source: usize, block: &mut Block) -> Result<bool> {
        let state = self.sources[source].lock();
        let mut state = state.unwrap_or_else(PoisonError::into_inner);
        // Left as finished on an error, so that no other thread reads past it.
        let mut blocks = match std::mem::replace(&mut *state, State::Finished) {
            _ if self.has_failed() => return Ok(false),
            State::Finished => return Ok(false),
            State::Unopened => {
                let name = self.input.names[source].clone();
                let reader = (self.input.open)(source).with_context(|| name.clone())?;
                Box::new(Blocks::new(reader, name, self.cut, self.input.block_size))
            }
            State::Open(blocks) => blocks,
        };
        let filled = blocks.fill(block)?;
        if filled {
            *state = State::Open(blocks);
        }
        Ok(filled)
    }
}
