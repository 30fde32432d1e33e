//! Shows how much of the input has been read.

use std::io::{self, Read};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::hadoop::Reporter;
use crate::input::{Reader, Source};

/// Short runs show nothing.
const BAR_DELAY: Duration = Duration::from_secs(1);
const STATUS_INTERVAL: Duration = Duration::from_secs(5);

enum Display {
    Nothing,
    Bar(ProgressBar),
    Status(Reporter),
}

pub struct Progress {
    display: Display,
    bytes: AtomicU64,
    /// When the bar appears, or the next status is sent. There is no timer: a task that is stuck
    /// must fall silent, so that Hadoop ends it.
    due: Mutex<Option<Instant>>,
}

impl Progress {
    pub fn hidden() -> Self {
        Self::new(Display::Nothing, None)
    }

    pub fn status(reporter: Reporter) -> Self {
        Self::new(Display::Status(reporter), Some(Instant::now()))
    }

    pub fn bar(sources: &[Source]) -> Self {
        let total: Option<u64> = sources.iter().map(Source::size).sum();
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

    pub fn watch<'a>(&'a self, reader: Reader<'a>) -> Reader<'a> {
        Box::new(Watched(reader, self))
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
        if let Display::Status(reporter) = &self.display {
            report(reporter, self.bytes());
        }
    }

    fn advance(&self, read: u64) {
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
            Display::Status(reporter) if is_due => {
                report(reporter, bytes);
                *due = Some(Instant::now() + STATUS_INTERVAL);
            }
            _ => {}
        }
    }
}

fn report(reporter: &Reporter, bytes: u64) {
    reporter.status(&format!("has read {}", HumanBytes(bytes)));
}

struct Watched<'a>(Reader<'a>, &'a Progress);

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        if read > 0 {
            self.1.advance(read as u64);
        }
        Ok(read)
    }
}
