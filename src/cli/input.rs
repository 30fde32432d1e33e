//! The options that say how to read the text.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::{Args, ValueEnum};
use encoding_rs::Encoding;

use super::usage_error;
use crate::input::{Fields, Format, Include, MOST_FIELDS, Options, Pattern, TableDialect};

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// Count the text of this field of JSON, CSV or Parquet; a.b goes into objects and lists
    #[arg(long, value_name = "NAME")]
    field: Vec<String>,

    /// Read every file in this format [default: by its content, its name and the other options]
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Option<From>,

    /// Tables have no header, and --field takes the numbers of columns, from 1
    #[arg(long, requires = "field")]
    no_header: bool,

    /// In tables, a backslash escapes, as in \", \n and the null \N
    #[arg(long)]
    backslash: bool,

    /// The character between the cells of tables, such as ';', '\t' or Hive's '\x01' [default: the header's]
    #[arg(long, value_name = "CHAR", value_parser = parse_delimiter)]
    delimiter: Option<u8>,

    /// Pass over broken JSON lines and table rows, and say how many there were
    #[arg(long)]
    skip_bad_records: bool,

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
    /// Plain text, of which each line is a document
    Lines,
    /// JSON: an object a line, objects over several lines, or an array of objects
    #[value(alias = "json")]
    Jsonl,
    /// A header, then rows with commas, semicolons, TABs or |; cells may be quoted
    Csv,
    /// A header, then rows with TABs; a quote is an ordinary character
    Tsv,
    /// Parquet, with columns of strings
    Parquet,
    /// Common Crawl's WET files
    Wet,
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    let byte = match (text.as_bytes(), text.split_at_checked(2)) {
        (&[byte], _) => Some(byte),
        (b"\\t" | b"tab", _) => Some(b'\t'),
        (_, Some(("\\x" | "\\u", digits))) => u8::from_str_radix(digits, 16).ok(),
        (_, Some(("\\0", digits))) => u8::from_str_radix(digits, 8).ok(),
        _ => None,
    };
    byte.filter(|byte| byte.is_ascii() && !b"\n\r\"\\".contains(byte))
        .ok_or("expected one ASCII character, or an escape such as '\\t' or '\\x01', but no quote, backslash or line end")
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
    /// `group` is the field to group by.
    pub fn options(&self, group: Option<&str>) -> Result<Options> {
        let fields = || self.field.iter().map(String::as_str).chain(group);
        if matches!(self.from, Some(From::Text | From::Lines)) && fields().count() > 0 {
            return Err(usage_error(
                "plain text has no fields: leave out --field and --by, or --from",
            ));
        }
        if fields().count() > MOST_FIELDS {
            return Err(usage_error(&format!(
                "--field and --by can name at most {MOST_FIELDS} fields"
            )));
        }
        let table = TableDialect {
            lacks_header: self.no_header,
            has_backslashes: self.backslash,
            delimiter: self.delimiter,
        };
        if table != TableDialect::default()
            && !matches!(self.from, None | Some(From::Csv | From::Tsv))
        {
            return Err(usage_error(
                "--no-header, --backslash and --delimiter are for --from csv and tsv",
            ));
        }
        if self.no_header && !fields().all(|field| field.parse::<NonZeroUsize>().is_ok()) {
            return Err(usage_error(
                "with --no-header, a field is the number of its column, from 1",
            ));
        }
        let format = self.from.map(|from| match from {
            From::Text => Format::Text,
            From::Lines => Format::Lines,
            From::Jsonl => Format::Json,
            From::Csv => Format::Csv,
            From::Tsv => Format::Tsv,
            From::Parquet => Format::Parquet,
            From::Wet => Format::Wet,
        });
        Ok(Options {
            format,
            fields: Fields::new(&self.field, group),
            table,
            skips_bad_records: self.skip_bad_records,
            include: Include(self.include.clone().into()),
            encoding: self.encoding,
            ..Options::default()
        })
    }
}
