//! Finds the user's Hadoop and its streaming jar.

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use bstr::ByteVec;

pub struct Hadoop {
    pub program: PathBuf,
    pub streaming_jar: PathBuf,
}

/// Returns the path in an environment variable. An empty one counts as unset.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

impl Hadoop {
    pub fn find() -> Result<Self> {
        let home = variable("HADOOP_HOME");
        let program = match &home {
            Some(home) => which::which(home.join("bin/hadoop"))
                .ok()
                .with_context(|| {
                    format!(
                        "HADOOP_HOME is set, but there is no {}/bin/hadoop",
                        home.display()
                    )
                })?,
            None => which::which("hadoop")
                .ok()
                .context("found no hadoop: set HADOOP_HOME, or put hadoop on PATH")?,
        };
        let mut hadoop = Self {
            program: path::absolute(program)?,
            streaming_jar: PathBuf::new(),
        };
        let jar = match variable("HADOOP_STREAMING_JAR") {
            Some(jar) => jar,
            None => hadoop.search(home)?,
        };
        ensure!(
            jar.is_file(),
            "HADOOP_STREAMING_JAR is set, but there is no file {}",
            jar.display()
        );
        hadoop.streaming_jar = path::absolute(jar)?;
        Ok(hadoop)
    }

    /// Tries Apache's layout, then Homebrew's, and then those of Bigtop, EMR and Cloudera.
    fn search(&self, home: Option<PathBuf>) -> Result<PathBuf> {
        let installed = || Some(self.program.canonicalize().ok()?.parent()?.parent()?.into());
        let home = home.or_else(installed).unwrap_or_default();
        let usual = [
            "share/hadoop/tools/lib",
            "libexec/share/hadoop/tools/lib",
            "../hadoop-mapreduce",
            "lib/hadoop-mapreduce",
            ".",
        ];
        let mut folders = usual
            .map(|folder| home.join(folder))
            .into_iter()
            .chain(variable("HADOOP_MAPRED_HOME"));
        if let Some(jar) = folders.find_map(|folder| streaming_jar_in(&folder)) {
            return Ok(jar);
        }
        let in_entry =
            |entry: PathBuf| streaming_jar_in(&entry).or_else(|| streaming_jar_in(entry.parent()?));
        env::split_paths(&self.class_path()?).find_map(in_entry).with_context(|| {
            let program = self.program.display();
            format!("found no hadoop-streaming jar for {program}: set HADOOP_STREAMING_JAR to its path")
        })
    }

    pub fn class_path(&self) -> Result<OsString> {
        let mut command = Command::new(&self.program);
        let output = command.arg("classpath").stderr(Stdio::inherit()).output();
        let output = output.with_context(|| self.program.display().to_string())?;
        ensure!(
            output.status.success(),
            "`{} classpath` failed",
            self.program.display()
        );
        let last_line = output
            .stdout
            .trim_ascii()
            .rsplit(|&byte| byte == b'\n')
            .next();
        Ok(last_line
            .unwrap_or_default()
            .to_vec()
            .into_os_string_lossy())
    }
}

/// Passes over the jars of Streaming's sources and tests.
fn streaming_jar_in(folder: &Path) -> Option<PathBuf> {
    let is_it = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let version = name
            .strip_prefix("hadoop-streaming")
            .and_then(|rest| rest.strip_suffix(".jar"));
        version.is_some_and(|version| {
            version.is_empty() || version.ends_with(|c: char| c.is_ascii_digit())
        })
    };
    folder
        .read_dir()
        .ok()?
        .flatten()
        .map(|entry| entry.path())
        .filter(is_it)
        .max()
}
