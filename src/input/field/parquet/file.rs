//! Stored bytes, as the Parquet library takes them.

use std::io::{BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::input::stored::{Section, Stored};

pub struct File {
    pub stored: Arc<dyn Stored>,
    pub size: u64,
}

impl Length for File {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for File {
    type T = BufReader<Section>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(Section::new(&self.stored, start..self.size)))
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes, ParquetError> {
        if len as u64 > self.size.saturating_sub(start) {
            return Err(ParquetError::EOF("a page ends after the file".into()));
        }
        let mut bytes = vec![0; len];
        Section::new(&self.stored, start..self.size).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
