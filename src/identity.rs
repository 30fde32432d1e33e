//! Tells whether two names, or a name and a standard stream, lead to the same file.

use std::path::Path;

use same_file::Handle;

/// Identifies a regular file or a folder. Pipes and devices have no identity here, because they hold
/// nothing that could be lost or read twice, and opening a pipe would wait for its other end.
#[derive(PartialEq)]
pub struct Identity {
    handle: Handle,
    /// A folder has no size.
    pub size: Option<u64>,
}

impl Identity {
    pub fn of(path: &Path) -> Option<Self> {
        if !path.is_file() && !path.is_dir() {
            return None;
        }
        Self::new(Handle::from_path(path).ok()?)
    }

    pub fn of_stdin() -> Option<Self> {
        Self::new(Handle::stdin().ok()?)
    }

    pub fn of_stdout() -> Option<Self> {
        Self::new(Handle::stdout().ok()?)
    }

    pub fn of_stderr() -> Option<Self> {
        Self::new(Handle::stderr().ok()?)
    }

    fn new(handle: Handle) -> Option<Self> {
        let metadata = handle.as_file().metadata().ok()?;
        let size = metadata.is_file().then_some(metadata.len());
        (size.is_some() || metadata.is_dir()).then_some(Self { handle, size })
    }

    pub fn is_at(&self, path: &Path) -> bool {
        Self::of(path).is_some_and(|other| other.handle == self.handle)
    }
}
