//! How `--memory` is divided.

/// A thread with less memory than this would empty its table too often to be of use.
const LEAST_PER_THREAD: usize = 4 << 20;

/// Each further thread takes this much for its buffers and its stack.
const THREAD_OVERHEAD: usize = 1 << 20;

/// Waiting pieces are worked off in one go, which should not stall the input for long.
const MOST_FOR_PIECES: usize = 128 << 20;

/// What merging may always take, out of the allowance on top of `--memory`.
pub const FOR_ANY_MERGE: usize = 8 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub threads: usize,
    pub per_thread: usize,
}

impl Budget {
    /// Takes fewer `threads` if the memory is short.
    pub fn new(memory: usize, threads: usize) -> Self {
        let threads = threads.min(memory / LEAST_PER_THREAD).max(1);
        let per_thread = (memory - (threads - 1) * THREAD_OVERHEAD) / threads;
        Self {
            threads,
            per_thread,
        }
    }

    /// Returns the budget for summing, and the bytes for a report that holds up to `words` words.
    pub fn beside_report(memory: usize, threads: usize, words: usize) -> (Self, usize) {
        let reserved = words.saturating_mul(512).min(memory / 2);
        (Self::new(memory - reserved, threads), memory / 2)
    }

    /// Returns the largest window that a decoder may have in a container. It comes on top of the
    /// memory.
    pub fn for_window(memory: usize) -> usize {
        (memory / 2).max(8 << 20)
    }

    /// Divides what tables of this size have left into each thread's bytes for a sketch, and a budget.
    pub fn beside_tables(self, size: usize) -> (usize, Self) {
        let left = self
            .threads
            .saturating_mul(self.per_thread)
            .saturating_sub(size);
        let per_thread = left.max(FOR_ANY_MERGE) / self.threads / 2;
        (per_thread, Self { per_thread, ..self })
    }

    /// Merging gets half of the memory once the tables have been freed, since each thread's allocator
    /// may hold on to the rest.
    pub fn for_merging(self) -> usize {
        (self.threads.saturating_mul(self.per_thread) / 2).max(FOR_ANY_MERGE)
    }

    /// Returns what is left if each thread needs a cache of this size. Counting keeps at least a half.
    pub fn beside_cache(self, size: usize) -> Self {
        let per_thread = self.per_thread - size.min(self.per_thread / 2);
        Self { per_thread, ..self }
    }

    /// Returns each thread's bytes for the keys of one document, and the budget that is left.
    pub fn beside_document(self) -> (usize, Self) {
        let (for_document, per_thread) = self.with_rest(self.per_thread / 4);
        (for_document, Self { per_thread, ..self })
    }

    /// Divides the memory of a thread that counts in two tables.
    pub fn for_two_tables(self) -> (usize, usize) {
        self.with_rest((self.per_thread / 2).min(MOST_FOR_PIECES))
    }

    /// Divides the memory of a reducer's thread that gets both kinds of input. The sorted kind loses
    /// less by going to disk early.
    pub fn for_sorted_and_unsorted(self) -> (usize, usize) {
        self.with_rest(self.per_thread / 4)
    }

    fn with_rest(self, part: usize) -> (usize, usize) {
        (part, self.per_thread - part)
    }
}
