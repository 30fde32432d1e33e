//! From what the user wants and what the site is like to the arguments of the streaming jar.

use std::ffi::OsStr;

use super::paths::encode_argument;
use super::site::Site;
use super::splits::{Limits, Surveyed};

const MIB: u64 = 1 << 20;

/// Up to this much text, starting containers takes longer than counting in the one that is there.
const MOST_IN_ONE_CONTAINER: u64 = 512 * MIB;

/// Compressed text is at worst this much larger once it is decompressed, made-up input aside.
const WORST_EXPANSION: u64 = 1000;

/// A task counts this much in a few seconds, which is what it takes to start one.
const SMALLEST_SPLIT: u64 = 256 * MIB;
const LARGEST_SPLIT: u64 = 1024 * MIB;

/// For a JVM that only moves bytes, the optimising compiler takes more time than it saves.
pub const QUICK_START: &str = "-XX:TieredStopAtLevel=1";

/// Closing a file on HDFS nearly always takes a second try, by default 400 ms later, and a job closes
/// about ten. The pause doubles with each try, so more tries keep the patience.
pub const QUICK_CLOSE: [(&str, &str); 2] = [
    (
        "dfs.client.block.write.locateFollowingBlock.initial.delay.ms",
        "10",
    ),
    ("dfs.client.block.write.locateFollowingBlock.retries", "16"),
];

const MOST_STORED: &str = "mapreduce.input.fileinputformat.split.maxsize";
const ONE_CONTAINER: &str = "mapreduce.job.ubertask.enable";

#[derive(Clone, Default)]
pub struct Request {
    /// As `-input` takes them.
    pub inputs: Vec<String>,
    pub output: String,
    pub reducers: Option<usize>,
    /// The user's own, which win.
    pub settings: Vec<(String, String)>,
    /// Absolute paths that Hadoop can take.
    pub mapper: String,
    pub reducer: String,
    pub adaptor: String,
    /// For the mapper: options as they are, and options that name a file to ship.
    pub options: Vec<String>,
    pub lists: Vec<(String, String)>,
}

/// How much input there is.
#[derive(Clone, Copy, Default)]
pub struct Workload {
    /// The stored bytes of the files that are not compressed, and of those that are.
    pub plain: u64,
    pub compressed: u64,
    /// The likely bytes of text in all of them.
    pub text: u64,
}

impl Workload {
    pub fn of(files: &[Surveyed]) -> Self {
        let mut workload = Self::default();
        for Surveyed {
            file, expansion, ..
        } in files
        {
            workload.text += file.whole.size * expansion;
            match expansion {
                0 => {}
                1 => workload.plain += file.whole.size,
                _ => workload.compressed += file.whole.size,
            }
        }
        workload
    }
}

pub struct Plan {
    /// The arguments of the streaming jar, but for the input.
    pub arguments: Vec<String>,
    pub limits: Limits,
    pub reducers: usize,
    /// Whether the plan, and not the user, has put the job into one container.
    pub is_in_one_container: bool,
}

impl Request {
    pub fn setting(&self, key: &str) -> Option<&str> {
        let found = self.settings.iter().rfind(|(its_key, _)| its_key == key);
        found.map(|(_, value)| &**value)
    }

    /// With one, Hadoop reads the files and makes lines of them.
    pub fn input_format(&self) -> Option<&str> {
        self.setting("mapred.input.format.class")
    }
}

