//! The options that say how to sum.

use std::num::NonZeroUsize;

use clap::Args;

use crate::hadoop::Task;

const DEFAULT_MEMORY: usize = 1 << 30;

/// A default container leaves about 200 MB beside the JVM. The process stays under 160 MiB.
pub const TASK_MEMORY: usize = 136 << 20;

#[derive(Args)]
#[command(next_help_heading = "Summing")]
pub struct MemoryArgs {
    /// Hold at most SIZE of totals in memory [default: 1G; in a Hadoop task, 136M]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    pub memory: Option<usize>,

    /// Sum with N threads, which share --memory [default: all cores; in a Hadoop task, its vcores]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Args)]
#[command(next_help_heading = "Summing")]
pub struct CombineArgs {
    /// Have the mapper sum, and write word TAB count [wc-map's default only in a job where it is safe]
    #[arg(long, overrides_with = "no_combine")]
    pub combine: bool,

    /// Have the mapper write word TAB 1
    #[arg(long)]
    pub no_combine: bool,
}

fn parse_memory(text: &str) -> Result<usize, &'static str> {
    match parse_size::Config::new().with_binary().parse_size(text) {
        // Whoever writes `512` means MiB, and a count in 512 bytes would crawl.
        Ok(bytes) if bytes < 1 << 20 && text.trim().ends_with(|c: char| c.is_ascii_digit()) => {
            Err("a size below 1 MiB needs a unit, as in 512M")
        }
        Ok(bytes @ 1..) => Ok(bytes.try_into().unwrap_or(usize::MAX)),
        _ => Err("expected a size such as 512M or 2G"),
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[derive(Clone, Copy)]
pub struct Resources {
    pub memory: usize,
    pub threads: usize,
}

impl Default for Resources {
    fn default() -> Self {
        Self {
            memory: DEFAULT_MEMORY,
            threads: cores(),
        }
    }
}

impl MemoryArgs {
    /// The defaults apply where the user has said nothing.
    fn or(&self, memory: usize, threads: usize) -> Resources {
        Resources {
            memory: self.memory.unwrap_or(memory),
            threads: self.threads.map_or(threads.min(cores()), usize::from),
        }
    }

    /// A task in a container has its vcores, and `in_container` bytes.
    pub fn in_task(&self, task: Option<Task>, in_container: usize) -> Resources {
        match task.filter(|task| !task.is_alone()) {
            Some(task) => self.or(in_container, task.vcores()),
            None => self.on_whole_machine(),
        }
    }

    pub fn on_whole_machine(&self) -> Resources {
        self.or(DEFAULT_MEMORY, usize::MAX)
    }
}
