//! Shows how much of the input has been read.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::input::Watcher;

/// A count that ends sooner than this shows no bar.
const BAR_DELAY: Duration = Duration::from_secs(1);
/// A task passes its status on to the application master every few seconds.
const STATUS_INTERVAL: Duration = Duration::from_secs(2);

enum Display {
    Nothing,
    Bar(ProgressBar),
    /// Takes the number of bytes that have been read.
    Status(Box<dyn Fn(u64) + Send + Sync>),
}

pub struct Progress {
    display: Display,
    bytes: AtomicU64,
    /// At this time the bar appears, or the next status is sent. There is no timer: a task that is
    /// stuck must fall silent, so that Hadoop ends it.
    due: Mutex<Option<Instant>>,
}

impl Progress {
    pub fn hidden() -> Self {
        Self::new(Display::Nothing, None)
    }

    pub fn status(show: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self::new(Display::Status(Box::new(show)), Some(Instant::now()))
    }

    pub fn bar(total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
            None => "{spinner} {bytes}, {bytes_per_sec}",
        };
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("a valid template"))
            .with_finish(ProgressFinish::AndClear);
        Self::new(Display::Bar(bar), Some(Instant::now() + BAR_DELAY))
    }

    fn new(display: Display, due: Option<Instant>) -> Self {
        Self {
            display,
            bytes: AtomicU64::new(0),
            due: Mutex::new(due),
        }
    }

    pub fn watcher(self: &Arc<Self>) -> Watcher {
        let progress = self.clone();
        Arc::new(move |read| progress.advance(read))
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// Takes the bar off the terminal, to make way for the result.
    pub fn clear(&self) {
        if let Display::Bar(bar) = &self.display {
            bar.finish_and_clear();
        }
    }

    /// Hadoop goes on showing a task's last status, so that one gives the whole.
    pub fn finish(&self) {
        self.clear();
        if let Display::Status(show) = &self.display {
            show(self.bytes());
        }
    }

    fn advance(&self, read: u64) {
        if read == 0 {
            return;
        }
        let bytes = self.bytes.fetch_add(read, Relaxed) + read;
        let Ok(mut due) = self.due.try_lock() else {
            return;
        };
        let is_due = due.take_if(|due| *due <= Instant::now()).is_some();
        match &self.display {
            Display::Bar(bar) => {
                if is_due {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.set_position(bytes);
            }
            Display::Status(show) if is_due => {
                show(bytes);
                *due = Some(Instant::now() + STATUS_INTERVAL);
            }
            _ => {}
        }
    }
}
