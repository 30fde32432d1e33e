//! From what the user wants, what the site is like and what the input holds, to the splits and the
//! arguments of the streaming jar. Planning is a pure function.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use anyhow::{Result, ensure};
use indicatif::DecimalBytes;

use super::paths::encode_argument;
use super::request::Request;
use super::site::{
    Chooser, LOSSY, MASTER_FLAGS, MASTER_MEMORY, PATH_FILTER, REDUCERS, SLOW_START, SORT_BUFFER,
    Site, TOKEN_SERVERS,
};
use super::size::{
    LARGEST_SPLIT_SETTING, MOST_IN_ONE_CONTAINER, ONE_CONTAINER, SMALLEST_SPLIT, Size, Workload,
};
use super::splits::{self, Split, Surveyed};

/// For a JVM that only moves bytes, the optimising compiler takes more time than it saves.
pub const QUICK_START: &str = "-XX:TieredStopAtLevel=1";

/// A file system keeps the settings that it is first opened with, so the client needs these too.
pub const STORAGE_SETTINGS: [(&str, &str); 3] = [
    // Closing a file on HDFS nearly always takes a second try, by default 400 ms later, and a job
    // closes about ten. The pause doubles with each try, so more tries keep the patience.
    (
        "dfs.client.block.write.locateFollowingBlock.initial.delay.ms",
        "10",
    ),
    ("dfs.client.block.write.locateFollowingBlock.retries", "16"),
    // Our streams only move forwards, whatever policy the site has chosen for other programs.
    ("fs.s3a.experimental.input.fadvise", "sequential"),
];

/// With more maps than this, they are likely to run in several waves.
const MAPS_IN_ONE_WAVE: u64 = 200;

pub struct Plan<'a> {
    request: &'a Request,
    site: &'a Site,
    files: &'a [Surveyed],
    workload: Workload,
    pub size: Size,
    /// The splits are unused if an input format of the user's makes its own.
    pub splits: Vec<Split>,
}

/// Refuses the settings that would be ignored, and returns a warning for those that can lose input.
pub fn check_settings(request: &Request, site: &Site) -> Result<Vec<String>> {
    ensure!(
        site.value(PATH_FILTER).is_empty() || request.input_format().is_some(),
        "{PATH_FILTER} would be ignored, since the files are listed here; pick them with --include, \
         and leave the setting out, or empty it with -D {PATH_FILTER}="
    );
    let lossy = LOSSY
        .iter()
        .filter(|key| site.chooser(key) == Chooser::User && site.number(key) != Some(0));
    Ok(lossy
        .map(|key| {
            format!("warning: with {key} above 0, the job can succeed although counts are missing")
        })
        .collect())
}

impl<'a> Plan<'a> {
    pub fn new(
        request: &'a Request,
        site: &'a Site,
        files: &'a [Surveyed],
        may_share_container: bool,
    ) -> Self {
        let workload = Workload::of(files);
        let size = Size::choose(request, site, workload, may_share_container);
        Self {
            request,
            site,
            files,
            workload,
            size,
            splits: splits::divide(files, size.limits),
        }
    }

    /// Says the plan in one line.
    pub fn description(&self) -> String {
        let Workload {
            files,
            plain,
            compressed,
            ..
        } = self.workload;
        let maps = match self.request.input_format() {
            Some(_) => String::new(),
            None => format!("{} map(s) and ", self.splits.len()),
        };
        let place = if self.size.is_in_one_container {
            ", in one container"
        } else {
            ""
        };
        format!(
            "plan: {} in {files} file(s); {maps}{} reducer(s){place}",
            DecimalBytes(plain + compressed),
            self.size.reducers
        )
    }

