//! A task whose pipes carry blocks, through the adaptor.

use std::io::{self, BufReader};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::Task;
use crate::hadoop::channel::{Channel, write_message};
use crate::hadoop::file_range::FileRange;
use crate::hadoop::notes::{self, FAILURE_NOTE};
use crate::input::{Source, Tally};
use crate::record::{Sink, WRITE_FAILED};

const LARGEST_BLOCK: usize = 256 << 10;
const SMALLEST_BLOCK: usize = 1 << 10;

/// The open blocks of all reducers share this much memory.
const BUFFERS: usize = 8 << 20;

pub struct Adaptor {
    task: Task,
    channel: Arc<Channel>,
}

impl Task {
    pub fn has_adaptor(self) -> bool {
        self.uses_adaptor("stream.map.output.reader.class")
    }

    fn uses_adaptor(self, setting: &str) -> bool {
        self.get(setting)
            .is_some_and(|class| class.starts_with("wordcount."))
    }

    pub fn adaptor(self) -> Option<Adaptor> {
        let channel = || Channel::new(BufReader::new(io::stdin()), io::stdout()).into();
        self.has_adaptor().then(|| Adaptor {
            task: self,
            channel: channel(),
        })
    }

    /// Has the adaptor keep the cause of a failure for `wc-hadoop`.
    pub fn leave_cause(self, cause: &str) {
        let attempt = self.get("mapreduce.task.attempt.id").unwrap_or_default();
        let name = format!("{FAILURE_NOTE}{attempt}");
        // If Hadoop is gone, so is whoever would read it.
        let _ = write_message(
            &mut io::stdout(),
            &[b"note", name.as_bytes(), cause.as_bytes()],
        );
    }
}

impl Adaptor {
    /// Returns a mapper's ranges of files, or `None` if an input format of the user's makes lines of
    /// them.
    pub fn split(&self) -> Result<Option<Vec<Source>>> {
        if !self.task.uses_adaptor("stream.map.input.writer.class") {
            return Ok(None);
        }
        let ranges = FileRange::all_in(&self.channel.receive()?)?;
        Ok(Some(
            ranges
                .into_iter()
                .map(|range| range.into_source(&self.channel))
                .collect(),
        ))
    }

    /// Returns a function that tells Hadoop which fraction of its split a mapper has read.
    pub fn progress(&self) -> impl Fn(f64) + Send + Sync + use<> {
        let channel = self.channel.clone();
        // A channel that has failed shows at the next request.
        move |fraction| drop(channel.send(&[b"progress", fraction.to_string().as_bytes()]))
    }

    /// Counters carry only numbers, so the adaptor keeps the tally's examples for `wc-hadoop`.
    pub fn leave_examples(&self, tally: &Tally) -> Result<()> {
        for (name, text) in notes::of_examples(tally) {
            self.channel
                .send(&[b"note", name.as_bytes(), text.as_bytes()])
                .context(WRITE_FAILED)?;
        }
        Ok(())
    }

    /// Takes a mapper's records.
    pub fn shuffle(&self) -> BlockSender {
        let Some(reducers @ 1..) = self.task.reducers() else {
            return self.part_file();
        };
        let mapper = self.task.number("mapreduce.task.partition").unwrap_or(0) as u32;
        BlockSender {
            open: vec![Vec::new(); reducers],
            size: (BUFFERS / reducers).clamp(SMALLEST_BLOCK, LARGEST_BLOCK),
            mapper: Some(mapper),
            ..self.part_file()
        }
    }

    /// Takes a reducer's totals.
    pub fn part_file(&self) -> BlockSender {
        BlockSender {
            channel: self.channel.clone(),
            open: vec![Vec::new()],
            size: LARGEST_BLOCK,
            mapper: None,
            sent: 0,
        }
    }
}

/// Sends records in blocks of whole lines.
pub struct BlockSender {
    channel: Arc<Channel>,
    /// There is an open block for each reducer.
    open: Vec<Vec<u8>>,
    size: usize,
    /// Blocks for the shuffle carry the number of their mapper.
    mapper: Option<u32>,
    sent: u32,
}

impl BlockSender {
    fn send(&mut self, reducer: usize) -> Result<()> {
        let lines = std::mem::take(&mut self.open[reducer]);
        let sent = match (self.mapper, lines.split_last()) {
            (_, None) => Ok(()),
            // Hadoop ends the last line itself.
            (None, Some((_, lines))) => self.channel.send(&[b"lines", lines]),
            // Sorted by this key, each mapper's blocks arrive together and in their order.
            (Some(mapper), _) => {
                let key = [reducer as u32, mapper, self.sent].map(u32::to_be_bytes);
                self.channel.send(&[b"block", key.as_flattened(), &lines])
            }
        };
        self.sent = self.sent.wrapping_add(1);
        sent.context(WRITE_FAILED)
    }
}

impl Sink for BlockSender {
    fn add(&mut self, word: &[u8], count: u64) -> Result<()> {
        let reducer = reducer_of(word, self.open.len());
        let block = &mut self.open[reducer];
        block.extend_from_slice(word);
        block.push(b'\t');
        block.extend_from_slice(itoa::Buffer::new().format(count).as_bytes());
        block.push(b'\n');
        if block.len() >= self.size {
            self.send(reducer)
        } else {
            Ok(())
        }
    }

    fn finish(&mut self) -> Result<()> {
        (0..self.open.len()).try_for_each(|reducer| self.send(reducer))?;
        // Without it, output that is cut between blocks would pass for whole.
        self.channel.send(&[b"end"]).context(WRITE_FAILED)
    }
}

/// As Hadoop's `HashPartitioner` does it for a `Text`, so that the part files equal Java's.
fn reducer_of(word: &[u8], reducers: usize) -> usize {
    if reducers == 1 {
        return 0;
    }
    let step = |hash: i32, &byte: &u8| hash.wrapping_mul(31).wrapping_add((byte as i8).into());
    (word.iter().fold(1, step) & i32::MAX) as usize % reducers
}
