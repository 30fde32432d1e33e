//! Turns the terse errors of decoders into errors that name the format and the cure.

use std::fmt;
use std::io::{self, Read};

/// This error has been explained, so the decoders around it pass it on unchanged.
#[derive(Debug)]
pub enum ReadError {
    Damaged {
        format: &'static str,
        cause: String,
    },
    /// The file is sound, but was compressed for a larger machine.
    WindowTooLarge {
        format: &'static str,
    },
    /// The storage has failed, which says nothing about the file.
    Storage(String),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Damaged { format, cause } => write!(
                f,
                "damaged or cut-off {format} ({cause}); get a new copy of the file"
            ),
            Self::WindowTooLarge { format } => write!(
                f,
                "its decoder needs more memory than it may have ({format})"
            ),
            Self::Storage(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for ReadError {}

impl ReadError {
    /// Finds the explained error behind `error`, if there is one.
    pub fn behind(error: &anyhow::Error) -> Option<&Self> {
        error.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref()
    }
}

pub fn damaged(format: &'static str, cause: impl ToString) -> io::Error {
    let cause = cause.to_string();
    io::Error::other(ReadError::Damaged { format, cause })
}

/// Blames the file for a decoder's error, unless the error comes from further out.
pub fn explain(format: &'static str, error: io::Error) -> io::Error {
    let is_explained = error.get_ref().is_some_and(|inner| inner.is::<ReadError>());
    if is_explained || error.raw_os_error().is_some() {
        error
    } else if is_out_of_memory(&error) {
        io::Error::other(ReadError::WindowTooLarge { format })
    } else {
        damaged(format, error)
    }
}

fn is_out_of_memory(error: &io::Error) -> bool {
    #[cfg(feature = "liblzma")]
    if let Some(inner) = error.get_ref().and_then(|inner| inner.downcast_ref()) {
        use liblzma::stream::Error;
        return matches!(inner, Error::Mem | Error::MemLimit);
    }
    #[cfg(feature = "zstd")]
    {
        // The crate keeps nothing of an error's code but the name that the library gives it.
        use zstd::zstd_safe::{get_error_name, zstd_sys::ZSTD_ErrorCode::*};
        let is_it = |code| error.to_string() == get_error_name((code as usize).wrapping_neg());
        if is_it(ZSTD_error_frameParameter_windowTooLarge) || is_it(ZSTD_error_memory_allocation) {
            return true;
        }
    }
    error.kind() == io::ErrorKind::OutOfMemory
}

/// Wraps a decoder, and explains its errors with the name of its format.
pub struct Explained<R>(pub R, pub &'static str);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| explain(self.1, error))
    }
}
