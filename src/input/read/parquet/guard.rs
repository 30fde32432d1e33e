//! Turns the Parquet library's failures into our errors.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use parquet::errors::ParquetError;

use crate::input::damage::{damaged, explain};

const FORMAT: &str = "Parquet";

/// Makes a call to the library, which meets some damage with a panic.
pub fn guarded<T>(call: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.map_err(describe),
        Err(_) => Err(damage("it contradicts itself")),
    }
}

pub fn damage(cause: impl ToString) -> anyhow::Error {
    damaged(FORMAT, cause).into()
}

fn describe(error: ParquetError) -> anyhow::Error {
    match error {
        ParquetError::NYI(what) => anyhow!(
            "cannot be read ({what}); write it again with Snappy or zstd, and the usual encodings"
        ),
        ParquetError::External(inner) => match inner.downcast::<io::Error>() {
            Ok(error) => explain(FORMAT, *error).into(),
            Err(other) => damage(other),
        },
        other => damage(other),
    }
}
