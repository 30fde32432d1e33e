//! What the test programs share. Each uses only some of it.
#![allow(dead_code)]

pub mod transcript;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use bstr::{BString, ByteSlice};
use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub const SPACE_FLAGS: &str = "-D 'stream.map.output.field.separator= ' \
    -D 'stream.reduce.input.field.separator= ' -D 'stream.reduce.output.field.separator= '";

/// `scripts/test` names the release binaries; plain `cargo test` uses its own.
pub fn bin_dir() -> PathBuf {
    let own = Path::new(env!("CARGO_BIN_EXE_wc-map")).parent().unwrap();
    std::env::var_os("WC_BIN_DIR").map_or(own.into(), Into::into)
}

/// An empty folder to run shell commands in, with the binaries and scripts on PATH.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The sandbox of a test that needs `scripts/cluster` around it.
    pub fn on_cluster() -> Self {
        assert!(
            std::env::var_os("WC_CLUSTER_DIR").is_some(),
            "run this inside scripts/cluster"
        );
        Self::new()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn command(&self, script: &str) -> Command {
        let (bin, path) = (bin_dir(), std::env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command.args(["-o", "pipefail", "-c", script]);
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env("PATH", format!("{}:{ROOT}/scripts:{path}", bin.display()));
        command.env("WC_BIN_DIR", bin).env("ROOT", ROOT);
        // Not the user's cache, where the adaptor would otherwise go.
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        if std::env::var_os("WC_CLUSTER_DIR").is_none() {
            // Never the user's own cluster.
            command
                .env_remove("HADOOP_HOME")
                .env_remove("HADOOP_CONF_DIR");
        }
        command
    }

    pub fn run(&self, script: &str) -> Output {
        self.command(script).output().unwrap()
    }

    /// Returns stdout.
    #[track_caller]
    pub fn succeeds(&self, script: &str) -> BString {
        let output = self.run(&format!("set -e; {script}"));
        assert!(
            output.status.success(),
            "{script}\n{}",
            output.stderr.as_bstr()
        );
        output.stdout.into()
    }

    #[track_caller]
    pub fn fails(&self, script: &str, status: i32, message: &str) {
        let output = self.run(script);
        let stderr = output.stderr.as_bstr();
        assert_eq!(output.status.code(), Some(status), "{script}\n{stderr}");
        assert!(stderr.contains_str(message), "{script}\n{stderr}");
    }

    /// The part files of a job, in order, on any of Hadoop's file systems.
    #[track_caller]
    pub fn parts(&self, folder: &str) -> Vec<BString> {
        if !self.path(folder).exists() {
            self.succeeds(&format!("hadoop fs -get {folder} {folder}"));
        }
        let files = files_in(&self.path(folder)).into_iter();
        let parts = files.filter(|path| {
            path.file_name()
                .unwrap()
                .to_str()
                .unwrap()
                .starts_with("part-")
        });
        parts.map(|path| fs::read(path).unwrap().into()).collect()
    }
}

/// Like `assert_eq!`, but shows only the first line that differs.
#[track_caller]
pub fn assert_same(actual: &[u8], expected: &[u8], what: &str) {
    let differing = actual.lines().zip(expected.lines()).find(|(a, e)| a != e);
    let differing = differing.map(|(a, e)| (a.as_bstr(), e.as_bstr()));
    let lengths = (actual.len(), expected.len());
    assert!(
        actual == expected,
        "{what}: lengths {lengths:?}, first difference {differing:?}"
    );
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Folders with `input/`, and what the Java programs make of it: `whitespace.tsv` and `space.tsv`.
pub fn cases() -> Vec<PathBuf> {
    let cases = files_in(&Path::new(ROOT).join("tests/cases"));
    assert!(cases.len() >= 10);
    cases
}

/// The totals of `--split whitespace`, as `wc-reduce` should print them.
pub fn naive_totals(text: &[u8]) -> Vec<u8> {
    naive_ngrams(text, 1)
}

/// The same numbers on every run.
pub fn random_numbers() -> impl Iterator<Item = u64> {
    let step = |x: &u64| Some(x.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(1), step).map(|x| x >> 33)
}

/// Several MB of English, code and Chinese that every checkout has: the sources of dependencies.
pub fn real_text() -> Vec<u8> {
    let host = Command::new("rustc")
        .args(["--print", "host-tuple"])
        .output()
        .unwrap();
    let metadata = Command::new(env!("CARGO"))
        .args([
            "metadata",
            "--offline",
            "--format-version=1",
            "--filter-platform",
        ])
        .arg(host.stdout.trim_ascii().to_str().unwrap())
        .current_dir(ROOT)
        .output()
        .unwrap();
    let metadata: serde_json::Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let mut text = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        if ["regex-automata", "clap_builder", "bstr", "jieba-rs"].contains(&name) {
            let folder = Path::new(package["manifest_path"].as_str().unwrap()).parent();
            for entry in walkdir::WalkDir::new(folder.unwrap()).sort_by_file_name() {
                let path = entry.unwrap().into_path();
                if path
                    .extension()
                    .is_some_and(|end| end == "rs" || end == "md")
                {
                    text.extend(fs::read(path).unwrap());
                }
            }
        }
    }
    assert!(text.len() > 4 << 20, "only {} bytes", text.len());
    text
}

/// Ten lines to a record.
pub fn json_lines(text: &[u8]) -> String {
    let lines: Vec<_> = text.to_str().unwrap().lines().collect();
    let record = |lines: &[&str]| serde_json::json!({ "id": 7, "text": lines.join("\n") });
    lines
        .chunks(10)
        .map(|lines| record(lines).to_string() + "\n")
        .collect()
}

/// The totals of `--ngram n`.
pub fn naive_ngrams(text: &[u8], n: usize) -> Vec<u8> {
    let lines = text.split(|byte| b"\n\r".contains(byte));
    totals_of(lines.flat_map(|line| {
        let words = line
            .split(|byte| b" \t\x0c".contains(byte))
            .filter(|word| !word.is_empty());
        words
            .collect::<Vec<_>>()
            .windows(n)
            .map(|run| run.join(&b' '))
            .collect::<Vec<_>>()
    }))
}

fn totals_of(words: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut totals = BTreeMap::<_, u64>::new();
    words.for_each(|word| *totals.entry(word).or_default() += 1);
    let line = |(word, total)| [word, format!("\t{total}\n").into()].concat();
    totals.into_iter().flat_map(line).collect()
}

/// Runs the Java reference for `split` on `input`, and returns its part files.
pub fn java_parts(sandbox: &Sandbox, split: &str, reducers: usize, input: &str) -> Vec<BString> {
    static PROGRAMS: std::sync::OnceLock<BString> = std::sync::OnceLock::new();
    let jar = PROGRAMS.get_or_init(|| sandbox.succeeds("\"$ROOT/scripts/lib/java-programs\""));
    let program = match split {
        "space" => format!("jar '{}' SpaceWordCount", jar.trim_ascii().as_bstr()),
        _ => "org.apache.hadoop.examples.WordCount".into(),
    };
    let output = format!("java-{split}-{reducers}");
    sandbox.succeeds(&format!(
        "hadoop {program} -D mapreduce.job.reduces={reducers} {input} {output}"
    ));
    let parts = sandbox.parts(&output);
    assert_eq!(parts.len(), reducers);
    parts
}

/// The README's `hadoop jar` command, with room for generic `flags` and for the rest.
pub fn streaming(flags: &str, rest: &str) -> String {
    format!(
        "hadoop jar \"$(hadoop streaming-jar)\" {flags} \
         -files \"$WC_BIN_DIR/wc-map,$WC_BIN_DIR/wc-reduce\" {rest}"
    )
}

/// Presses Ctrl-C on `script` once it has a process called `busy`. No process or file may stay.
#[cfg(target_os = "linux")]
pub fn check_interruption(sandbox: &Sandbox, script: &str, busy: &str) {
    use std::os::unix::process::CommandExt;

    let temporary = sandbox.path("tmp");
    fs::create_dir(&temporary).unwrap();
    let before = files_in(&sandbox.path("."));
    // Every descendant inherits the variable, whatever becomes of its parent.
    let mark = format!("TMPDIR={}", temporary.display());
    let names = || -> Vec<String> {
        let processes = files_in(Path::new("/proc")).into_iter();
        let marked =
            processes.filter(|p| fs::read(p.join("environ")).is_ok_and(|e| e.contains_str(&mark)));
        marked
            .filter_map(|p| fs::read_to_string(p.join("comm")).ok())
            .collect()
    };
    let wait_until = |what: &str, is_done: &dyn Fn() -> bool| {
        let pause = || std::thread::sleep(std::time::Duration::from_millis(20));
        assert!(
            (0..9000).any(|_| is_done() || (pause(), false).1),
            "{what}: {:?}",
            names()
        );
    };

    // A test that was started in the background inherits an ignored SIGINT.
    let mut command = sandbox.command(&format!("exec env --default-signal=INT {script}"));
    command
        .env("TMPDIR", &temporary)
        .process_group(0)
        .stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    wait_until("never got busy", &|| names().contains(&format!("{busy}\n")));
    sandbox.succeeds(&format!("kill -INT -- -{}", child.id()));
    assert!(!child.wait().unwrap().success());
    wait_until("stray processes", &|| names().is_empty());
    assert_eq!(files_in(&temporary), [] as [PathBuf; 0]);
    assert_eq!(files_in(&sandbox.path(".")), before);
}