pub fn plan(request: &Request, site: Site, workload: Workload, may_share_container: bool) -> Plan {
    let reducers = request
        .reducers
        .filter(|_| request.setting("mapreduce.job.reduces").is_none());
    let site = Site {
        reducers: reducers.unwrap_or(site.reducers),
        ..site
    };
    let is_in_one_container = may_share_container
        && !site.is_local
        && site.reducers <= 1
        && request.setting(ONE_CONTAINER).is_none()
        && workload.plain + workload.compressed.saturating_mul(WORST_EXPANSION)
            <= MOST_IN_ONE_CONTAINER;

    let mut arguments = Vec::new();
    let mut add = |flag: &str, value: String| arguments.extend([flag.to_owned(), value]);
    for (key, value) in defaults(request, site, workload, is_in_one_container) {
        if request.setting(key).is_none() {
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
    if !site.is_local {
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
        Some((_, name)) if !site.is_local => name.to_owned(),
        _ => path.to_owned(),
    };
    let list = |(option, path): &(String, String)| {
        encode_argument(OsStr::new(&format!("{option}={}", in_task(path))))
    };
    // With no task beside it, one thread can count while another waits for the JVM's bytes.
    let threads = is_in_one_container.then(|| "--threads=2".into());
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
    add("-output", request.output.clone());
    Plan {
        arguments,
        reducers: site.reducers,
        limits: split_limits(request, site, workload, is_in_one_container),
        is_in_one_container,
    }
}

fn defaults(
    request: &Request,
    site: Site,
    workload: Workload,
    is_in_one_container: bool,
) -> Vec<(&'static str, String)> {
    let mut defaults = Vec::new();
    let mut set = |key, value: &dyn ToString| defaults.push((key, value.to_string()));
    set("mapreduce.job.name", &"wc-hadoop");
    set("mapreduce.job.reduces", &site.reducers);
    set("stream.io.identifier.resolver.class", &"wordcount.Pipes");
    match request.input_format() {
        Some(_) => {
            set("mapreduce.input.fileinputformat.input.dir.recursive", &true);
            if request.setting("mapred.max.split.size").is_none() {
                set(MOST_STORED, &SMALLEST_SPLIT);
            }
        }
        None => {
            set("stream.map.input", &"wc.blocks");
        }
    }
    set(
        "stream.map.output",
        &if site.reducers == 0 {
            "wc.lines"
        } else {
            "wc.blocks"
        },
    );
    set("stream.reduce.input", &"wc.blocks");
    set("stream.reduce.output", &"wc.lines");
    set("mapreduce.task.io.sort.mb", &sort_mib(site, workload));
    set("mapreduce.output.fileoutputformat.compress", &false);
    // A long list of inputs would not fit in a task's environment.
    set("stream.jobconf.truncate.limit", &20000);
    set("io.file.buffer.size", &262144);
    if site.is_local {
        // Each task uses all cores, and one at a time fits any heap.
        set("mapreduce.local.map.tasks.maximum", &1);
        set("mapreduce.local.reduce.tasks.maximum", &1);
    } else {
        set(ONE_CONTAINER, &is_in_one_container);
        QUICK_CLOSE.iter().for_each(|(key, value)| set(key, value));
    }
    if is_in_one_container {
        set("mapreduce.job.ubertask.maxbytes", &MOST_IN_ONE_CONTAINER);
        // The application master waits one such interval before it tells the job's end.
        set(
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms",
            &200,
        );
        // There, a restarted application master cannot take up the work of finished maps.
        set("yarn.app.mapreduce.am.job.recovery.enable", &false);
        if request.input_format().is_none() {
            set("yarn.app.mapreduce.am.env.JAVA_TOOL_OPTIONS", &QUICK_START);
        }
    }
    defaults
}

/// Larger splits shuffle less, and smaller ones use more nodes.
fn split_limits(
    request: &Request,
    site: Site,
    workload: Workload,
    is_in_one_container: bool,
) -> Limits {
    let own = request
        .setting(MOST_STORED)
        .or(request.setting("mapred.max.split.size"));
    if let Some(stored @ 1..) = own.and_then(|size| size.trim().parse().ok()) {
        return Limits {
            work: u64::MAX,
            stored,
            per_file: 0,
        };
    }
    let work = if site.is_local || is_in_one_container {
        LARGEST_SPLIT
    } else {
        (workload.text / 64).clamp(SMALLEST_SPLIT, LARGEST_SPLIT)
    };
    Limits {
        work,
        stored: u64::MAX,
        per_file: 0,
    }
}

/// Blocks need no large buffer to be sorted in, and the JVM clears all of it for each task.
fn sort_mib(site: Site, workload: Workload) -> u64 {
    let wanted = (workload.plain / 3 + workload.compressed) / MIB + 8;
    let most = if site.is_local {
        (site.heap / 4 / MIB).min(200)
    } else {
        site.sort_mib.min(100)
    };
    wanted.min(most).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const YARN: Site = Site {
        is_local: false,
        heap: 0,
        reducers: 1,
        sort_mib: 100,
    };

    fn input(plain: u64, compressed: u64) -> Workload {
        Workload {
            plain,
            compressed,
            text: plain + 5 * compressed,
        }
    }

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

    /// What follows `start` in the one argument that has it, or the argument after it.
    fn value(plan: &Plan, start: &str) -> Option<String> {
        let pairs = plan.arguments.chunks(2);
        let mut values = pairs.filter_map(|pair| {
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
    fn only_a_small_job_shares_a_container() {
        let shares =
            |site, input, settings| plan(&request(settings), site, input, true).is_in_one_container;
        let small = input(400 * MIB, 0);
        assert!(shares(YARN, small, &[]));
        assert!(!shares(YARN, input(600 * MIB, 0), &[]));
        assert!(!shares(YARN, input(0, MIB), &[]));
        assert!(!shares(
            Site {
                reducers: 2,
                ..YARN
            },
            small,
            &[]
        ));
        assert!(!shares(YARN, small, &[(ONE_CONTAINER, "true")]));
        let again = plan(&request(&[]), YARN, small, false);
        assert_eq!(
            value(&again, "mapreduce.job.ubertask.enable=").unwrap(),
            "false"
        );
    }

    #[test]
    fn splits_grow_with_the_text() {
        let mib = |plain, compressed| {
            split_limits(&request(&[]), YARN, input(plain, compressed), false).work / MIB
        };
        assert_eq!(
            [mib(0, 0), mib(1 << 30, 0), mib(0, 8 << 30), mib(1 << 40, 0)],
            [256, 256, 640, 1024]
        );
    }

    #[test]
    fn the_sort_buffer_fits_the_heap_whatever_the_site_says() {
        let generous = Site {
            sort_mib: 1024,
            ..YARN
        };
        assert_eq!(sort_mib(generous, input(400 * MIB, 0)), 100);
        assert_eq!(sort_mib(generous, input(6, 0)), 8);
        assert_eq!(
            sort_mib(
                Site {
                    is_local: true,
                    heap: 256 * MIB,
                    ..YARN
                },
                input(400 * MIB, 0)
            ),
            64
        );
    }

    #[test]
    fn files_are_shipped_only_to_a_cluster() {
        let local = plan(
            &request(&[]),
            Site {
                is_local: true,
                ..YARN
            },
            input(0, 0),
            true,
        );
        assert_eq!(
            value(&local, "-mapper").unwrap(),
            "/bin/wc-map --lowercase --skip=/my/patterns"
        );
        assert_eq!(value(&local, "-files"), None);
        let remote = plan(&request(&[]), YARN, input(0, 0), true);
        assert_eq!(
            value(&remote, "-mapper").unwrap(),
            "wc-map --threads=2 --lowercase --skip=patterns"
        );
        assert!(
            value(&remote, "-files")
                .unwrap()
                .ends_with(",file:///my/patterns")
        );
    }

    #[test]
    fn the_users_settings_win() {
        let settings = [
            ("io.file.buffer.size", "1"),
            ("mapreduce.job.reduces", "1"),
            ("mapred.input.format.class", "Own"),
        ];
        let plan = plan(
            &Request {
                reducers: Some(3),
                ..request(&settings)
            },
            YARN,
            input(0, 0),
            true,
        );
        assert_eq!(value(&plan, "io.file.buffer.size=").unwrap(), "1");
        assert_eq!(value(&plan, "mapreduce.job.reduces=").unwrap(), "1");
        assert_eq!(value(&plan, "-inputformat").unwrap(), "Own");
        assert_eq!(value(&plan, "stream.map.input="), None);
    }
}
