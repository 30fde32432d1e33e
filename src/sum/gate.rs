//! Lets threads pass in the order of their numbers.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::threads::lock;

pub struct Gate {
    /// The thread with this number may pass. After a failure, there is none.
    next: Mutex<Option<usize>>,
    /// Each waiting thread has a condition variable, picked by its number, so that a turn wakes only
    /// the next.
    turn_comes: Vec<Condvar>,
}

/// If it is dropped unfinished, as by an error or a panic, it stops all threads.
pub struct Turn<'a> {
    gate: &'a Gate,
    is_finished: bool,
}

impl Gate {
    pub fn new(threads: usize) -> Self {
        Self {
            next: Mutex::new(Some(0)),
            turn_comes: (0..threads).map(|_| Condvar::new()).collect(),
        }
    }

    pub fn turn(&self) -> Turn<'_> {
        Turn {
            gate: self,
            is_finished: false,
        }
    }

    fn condition(&self, number: usize) -> &Condvar {
        &self.turn_comes[number % self.turn_comes.len()]
    }
}

impl Turn<'_> {
    /// Returns false if another thread has failed.
    pub fn wait_for(&self, number: usize) -> bool {
        let is_early = |next: &mut Option<usize>| next.is_some_and(|next| next < number);
        let next = self
            .gate
            .condition(number)
            .wait_while(lock(&self.gate.next), is_early);
        next.unwrap_or_else(PoisonError::into_inner).is_some()
    }

    pub fn finish(mut self) {
        self.is_finished = true;
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut next = lock(&self.gate.next);
        *next = next.filter(|_| self.is_finished).map(|number| number + 1);
        match *next {
            Some(number) => self.gate.condition(number).notify_all(),
            None => self.gate.turn_comes.iter().for_each(Condvar::notify_all),
        }
    }
}
