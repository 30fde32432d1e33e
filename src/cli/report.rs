//! The options that turn totals into a report.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};

use super::destination::Destination;
use crate::input::names_binary_file;
use crate::report::{self, Drawing};

#[derive(Args)]
#[command(next_help_heading = "Report")]
pub struct ReportArgs {
    /// Write the N commonest words, commonest first, or with groups N of each; `all` ranks every word
    #[arg(long, value_name = "N", value_parser = parse_top)]
    pub top: Option<usize>,

    /// Report only the words with a total of at least N
    #[arg(long, value_name = "N")]
    pub min_count: Option<u64>,

    /// How to write the totals [default: by the suffix of -o, or else tsv]
    #[arg(long, value_enum)]
    format: Option<OutputFormat>,

    /// Write to FILE, which is replaced only by a complete result; .csv, .json and .svg pick the format
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(text_file))]
    pub output: Option<PathBuf>,
}

fn text_file(path: PathBuf) -> Result<PathBuf, &'static str> {
    if names_binary_file(path.as_os_str().as_encoded_bytes()) {
        return Err(
            "that kind of file cannot be written; end the name in .tsv, .csv, .json or .svg",
        );
    }
    Ok(path)
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OutputFormat {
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
    /// Without `--format`, the suffix of the output file decides.
    pub fn format(&self) -> OutputFormat {
        let suffix = self
            .output
            .as_deref()
            .and_then(Path::extension)
            .unwrap_or_default();
        self.format
            .unwrap_or(match suffix.to_ascii_lowercase().to_str() {
                Some("csv") => OutputFormat::Csv,
                Some("json") => OutputFormat::Json,
                Some("svg") => OutputFormat::Svg,
                _ => OutputFormat::Tsv,
            })
    }

    /// Whether any of the options is given.
    pub fn is_asked_for(&self) -> bool {
        self.top.is_some()
            || self.min_count.is_some()
            || self.format.is_some()
            || self.output.is_some()
    }

    pub fn destination(&self) -> anyhow::Result<Destination> {
        self.output
            .as_deref()
            .map_or_else(|| Ok(Destination::stdout()), Destination::file)
    }

    /// `separator` stands between word and count in `tsv`.
    pub fn settings(&self, has_groups: bool, separator: u8) -> report::Settings {
        let style = match self.format() {
            OutputFormat::Tsv => report::Style::Tsv { separator },
            OutputFormat::Json => report::Style::Json,
            OutputFormat::Csv => report::Style::Csv,
            OutputFormat::Chart => report::Style::Chart {
                columns: terminal_columns(),
            },
            OutputFormat::Svg => report::Style::Picture(Drawing::Bars),
            OutputFormat::Cloud => report::Style::Picture(Drawing::Cloud),
        };
        let top = match style {
            report::Style::Picture(drawing) => Some(drawing.words_to_rank(self.top)),
            _ => self.top,
        };
        report::Settings {
            has_groups,
            top,
            min_count: self.min_count.unwrap_or(0),
            style,
        }
    }
}

fn terminal_columns() -> usize {
    let size = console::Term::stdout().size_checked();
    size.map_or(80, |(_, columns)| columns.into())
}
