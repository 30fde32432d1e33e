//! `--skip` in a build without regular expressions.

use std::path::PathBuf;

use anyhow::Result;

use super::Pieces;
use crate::input::Passage;

pub enum Skip {}

impl Skip {
    pub fn load(lists: &[PathBuf], _: bool, _: bool, _: &mut Vec<String>) -> Result<Option<Self>> {
        match lists {
            [] => Ok(None),
            _ => Err(crate::missing_feature("regex").context("--skip")),
        }
    }

    pub fn apply(&self, _: Passage, _: Pieces, _: &mut Vec<u8>) -> Result<()> {
        match *self {}
    }
}
