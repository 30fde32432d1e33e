//! Runs one function on several threads.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// Calls `work` on up to `threads` threads, this one among them. If the system allows fewer, the
/// others must do their share.
pub fn on_each<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads)
            .map_while(|_| thread::Builder::new().spawn_scoped(scope, &work).ok())
            .collect();
        let own = work();
        let joined = helpers.into_iter().map(|helper| helper.join());
        let others = joined.map(|result| result.unwrap_or_else(|p| std::panic::resume_unwind(p)));
        [own].into_iter().chain(others).collect()
    })
}

/// A panic in another thread ends the program anyway, once that thread is joined.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `work` with each item on up to `threads` threads, and returns the results in order.
pub fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    threads: usize,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let mut jobs: Vec<_> = items.into_iter().map(|item| (Some(item), None)).collect();
    let threads = threads.min(jobs.len());
    let queue = Mutex::new(jobs.iter_mut());
    let take_job = || lock(&queue).next();
    on_each(threads, || {
        while let Some((item, result)) = take_job() {
            *result = item.take().map(&work);
        }
    });
    jobs.into_iter().filter_map(|(_, result)| result).collect()
}
