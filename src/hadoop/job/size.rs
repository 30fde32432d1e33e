//! How large a job is made: its splits, its reducers, and the memory of its application master.

use super::request::{Count, Request};
use super::site::{Chooser, LARGEST_CONTAINER, MASTER_MEMORY, REDUCERS, SORT_BUFFER, Site};
use super::splits::{Limits, Surveyed};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// Up to this much work, starting containers takes longer than counting in the one that is there.
pub const MOST_IN_ONE_CONTAINER: u64 = 512 * MIB;

/// Compressed text is at worst this much larger once it is decompressed, made-up input aside.
const WORST_EXPANSION: u64 = 1000;

/// Opening a file on HDFS takes about as long as counting this much text.
const WORK_PER_FILE: u64 = 256 << 10;

/// A task counts this much in a few seconds, which is what it takes to start one.
pub const SMALLEST_SPLIT: u64 = 256 * MIB;

/// Larger splits shuffle less, and smaller ones use more nodes. They grow from the smallest to the
/// usual size once there are this many.
const ENOUGH_MAPS: u64 = 64;
const USUAL_SPLIT: u64 = GIB;

/// Every reducer fetches from every map, so past this many maps the splits grow again, up to a size
/// that takes minutes to count again after a failure.
const MANY_MAPS: u64 = 10_000;
const LARGEST_SPLIT: u64 = 16 * GIB;

/// A reducer merges this much in about a minute, and its node needs twice that of disk.
const SHUFFLE_PER_REDUCER: u64 = GIB;
const MOST_REDUCERS: u64 = 2000;

/// The application master's default heap of 1 GiB holds this many tasks, and a further one takes
/// this much for its attempts, counters and events.
const TASKS_IN_DEFAULT_HEAP: u64 = 2000;
const DEFAULT_HEAP: u64 = GIB;
const HEAP_PER_TASK: u64 = 128 << 10;

pub const LARGEST_SPLIT_SETTING: &str = "mapreduce.input.fileinputformat.split.maxsize";
pub const ONE_CONTAINER: &str = "mapreduce.job.ubertask.enable";

/// How much input there is.
#[derive(Clone, Copy, Default)]
pub struct Workload {
    pub files: u64,
    /// The files that are not compressed, and those that are, have so many bytes on disk.
    pub plain: u64,
    pub compressed: u64,
    /// All of them are likely to hold so many bytes of text.
    pub text: u64,
}

