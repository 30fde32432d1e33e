//! What a plan has to know of the Hadoop that runs the job. The user's settings are part of it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::client::Client;

pub const REDUCERS: &str = "mapreduce.job.reduces";
pub const SORT_BUFFER: &str = "mapreduce.task.io.sort.mb";
pub const MASTER_MEMORY: &str = "yarn.app.mapreduce.am.resource.mb";
pub const MASTER_FLAGS: &str = "yarn.app.mapreduce.am.command-opts";
pub const LARGEST_CONTAINER: &str = "yarn.scheduler.maximum-allocation-mb";
pub const SLOW_START: &str = "mapreduce.job.reduce.slowstart.completedmaps";
pub const TOKEN_SERVERS: &str = "mapreduce.job.hdfs-servers";
pub const PATH_FILTER: &str = "mapreduce.input.pathFilter.class";
const FRAMEWORK: &str = "mapreduce.framework.name";

/// Above 0, each of these lets a job succeed without some of its input.
pub const LOSSY: [&str; 4] = [
    "mapreduce.map.failures.maxpercent",
    "mapreduce.reduce.failures.maxpercent",
    "mapreduce.map.skip.maxrecords",
    "mapreduce.reduce.skip.maxgroups",
];

#[derive(Clone, Default)]
pub struct Site {
    /// This is the URI of Hadoop's working folder.
    pub default_folder: String,
    /// The client's JVM has so many bytes of heap. The local runner runs the tasks in it.
    pub heap: u64,
    pub settings: BTreeMap<&'static str, Setting>,
}

#[derive(Clone, Default)]
pub struct Setting {
    pub value: String,
    pub chooser: Chooser,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Chooser {
    #[default]
    Hadoop,
    Site,
    User,
}

impl Site {
    /// Hadoop is asked, because it also knows each setting's older names.
    pub fn ask(client: &Client) -> Result<Self> {
        let [default_folder, heap] = &client.ask(&["site"])?[..] else {
            bail!("the adaptor is of another version than this program");
        };
        let mut site = Self {
            default_folder: default_folder.clone(),
            heap: heap.parse()?,
            ..Self::default()
        };
        let keys = [
            REDUCERS,
            SORT_BUFFER,
            MASTER_MEMORY,
            MASTER_FLAGS,
            LARGEST_CONTAINER,
            SLOW_START,
            TOKEN_SERVERS,
            PATH_FILTER,
            FRAMEWORK,
        ];
        for key in keys.into_iter().chain(LOSSY) {
            if let [value, sources @ ..] = &client.ask(&["get", key])?[..] {
                let chooser = match sources.last() {
                    Some(file) if file.ends_with("-default.xml") => Chooser::Hadoop,
                    Some(file) if file.ends_with(".xml") => Chooser::Site,
                    _ => Chooser::User,
                };
                site.settings.insert(
                    key,
                    Setting {
                        value: value.trim().into(),
                        chooser,
                    },
                );
            }
        }
        for key in [REDUCERS, SORT_BUFFER] {
            site.number(key)
                .with_context(|| format!("{key} is not a whole number"))?;
        }
        Ok(site)
    }

    pub fn value(&self, key: &str) -> &str {
        self.settings.get(key).map_or("", |setting| &setting.value)
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.value(key).parse().ok()
    }

    pub fn chooser(&self, key: &str) -> Chooser {
        self.settings
            .get(key)
            .map_or(Chooser::Hadoop, |setting| setting.chooser)
    }

    /// Whether the job runs inside the client's JVM.
    pub fn is_local(&self) -> bool {
        matches!(self.value(FRAMEWORK), "" | "local")
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Returns a cluster with Hadoop's defaults.
    pub fn yarn() -> Site {
        let defaults = [
            (FRAMEWORK, "yarn"),
            (REDUCERS, "1"),
            (MASTER_MEMORY, "1536"),
            (MASTER_FLAGS, "-Xmx1024m"),
            (LARGEST_CONTAINER, "8192"),
        ];
        let setting = |(key, value): (_, &str)| {
            (
                key,
                Setting {
                    value: value.into(),
                    chooser: Chooser::Hadoop,
                },
            )
        };
        Site {
            settings: defaults.map(setting).into(),
            ..Site::default()
        }
    }
}
