//! What a plan has to know of the Hadoop that runs the job.

use anyhow::{Context, Result};

use super::client::Client;

#[derive(Clone, Copy, Default)]
pub struct Site {
    /// Whether the job runs inside the client's JVM, which has `heap` bytes.
    pub is_local: bool,
    pub heap: u64,
    pub reducers: usize,
    pub sort_mib: u64,
}

impl Site {
    pub fn ask(client: &Client, heap: u64) -> Result<Self> {
        let get = |key| anyhow::Ok(client.ask(&["get", key])?.concat().trim().to_owned());
        let number = |key| get(key)?.parse::<u32>().context(key);
        Ok(Self {
            is_local: matches!(&*get("mapreduce.framework.name")?, "" | "local"),
            heap,
            reducers: number("mapreduce.job.reduces")? as usize,
            sort_mib: number("mapreduce.task.io.sort.mb")?.into(),
        })
    }
}
