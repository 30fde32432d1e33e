//! The options that turn totals into an answer.

use std::path::Path;

use clap::{Args, ValueEnum};

use crate::report::{self, Drawing};

#[derive(Args)]
#[command(next_help_heading = "Answer")]
pub struct ReportArgs {
    /// Write the N commonest words, commonest first; `all` ranks every word
    #[arg(long, value_name = "N", value_parser = parse_top)]
    pub top: Option<usize>,

    /// Leave out words with a total below N
    #[arg(long, value_name = "N")]
    pub min_count: Option<u64>,

    /// How to write the totals [default: by the suffix of -o, or else tsv]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// word TAB count, which wc-reduce can read again
    Tsv,
    /// An array of {"word", "count"} objects
    Json,
    /// For spreadsheets
    Csv,
    /// A bar chart for the terminal
    Chart,
    /// A bar chart as an SVG picture, of 20 words unless --top gives a number up to 1000
    Svg,
    /// A word cloud as an SVG picture, of 100 words unless --top gives a number up to 1000
    Cloud,
}

fn parse_top(text: &str) -> Result<usize, &'static str> {
    match (text, text.parse()) {
        ("all", _) => Ok(usize::MAX),
        (_, Ok(count @ 1..)) => Ok(count),
        _ => Err("expected a number from 1 up, or `all`"),
    }
}

impl ReportArgs {
    /// Without `--format`, the suffix of the `output` file decides.
    pub fn format(&self, output: Option<&Path>) -> Format {
        let suffix = output.and_then(Path::extension).unwrap_or_default();
        self.format
            .unwrap_or(match suffix.to_ascii_lowercase().to_str() {
                Some("csv") => Format::Csv,
                Some("json") => Format::Json,
                Some("svg") => Format::Svg,
                _ => Format::Tsv,
            })
    }

    /// `separator` stands between word and count in `tsv`.
    pub fn settings(&self, separator: u8, output: Option<&Path>) -> report::Settings {
        let format = match self.format(output) {
            Format::Tsv => report::Format::Tsv { separator },
            Format::Json => report::Format::Json,
            Format::Csv => report::Format::Csv,
            Format::Chart => report::Format::Chart {
                columns: terminal_columns(),
            },
            Format::Svg => report::Format::Picture(Drawing::Bars),
            Format::Cloud => report::Format::Picture(Drawing::Cloud),
        };
        let top = match format {
            report::Format::Picture(drawing) => Some(drawing.words_to_rank(self.top)),
            _ => self.top,
        };
        report::Settings {
            top,
            min_count: self.min_count.unwrap_or(0),
            format,
        }
    }
}

fn terminal_columns() -> usize {
    let size = console::Term::stdout().size_checked();
    size.map_or(80, |(_, columns)| columns.into())
}
