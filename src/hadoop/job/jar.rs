//! The adaptor's jar: the archive's, or one that is compiled on first use and cached.

use std::env;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::locate::{Hadoop, variable};
use crate::temporary;

macro_rules! sources {
    ($($class:literal),*) => {
        [$((concat!($class, ".java"), include_str!(concat!("../adaptor/", $class, ".java")))),*]
    };
}

const SOURCES: [(&str, &str); 8] = sources!(
    "BlockStream",
    "Client",
    "Launcher",
    "Listing",
    "Messages",
    "Pipes",
    "Splits",
    "Storage"
);

const CURE: &str = "install a JDK, or use the release archive, which has the adaptor compiled";

/// `scratch` gives a folder for the jar if there is no cache to keep it in.
pub fn find_or_compile(
    hadoop: &Hadoop,
    scratch: impl FnOnce() -> Result<PathBuf>,
) -> Result<PathBuf> {
    let checksum = crc32fast::hash(SOURCES.map(|(_, source)| source).concat().as_bytes());
    let name = Path::new("hadoop-wordcount").join(format!("adaptor-{checksum:08x}.jar"));
    let installed = env::current_exe()?
        .canonicalize()?
        .ancestors()
        .nth(2)
        .map(|top| top.join("share"));
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let mut jars = installed
        .iter()
        .chain(&cache)
        .map(|folder| folder.join(&name));
    if let Some(jar) = jars.find(|jar| jar.is_file()) {
        return Ok(std::path::absolute(jar)?);
    }
    let bytes = compile(hadoop)?;
    let store = |folder: PathBuf| -> Result<PathBuf> {
        let jar = std::path::absolute(folder.join(&name))?;
        fs::create_dir_all(jar.parent().unwrap_or(&folder))?;
        // The jar appears in one step, since another `wc-hadoop` may be looking for it.
        let mut file = atomic_write_file::AtomicWriteFile::open(&jar)?;
        file.write_all(&bytes)?;
        Ok(file.commit().map(|()| jar)?)
    };
    cache
        .and_then(|cache| store(cache).ok())
        .map_or_else(|| store(scratch()?), Ok)
}

fn compile(hadoop: &Hadoop) -> Result<Vec<u8>> {
    let in_java_home =
        variable("JAVA_HOME").and_then(|home| which::which(home.join("bin/javac")).ok());
    let javac = in_java_home.or_else(|| which::which("javac").ok());
    let javac =
        javac.with_context(|| format!("found no javac to compile the Java adaptor: {CURE}"))?;
    let folder = tempfile::tempdir().map_err(temporary::failure)?;
    let class_path = hadoop.class_path()?;
    let class_path = env::split_paths(&class_path).chain([hadoop.streaming_jar.clone()]);
    let mut command = Command::new(javac);
    // The nodes' Java may be older than this machine's.
    command
        .args([
            "-source",
            "8",
            "-target",
            "8",
            "-proc:none",
            "-nowarn",
            "-d",
        ])
        .arg(folder.path());
    command.arg("-cp").arg(env::join_paths(class_path)?);
    for (name, source) in SOURCES {
        fs::write(folder.path().join(name), source).map_err(temporary::failure)?;
        command.arg(folder.path().join(name));
    }
    let output = command.output().context("javac")?;
    let first_error = output
        .stderr
        .lines()
        .find(|line| line.contains_str("error"))
        .unwrap_or_default();
    ensure!(
        output.status.success(),
        "cannot compile the Java adaptor ({}): {CURE}",
        first_error.as_bstr()
    );

    let mut jar = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for class in folder.path().join("wordcount").read_dir()? {
        let class = class?;
        jar.start_file(format!("wordcount/{}", class.file_name().display()), stored)?;
        jar.write_all(&fs::read(class.path())?)?;
    }
    Ok(jar.finish()?.into_inner())
}