    /// Returns the arguments of the streaming jar, with these `inputs`.
    pub fn arguments(&self, inputs: &[String]) -> Vec<String> {
        let (request, is_local) = (self.request, self.site.is_local());
        let mut arguments = Vec::new();
        let mut add = |flag: &str, value: String| arguments.extend([flag.to_owned(), value]);
        for (key, value) in self.settings() {
            if request.setting(key).is_none() && self.site.chooser(key) != Chooser::User {
                add("-D", format!("{key}={value}"));
            }
        }
        request
            .settings
            .iter()
            .for_each(|(key, value)| add("-D", format!("{key}={value}")));
        // A folder of parts without the marker is taken for that of a job that failed.
        add(
            "-D",
            "mapreduce.fileoutputcommitter.marksuccessfuljobs=true".into(),
        );

        // The local runner would link shipped files into the user's folder.
        if !is_local {
            let lists = request.lists.iter().map(|(_, path)| path);
            let files = [&request.mapper, &request.reducer].into_iter().chain(lists);
            add(
                "-files",
                files
                    .map(|path| format!("file://{path}"))
                    .collect::<Vec<_>>()
                    .join(","),
            );
            add("-libjars", format!("file://{}", request.adaptor));
        }
        let in_task = |path: &str| match path.rsplit_once('/') {
            Some((_, name)) if !is_local => name.to_owned(),
            _ => path.to_owned(),
        };
        let list = |(option, path): &(String, String)| {
            encode_argument(OsStr::new(&format!("{option}={}", in_task(path))))
        };
        // With no task beside it, one thread can count while another waits for the JVM's bytes.
        let threads = self.size.is_in_one_container.then(|| "--threads=2".into());
        let mapper = [in_task(&request.mapper)]
            .into_iter()
            .chain(threads)
            .chain(request.options.clone());
        add(
            "-mapper",
            mapper
                .chain(request.lists.iter().map(list))
                .collect::<Vec<_>>()
                .join(" "),
        );
        add("-reducer", in_task(&request.reducer));
        add(
            "-inputformat",
            request.input_format().unwrap_or("wordcount.Splits").into(),
        );
        add("-partitioner", "wordcount.Pipes$ByKey".into());
        inputs.iter().for_each(|input| add("-input", input.clone()));
        add("-output", request.output.clone());
        arguments
    }

    /// Returns our settings, over each of which the user's own wins.
    fn settings(&self) -> Vec<(&'static str, String)> {
        let mut settings = Vec::new();
        let mut set = |key, value: &dyn ToString| settings.push((key, value.to_string()));
        set("mapreduce.job.name", &"wc-hadoop");
        set(REDUCERS, &self.size.reducers);
        set("stream.io.identifier.resolver.class", &"wordcount.Pipes");
        if self.request.input_format().is_none() {
            set("stream.map.input", &"wc.blocks");
        } else {
            set("mapreduce.input.fileinputformat.input.dir.recursive", &true);
            if self.request.setting("mapred.max.split.size").is_none() {
                set(LARGEST_SPLIT_SETTING, &SMALLEST_SPLIT);
            }
        }
        set(
            "stream.map.output",
            &if self.size.reducers == 0 {
                "wc.lines"
            } else {
                "wc.blocks"
            },
        );
        set("stream.reduce.input", &"wc.blocks");
        set("stream.reduce.output", &"wc.lines");
        LOSSY.into_iter().for_each(|key| set(key, &0));
        set(
            SORT_BUFFER,
            &self.size.sort_buffer_mib(self.site, self.workload),
        );
        set("mapreduce.output.fileoutputformat.compress", &false);
        // A long setting would not fit in a task's environment.
        set("stream.jobconf.truncate.limit", &20000);
        set("io.file.buffer.size", &262144);
        STORAGE_SETTINGS
            .iter()
            .for_each(|(key, value)| set(key, value));
        if self.site.is_local() {
            // Each task uses all cores, and one at a time fits any heap.
            set("mapreduce.local.map.tasks.maximum", &1);
            set("mapreduce.local.reduce.tasks.maximum", &1);
            // By default, map outputs that were fetched into the heap go to disk before they are reduced.
            set("mapreduce.reduce.input.buffer.percent", &0.7);
        } else {
            self.add_cluster_settings(&mut set);
        }
        settings
    }

