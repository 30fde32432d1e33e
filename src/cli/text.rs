//! The options of every program that counts text.

use anyhow::Result;
use clap::Args;

use super::input::InputArgs;
use super::summing::MemoryArgs;
use super::usage_error;
use super::words::WordArgs;
use crate::input::Options;

#[derive(Args)]
pub struct TextArgs {
    #[command(flatten)]
    pub input: InputArgs,

    #[command(flatten)]
    pub words: WordArgs,

    #[command(flatten)]
    pub documents: DocumentArgs,

    #[command(flatten)]
    pub memory: MemoryArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Documents")]
pub struct DocumentArgs {
    /// Count each file by itself, and write word TAB file TAB count
    #[arg(long, conflicts_with = "by")]
    by_file: bool,

    /// Count each value of this field by itself, and write word TAB value TAB count
    #[arg(long, value_name = "FIELD")]
    by: Option<String>,

    /// Count a word once in each document that has it: a record, or else a file
    #[arg(long)]
    documents: bool,
}

impl TextArgs {
    /// Returns how to read the input, which also depends on what is counted in it.
    pub fn input_options(&self) -> Result<Options> {
        let DocumentArgs {
            by_file,
            by,
            documents,
        } = &self.documents;
        self.words.refuse_under_split_space("--by-file", *by_file)?;
        self.words.refuse_under_split_space("--by", by.is_some())?;
        let options = Options {
            by_file: *by_file,
            needs_characters: self.words.segments(),
            joins_lines: self.words.join_lines,
            once_per_document: *documents,
            deletes_patterns: !self.words.skip.is_empty(),
            ..self.input.options(by.as_deref())?
        };
        if options.joins_lines && options.lines_are_documents() {
            return Err(usage_error(
                "--join-lines cannot be used with --from lines, where a line end also ends a document",
            ));
        }
        Ok(options)
    }
}
