//! Connects the stages of `wc-reduce`.

use std::io::Write;

use anyhow::Result;

use crate::hadoop::Wire;
use crate::input::{Feed, Input};
use crate::sum::{Adjacent, Ordered, Sink};
use crate::{record, report};

pub struct Reducer {
    /// Set when the input comes from Hadoop's shuffle, which has brought equal words together.
    pub shuffle: Option<Wire>,
    pub memory: usize,
    pub report: report::Settings,
}

impl Reducer {
    /// `input_ended` is called before the output that had to wait for that.
    pub fn run(&self, input: &Input, input_ended: impl FnOnce(), out: impl Write) -> Result<()> {
        let report = self.report.open(out, self.memory);
        match self.shuffle {
            Some(wire) => {
                let mut totals = Adjacent::new(report);
                read(input, wire.input, |word, count| {
                    wire.check(word)?;
                    totals.add(word, count)
                })?;
                totals.finish()
            }
            None => {
                let budget = self.memory - self.report.share_of(self.memory);
                let mut totals = Ordered::new(report, budget)?;
                read(input, b'\t', |word, count| totals.add(word, count))?;
                input_ended();
                totals.finish()
            }
        }
    }
}

fn read(input: &Input, separator: u8, mut add: impl FnMut(&[u8], u64) -> Result<()>) -> Result<()> {
    Feed::new(input, record::CUT).for_each_block(|source, block| {
        record::for_each_record(block, &input.names[source], separator, &mut add)
    })
}
