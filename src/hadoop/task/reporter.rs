//! Counters and status, which Streaming reads from stderr.

use std::io::{self, Write};

use indicatif::HumanBytes;

use super::Task;
use crate::input::{Item, Tally};

/// The reducers add the rows that they have written to this counter.
pub const DISTINCT_COUNTER: &str = "Distinct words";

#[derive(Clone)]
pub struct Reporter {
    prefix: String,
    program: &'static str,
}

impl Task {
    /// Counters go into a group named `program`.
    pub fn reporter(self, program: &'static str) -> Reporter {
        let prefix = self.get("stream.stderr.reporter.prefix");
        Reporter {
            prefix: prefix.unwrap_or("reporter:".into()),
            program,
        }
    }
}

impl Reporter {
    /// Reports the words, the `bytes` of input, and each other item of the tally that has a count.
    pub fn count_all(&self, tally: &Tally, bytes: u64) {
        self.count("Bytes", bytes);
        for &item in Item::ALL {
            if item == Item::Words || tally.get(item) > 0 {
                self.count(item.name(), tally.get(item));
            }
        }
    }

    /// `name` must hold no comma.
    pub fn count(&self, name: &str, amount: u64) {
        self.send(&format!("counter:{},{name},{amount}", self.program));
    }

    pub fn show_bytes_read(&self, bytes: u64) {
        self.send(&format!(
            "status:{} has read {}",
            self.program,
            HumanBytes(bytes)
        ));
    }

    /// Writes all at once, so that lines from several threads stay whole. A lost report changes no
    /// total.
    fn send(&self, report: &str) {
        let _ = io::stderr().write_all(format!("{}{report}\n", self.prefix).as_bytes());
    }
}
