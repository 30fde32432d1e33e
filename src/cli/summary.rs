//! `--summary`: the size of the input and of the result, in one line.

use std::io::{self, Write};

use clap::Args;

use crate::input::{Item, Tally};

#[derive(Args)]
#[command(next_help_heading = "Report")]
pub struct SummaryArgs {
    /// At the end, write the numbers of files, documents, bytes, words and distinct words to stderr
    #[arg(long)]
    pub summary: bool,
}

impl SummaryArgs {
    /// The line has the same form for any numbers, so that a script can read it.
    pub fn say(&self, tally: &Tally, distinct: Option<u64>) {
        if !self.summary {
            return;
        }
        let [files, documents, bytes, words] =
            [Item::Files, Item::Documents, Item::TextBytes, Item::Words]
                .map(|item| tally.get(item));
        let distinct = distinct.map_or(String::new(), |distinct| format!(", {distinct} distinct"));
        // There is nowhere left to report that this failed.
        let _ = io::stderr().write_all(
            format!(
                "{files} files, {documents} documents, {bytes} bytes, {words} words{distinct}\n"
            )
            .as_bytes(),
        );
    }
}
