//! The options of every program that counts text.

use anyhow::Result;
use clap::Args;

use super::input::InputArgs;
use super::summing::{CombineArgs, MemoryArgs};
use super::words::{Split, WordArgs};
use crate::input::Options;

#[derive(Args)]
pub struct TextArgs {
    #[command(flatten)]
    pub input: InputArgs,

    #[command(flatten)]
    pub words: WordArgs,

    #[command(flatten)]
    pub combine: CombineArgs,

    #[command(flatten)]
    pub memory: MemoryArgs,
}

impl TextArgs {
    /// How to read the input, which also depends on what the words need.
    pub fn input_options(&self) -> Result<Options> {
        Ok(Options {
            needs_characters: !matches!(self.words.split, Split::Whitespace | Split::Space),
            joins_lines: self.words.join_lines,
            deletes_patterns: !self.words.skip.is_empty(),
            ..self.input.options()?
        })
    }
}
