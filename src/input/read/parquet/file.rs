//! A seekable file, as the Parquet library takes it.

use std::io::{BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::input::seekable::{RangeReader, Seekable};

pub struct File {
    pub file: Arc<dyn Seekable>,
    pub size: u64,
}

impl Length for File {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for File {
    type T = BufReader<RangeReader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(RangeReader::new(
            &self.file,
            start..self.size,
        )))
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes, ParquetError> {
        if len as u64 > self.size.saturating_sub(start) {
            return Err(ParquetError::EOF("a page ends after the file".into()));
        }
        let mut bytes = vec![0; len];
        RangeReader::new(&self.file, start..self.size).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
