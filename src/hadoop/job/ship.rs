//! The files that tasks need, under names that Hadoop can take.

use std::ffi::OsStr;
use std::fs::File;
use std::path::{self, Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::jar;
use super::locate::{Hadoop, variable};
use crate::temporary;

#[derive(Default)]
pub struct Shipment {
    /// These paths are absolute. Their last components differ, since YARN keeps one file of each name.
    shipped: Vec<PathBuf>,
    /// Files that cannot be shipped as they are get copied to this folder.
    scratch: Option<TempDir>,
}

/// `-files` takes URIs and mangles escapes, and a command has no way to hold every quote.
fn is_plain(path: &Path) -> bool {
    let mut bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.all(|byte| byte.is_ascii_alphanumeric() || b"/._+-".contains(byte))
}

impl Shipment {
    /// Returns the program of this name in `WC_BIN_DIR`, or else beside this one. It is never run here,
    /// so it may be for another processor.
    pub fn add_program(&mut self, name: &str) -> Result<String> {
        let beside = env::current_exe()?.canonicalize()?.with_file_name(name);
        let program = variable("WC_BIN_DIR").map_or(beside, |folder| folder.join(name));
        ensure!(
            program.is_file(),
            "there is no {}: set WC_BIN_DIR to the folder of {name}",
            program.display()
        );
        self.add(&program)
    }

    pub fn add_adaptor(&mut self, hadoop: &Hadoop) -> Result<String> {
        let jar = jar::find_or_compile(hadoop, || self.scratch())?;
        self.add(&jar)
    }

    /// Returns the path of the file, or of a copy.
    pub fn add(&mut self, file: &Path) -> Result<String> {
        let name = || file.display().to_string();
        let mut path = path::absolute(file).with_context(name)?;
        let is_taken = self
            .shipped
            .iter()
            .any(|other| other.file_name() == path.file_name());
        // Another process would not find this one's stdin under such a name.
        let is_own = path.starts_with("/dev") || path.starts_with("/proc");
        let is_hidden =
            crate::input::is_hidden(path.file_name().unwrap_or_default().as_encoded_bytes());
        if is_taken || is_own || is_hidden || !is_plain(&path) || !path.is_file() {
            let own_name = path
                .file_name()
                .filter(|name| is_plain(name.as_ref()))
                .unwrap_or(OsStr::new("list"));
            let copy =
                self.scratch()?
                    .join(format!("copy{}-{}", self.shipped.len(), own_name.display()));
            copy_file(&path, &copy).with_context(name)?;
            path = copy;
        }
        self.shipped.push(path.clone());
        Ok(path.display().to_string())
    }

    /// Writes a file that only the client needs, and returns its path.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<String> {
        let path = self.scratch()?.join(name);
        std::fs::write(&path, bytes).map_err(temporary::failure)?;
        Ok(path.display().to_string())
    }

    fn scratch(&mut self) -> Result<PathBuf> {
        if self.scratch.is_none() {
            let mut parent = env::temp_dir();
            if !parent.is_absolute() || !is_plain(&parent) {
                parent = "/tmp".into();
            }
            let folder = TempDir::with_prefix_in("wc-hadoop.", parent);
            self.scratch = Some(folder.map_err(temporary::failure)?);
        }
        Ok(self.scratch.iter().map(TempDir::path).collect())
    }

    /// Leaves any copies for a command that is run later, and returns their folder.
    pub fn keep(self) -> Option<PathBuf> {
        self.scratch.map(TempDir::keep)
    }
}

/// Unlike `fs::copy`, this can read a pipe.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let (mut from, mut to) = (File::open(from)?, File::create(to)?);
    io::copy(&mut from, &mut to)?;
    to.set_permissions(from.metadata()?.permissions())
}
