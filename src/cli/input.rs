//! The options that say how to read the text.

use anyhow::Result;
use clap::{Args, ValueEnum};
use encoding_rs::Encoding;

use super::usage_error;
use crate::input::{Fields, Format, Include, MOST_FIELDS, Options, Pattern};

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// Count the text of this field of JSON Lines, CSV or Parquet; a.b goes into objects and lists
    #[arg(long, value_name = "NAME")]
    field: Vec<String>,

    /// The format of every file [default: by its name and --field]
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Option<From>,

    /// In folders and archives, read only the files whose names match GLOB
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new)]
    include: Vec<Pattern>,

    /// Decode text that has no BOM: gbk, gb18030, big5, shift_jis, windows-1252, ...
    #[arg(long, value_name = "LABEL", value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum From {
    /// Plain text, whatever it looks like
    Text,
    /// JSON: an object a line, objects over several lines, or an array of objects
    #[value(alias = "json")]
    Jsonl,
    /// A header, then rows with commas, semicolons or TABs; cells may be quoted
    Csv,
    /// A header, then rows with TABs; a quote is an ordinary character
    Tsv,
    /// Parquet, with columns of strings
    Parquet,
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    let hint = || match &*label.to_ascii_lowercase() {
        "cp936" | "ms936" | "936" => "use gbk",
        "cp950" | "ms950" | "950" => "use big5",
        "cp932" | "932" => "use shift_jis",
        "cp949" | "ms949" | "949" => "use euc-kr",
        "utf-8-sig" => "use utf-8",
        "ansi" | "mbcs" => {
            "that depends on the language of Windows: use gbk for simplified Chinese, \
             big5 for traditional Chinese, or windows-1252 for Western languages"
        }
        _ => "expected a label such as gbk, gb18030, big5, shift_jis or windows-1252",
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(hint)
}

impl InputArgs {
    pub fn options(&self) -> Result<Options> {
        if self.from == Some(From::Text) && !self.field.is_empty() {
            return Err(usage_error(
                "plain text has no fields: leave out --field or --from text",
            ));
        }
        if self.field.len() > MOST_FIELDS {
            return Err(usage_error(&format!(
                "--field can name at most {MOST_FIELDS} fields"
            )));
        }
        let format = self.from.map(|from| match from {
            From::Text => Format::Text,
            From::Jsonl => Format::Json,
            From::Csv => Format::Csv,
            From::Tsv => Format::Tsv,
            From::Parquet => Format::Parquet,
        });
        Ok(Options {
            format,
            fields: Fields::new(&self.field),
            include: Include(self.include.clone().into()),
            encoding: self.encoding,
            ..Options::default()
        })
    }
}
