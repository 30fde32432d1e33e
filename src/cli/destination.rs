//! Where a result goes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;

use crate::identity::Identity;
use crate::record::WRITE_FAILED;

pub enum Destination {
    /// This is a standard stream, a pipe, a device, or a file that the caller has opened.
    Stream(Box<dyn Write + Send>),
    /// This is a new file, which takes the place of the old one only when it is complete.
    Replacement(AtomicWriteFile),
}

impl Destination {
    pub fn stdout() -> Self {
        Self::Stream(Box::new(io::stdout()))
    }

    pub fn file(path: &Path) -> Result<Self> {
        Self::open(path).with_context(|| path.display().to_string())
    }

    fn open(path: &Path) -> Result<Self> {
        let is_at_path = |stream: Option<Identity>| stream.is_some_and(|file| file.is_at(path));
        // Replacing a file that the shell has opened for us would lose what `>>` is to keep.
        if path == Path::new("-") || is_at_path(Identity::of_stdout()) {
            return Ok(Self::stdout());
        }
        if is_at_path(Identity::of_stderr()) {
            return Ok(Self::Stream(Box::new(io::stderr())));
        }
        let Ok(old) = fs::metadata(path) else {
            return Ok(Self::Replacement(AtomicWriteFile::open(path)?));
        };
        // Renaming needs no permission of the file itself, so this also tests that we have it.
        let file = File::options().append(true).open(path)?;
        if !old.is_file() || path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return Ok(Self::Stream(Box::new(file)));
        }
        // The superuser can open any file for writing.
        ensure!(!old.permissions().readonly(), "is read-only");
        // A link stays, and its file is replaced.
        let target = fs::canonicalize(path)?;
        Ok(Self::Replacement(AtomicWriteFile::open(target)?))
    }

    /// Calls `write`, which has to write the whole result.
    pub fn fill<T>(self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
        match self {
            Self::Stream(mut out) => write(&mut out),
            Self::Replacement(mut file) => {
                let outcome = write(&mut file)?;
                file.commit().context(WRITE_FAILED).map(|()| outcome)
            }
        }
    }
}

/// Fails if `output`, which `option` names, is one of the `inputs`. Among those, `-` is stdin.
pub fn protect_inputs<'a>(
    output: &Path,
    option: &str,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let Some(file) = Identity::of(output).filter(|file| file.size.is_some()) else {
        return Ok(());
    };
    for input in inputs {
        if input != Path::new("-") && file.is_at(input) {
            bail!("{}: {option} would overwrite this input", input.display());
        }
        if input == Path::new("-") && Identity::of_stdin().is_some_and(|stdin| stdin == file) {
            bail!("stdin: {option} would overwrite this input");
        }
    }
    Ok(())
}
