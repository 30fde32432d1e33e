//! Connects the stages of `wc-reduce`.

use std::io::Write;

use anyhow::Result;

use crate::hadoop::Wire;
use crate::input::{Feed, Input};
use crate::record::{self, Dialect, Sink};
use crate::report;
use crate::sum::{Adjacent, Ordered};

pub struct Reducer {
    /// Set when the input comes from Hadoop's shuffle, which has brought equal words together.
    pub shuffle: Option<Wire>,
    /// For each source, whether an editor may have saved it.
    pub edited: Vec<bool>,
    pub memory: usize,
    pub report: report::Settings,
}

impl Reducer {
    /// `input_ended` is called before the output that had to wait for that.
    pub fn run(&self, input: &Input, input_ended: impl FnOnce(), out: impl Write) -> Result<()> {
        let report = self.report.open(out, self.memory);
        match self.shuffle {
            Some(wire) => self.sum(input, wire.guard(Adjacent::new(report)), input_ended),
            None => {
                let budget = self.memory - self.report.share_of(self.memory);
                self.sum(input, Ordered::new(report, budget)?, input_ended)
            }
        }
    }

    fn sum(&self, input: &Input, mut totals: impl Sink, input_ended: impl FnOnce()) -> Result<()> {
        Feed::new(input, record::CUT).for_each_block(|source, block| {
            let dialect = Dialect {
                separator: self.shuffle.map_or(b'\t', |wire| wire.input),
                edited: self.edited[source],
            };
            record::read_block(block, &input.names[source], dialect, &mut totals)
        })?;
        input_ended();
        totals.finish()
    }
}