impl Workload {
    pub fn of(files: &[Surveyed]) -> Self {
        let mut workload = Self {
            files: files.len() as u64,
            ..Self::default()
        };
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

#[derive(Clone, Copy)]
pub struct Size {
    pub limits: Limits,
    pub reducers: u64,
    /// Whether the plan, and not the user, has put the job into one container.
    pub is_in_one_container: bool,
    /// All maps together are likely to write so many bytes.
    pub shuffle: u64,
}

impl Size {
    pub fn choose(
        request: &Request,
        site: &Site,
        workload: Workload,
        may_share_container: bool,
    ) -> Self {
        let shuffle = workload.text / 100 * shuffle_percent(request.count);
        let reducers = match (site.chooser(REDUCERS), request.reducers) {
            (Chooser::User, _) | (Chooser::Site, None) => site.number(REDUCERS).unwrap_or(1),
            (_, Some(reducers)) => reducers as u64,
            // The local runner would run them one after another.
            _ if site.is_local() => 1,
            _ => shuffle
                .div_ceil(SHUFFLE_PER_REDUCER)
                .clamp(1, MOST_REDUCERS),
        };
        let opening = workload.files * WORK_PER_FILE;
        let is_in_one_container = may_share_container
            && !site.is_local()
            && reducers <= 1
            && request.setting(ONE_CONTAINER).is_none()
            && workload.plain + workload.compressed.saturating_mul(WORST_EXPANSION) + opening
                <= MOST_IN_ONE_CONTAINER;
        let own = request
            .setting(LARGEST_SPLIT_SETTING)
            .or(request.setting("mapred.max.split.size"));
        let limits = match own.and_then(|size| size.trim().parse().ok()) {
            Some(on_disk @ 1..) => Limits {
                work: u64::MAX,
                on_disk,
                per_file: 0,
            },
            _ if site.is_local() || is_in_one_container => Limits {
                work: USUAL_SPLIT,
                on_disk: u64::MAX,
                per_file: 0,
            },
            _ => Limits {
                work: split_size(workload.text + opening),
                on_disk: u64::MAX,
                per_file: WORK_PER_FILE,
            },
        };
        Self {
            limits,
            reducers,
            is_in_one_container,
            shuffle,
        }
    }

    /// Output that overflows this buffer is written twice, but the JVM clears all of it for each task.
    pub fn sort_buffer_mib(self, site: &Site, workload: Workload) -> u64 {
        let wanted = self.shuffle.max(workload.text / 3) / MIB + 8;
        let most = if site.is_local() {
            (site.heap / 4 / MIB).min(200)
        } else {
            site.number(SORT_BUFFER).unwrap_or(100).min(100)
        };
        wanted.min(most).max(1)
    }

    /// Returns the MiB of the application master's container and of its heap, if the site's are too
    /// few.
    pub fn master_mib(self, site: &Site, maps: u64) -> Option<(u64, u64)> {
        let further_tasks = (maps + self.reducers).checked_sub(TASKS_IN_DEFAULT_HEAP)?;
        // The JVM needs a quarter on top of its heap, and YARN hands out whole GiB.
        let container =
            ((DEFAULT_HEAP + further_tasks * HEAP_PER_TASK) / 4 * 5).next_multiple_of(GIB) / MIB;
        let container = container.min(site.number(LARGEST_CONTAINER).unwrap_or(u64::MAX));
        let is_needed = site.chooser(MASTER_MEMORY) != Chooser::User
            && Some(container) > site.number(MASTER_MEMORY);
        is_needed.then_some((container, container / 5 * 4))
    }
}

fn split_size(work: u64) -> u64 {
    (work / ENOUGH_MAPS)
        .clamp(SMALLEST_SPLIT, USUAL_SPLIT)
        .max(work / MANY_MAPS)
        .min(LARGEST_SPLIT)
}

/// Returns what a map writes for 100 bytes of natural text. Words repeat, so it is little. Most bigrams
/// do too, and longer n-grams hardly ever.
fn shuffle_percent(count: Count) -> u64 {
    let ungrouped = match count.ngram {
        _ if count.is_listed => 1,
        0 | 1 => 5,
        2 => 50,
        n => 55 * n,
    };
    ungrouped + if count.has_groups { 25 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hadoop::job::site::{Setting, tests::yarn};

    const TB: u64 = 1_000_000_000_000;

    fn plain(bytes: u64) -> Workload {
        Workload {
            files: 1,
            plain: bytes,
            compressed: 0,
            text: bytes,
        }
    }

    fn size(site: &Site, ngram: u64, workload: Workload) -> Size {
        let request = Request {
            count: Count {
                ngram,
                ..Count::default()
            },
            ..Request::default()
        };
        Size::choose(&request, site, workload, true)
    }

    #[test]
    fn only_a_small_job_shares_a_container() {
        let shares = |workload| size(&yarn(), 1, workload).is_in_one_container;
        assert!(shares(plain(400 * MIB)));
        assert!(!shares(plain(600 * MIB)));
        assert!(!shares(Workload {
            compressed: MIB,
            ..plain(0)
        }));
        assert!(!shares(Workload {
            files: 50_000,
            ..plain(MIB)
        }));
        for request in [
            Request {
                reducers: Some(2),
                ..Request::default()
            },
            Request {
                settings: vec![(ONE_CONTAINER.into(), "true".into())],
                ..Request::default()
            },
        ] {
            assert!(!Size::choose(&request, &yarn(), plain(0), true).is_in_one_container);
        }
    }

    /// These are the rows of the table in docs/hadoop.md.
    #[test]
    fn a_job_grows_with_its_input_and_its_kind() {
        let row = |bytes: u64| {
            let (words, trigrams) = (
                size(&yarn(), 1, plain(bytes)),
                size(&yarn(), 3, plain(bytes)),
            );
            let maps = bytes.div_ceil(words.limits.work);
            (
                maps,
                words.reducers,
                trigrams.reducers,
                words.master_mib(&yarn(), maps),
            )
        };
        assert_eq!(row(TB / 1000), (4, 1, 2, None));
        assert_eq!(row(TB / 10), (94, 5, 154, None));
        assert_eq!(row(10 * TB), (9314, 466, 2000, Some((3072, 2456))));
    }

    #[test]
    fn the_reducers_of_the_user_win_over_the_sites_and_those_over_ours() {
        let reducers = |chooser, asked| {
            let mut site = yarn();
            site.settings.insert(
                REDUCERS,
                Setting {
                    value: "1".into(),
                    chooser,
                },
            );
            Size::choose(
                &Request {
                    reducers: asked,
                    ..Request::default()
                },
                &site,
                plain(TB),
                true,
            )
            .reducers
        };
        assert_eq!(
            [
                reducers(Chooser::Hadoop, None),
                reducers(Chooser::Site, None)
            ],
            [47, 1]
        );
        assert_eq!(
            [
                reducers(Chooser::Site, Some(3)),
                reducers(Chooser::User, Some(3))
            ],
            [3, 1]
        );
        assert_eq!(size(&Site::default(), 9, plain(TB)).reducers, 1);
    }

    #[test]
    fn the_sort_buffer_fits_the_heap_whatever_the_site_says() {
        let mib =
            |site: &Site, bytes| size(site, 1, plain(bytes)).sort_buffer_mib(site, plain(bytes));
        let mut generous = yarn();
        generous.settings.insert(
            SORT_BUFFER,
            Setting {
                value: "1024".into(),
                chooser: Chooser::Site,
            },
        );
        assert_eq!([mib(&generous, 400 * MIB), mib(&generous, 6)], [100, 8]);
        assert_eq!(
            mib(
                &Site {
                    heap: 256 * MIB,
                    ..Site::default()
                },
                400 * MIB
            ),
            64
        );
    }
}