    fn add_cluster_settings(&self, set: &mut dyn FnMut(&'static str, &dyn ToString)) {
        let (site, maps) = (self.site, self.splits.len() as u64);
        // By default the JVM fills 70% of its heap with map outputs, and wc-reduce sums beside it.
        set("mapreduce.reduce.shuffle.input.buffer.percent", &0.15);
        // Stock input formats fetch the delegation tokens for the files that they list.
        let remote = self
            .files
            .iter()
            .filter_map(|file| file_system_of(&file.file.whole.uri));
        let servers: BTreeSet<_> = remote
            .chain(
                site.value(TOKEN_SERVERS)
                    .split(',')
                    .filter(|server| !server.is_empty()),
            )
            .collect();
        set(TOKEN_SERVERS, &Vec::from_iter(servers).join(","));
        if let Some((container, heap)) = self.size.master_mib(site, maps) {
            set(MASTER_MEMORY, &container);
            set(
                MASTER_FLAGS,
                &format!(
                    "{} -Xmx{heap}m",
                    without_heap_size(site.value(MASTER_FLAGS))
                )
                .trim_start(),
            );
        }
        if maps > MAPS_IN_ONE_WAVE && site.chooser(SLOW_START) == Chooser::Hadoop {
            // By default the reducers start after 5% of the maps, and then hold containers idle.
            set(SLOW_START, &0.8);
        }
        set(ONE_CONTAINER, &self.size.is_in_one_container);
        if self.size.is_in_one_container {
            set("mapreduce.job.ubertask.maxbytes", &MOST_IN_ONE_CONTAINER);
            // The application master waits one such interval before it tells the job's end.
            set(
                "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms",
                &200,
            );
            // There, a restarted application master cannot take up the work of finished maps.
            set("yarn.app.mapreduce.am.job.recovery.enable", &false);
            if self.request.input_format().is_none() {
                set("yarn.app.mapreduce.am.env.JAVA_TOOL_OPTIONS", &QUICK_START);
            }
        }
    }
}

/// Returns the URI's scheme and host, with the root's `/`. A local file has none.
fn file_system_of(uri: &str) -> Option<&str> {
    let (_, rest) = uri
        .split_once(":/")
        .filter(|(scheme, _)| *scheme != "file")?;
    let host = rest
        .strip_prefix('/')
        .map_or(0, |host| 2 + host.find('/').unwrap_or(0));
    uri.get(..uri.len() - rest.len() + host)
}

fn without_heap_size(flags: &str) -> String {
    Vec::from_iter(flags.split(' ').filter(|flag| !flag.starts_with("-Xmx"))).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hadoop::job::site::Setting;
    use crate::hadoop::job::site::tests::yarn;

    fn request(settings: &[(&str, &str)]) -> Request {
        Request {
            mapper: "/bin/wc-map".into(),
            options: vec!["--lowercase".into()],
            lists: vec![("--skip".into(), "/my/patterns".into())],
            settings: settings
                .iter()
                .map(|&(key, value)| (key.into(), value.into()))
                .collect(),
            ..Request::default()
        }
    }

    /// Returns what follows `start` in the one argument that has it, or the argument after it.
    fn value(request: &Request, site: &Site, start: &str) -> Option<String> {
        let arguments = Plan::new(request, site, &[], true).arguments(&[]);
        let mut values = arguments.chunks(2).filter_map(|pair| {
            if pair[0] == start {
                Some(&*pair[1])
            } else {
                pair[1].strip_prefix(start)
            }
        });
        let first = values.next().map(String::from);
        assert_eq!(values.next(), None);
        first
    }

    #[test]
    fn files_are_shipped_only_to_a_cluster() {
        let (request, local) = (request(&[]), Site::default());
        assert_eq!(
            value(&request, &local, "-mapper").unwrap(),
            "/bin/wc-map --lowercase --skip=/my/patterns"
        );
        assert_eq!(value(&request, &local, "-files"), None);
        assert_eq!(
            value(&request, &yarn(), "-mapper").unwrap(),
            "wc-map --threads=2 --lowercase --skip=patterns"
        );
        assert!(
            value(&request, &yarn(), "-files")
                .unwrap()
                .ends_with(",file:///my/patterns")
        );
    }

    #[test]
    fn the_users_settings_win() {
        let request = request(&[
            ("io.file.buffer.size", "1"),
            ("mapred.input.format.class", "Own"),
        ]);
        assert_eq!(
            value(&request, &yarn(), "io.file.buffer.size=").unwrap(),
            "1"
        );
        assert_eq!(value(&request, &yarn(), "-inputformat").unwrap(), "Own");
        assert_eq!(value(&request, &yarn(), "stream.map.input="), None);
    }

    #[test]
    fn only_the_user_can_let_a_job_lose_tasks() {
        let (key, mut site) = (LOSSY[0], yarn());
        site.settings.insert(
            key,
            Setting {
                value: "5".into(),
                chooser: Chooser::Site,
            },
        );
        assert_eq!(value(&request(&[]), &site, key).unwrap(), "=0");
        assert!(check_settings(&request(&[]), &site).unwrap().is_empty());
        site.settings.insert(
            key,
            Setting {
                value: "5".into(),
                chooser: Chooser::User,
            },
        );
        assert_eq!(value(&request(&[(key, "5")]), &site, key).unwrap(), "=5");
        assert_eq!(
            check_settings(&request(&[(key, "5")]), &site)
                .unwrap()
                .len(),
            1
        );
    }

    #[test]
    fn a_file_system_is_a_scheme_and_a_host() {
        let uris = [
            "hdfs://nn:8020/a/b",
            "viewfs:/a/b",
            "s3a://bucket/a",
            "file:///a",
        ];
        assert_eq!(
            uris.map(file_system_of),
            [
                Some("hdfs://nn:8020/"),
                Some("viewfs:/"),
                Some("s3a://bucket/"),
                None
            ]
        );
    }
}
