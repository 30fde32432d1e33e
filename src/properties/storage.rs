//! The same text gives the same totals however it is stored, and damage is never miscounted.

use std::io::{Cursor, Write};

use flate2::Compression;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::input::{Fields, TableDialect};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Wrap {
    Gzip,
    Bzip2,
    #[cfg(feature = "zstd")]
    Zstd,
    Xz,
    Deflate,
    Tar,
    Zip,
}

const WRAPS: &[Wrap] = &[
    Wrap::Gzip,
    Wrap::Bzip2,
    #[cfg(feature = "zstd")]
    Wrap::Zstd,
    Wrap::Xz,
    Wrap::Deflate,
    Wrap::Tar,
    Wrap::Zip,
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Storage {
    Text,
    Json,
    JsonArray,
    PrettyJson,
    Csv,
    Tsv,
    Spark,
    MySql,
    Wet,
}

type File = (String, Vec<u8>);

fn wrapped((name, bytes): File, wrap: &Wrap) -> File {
    let mut out = Vec::new();
    let fast = Compression::fast();
    let suffix = match wrap {
        Wrap::Gzip => (
            flate2::write::GzEncoder::new(&mut out, fast).write_all(&bytes),
            "gz",
        ),
        Wrap::Deflate => (
            flate2::write::ZlibEncoder::new(&mut out, fast).write_all(&bytes),
            "deflate",
        ),
        Wrap::Bzip2 => {
            let written = bzip2::write::BzEncoder::new(&mut out, bzip2::Compression::fast())
                .write_all(&bytes);
            (written, "bz2")
        }
        #[cfg(feature = "zstd")]
        Wrap::Zstd => {
            let mut encoder = zstd::Encoder::new(&mut out, 1).unwrap();
            encoder.include_checksum(true).unwrap();
            (encoder.auto_finish().write_all(&bytes), "zst")
        }
        Wrap::Xz => {
            let mut encoder =
                lzma_rust2::XzWriter::new(&mut out, lzma_rust2::XzOptions::with_preset(0)).unwrap();
            (
                encoder
                    .write_all(&bytes)
                    .and_then(|()| encoder.finish().map(drop)),
                "xz",
            )
        }
        Wrap::Tar => {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            (
                tar::Builder::new(&mut out).append_data(&mut header, &name, &bytes[..]),
                "tar",
            )
        }
        Wrap::Zip => {
            let mut archive = zip::ZipWriter::new(Cursor::new(&mut out));
            archive
                .start_file(&*name, zip::write::SimpleFileOptions::default())
                .unwrap();
            (archive.write_all(&bytes), "zip")
        }
    };
    suffix.0.unwrap();
    (format!("{name}.{}", suffix.1), out)
}

/// Returns the format's usual way to store `texts` in a field called `text`.
fn stored(texts: &[String], format: Storage, is_utf16: bool) -> File {
    let rows = |row: fn(&String) -> String| texts.iter().map(row).collect::<String>();
    let (name, text) = match format {
        Storage::Json => (
            "a.jsonl",
            rows(|text| format!("{}\n", serde_json::json!({ "text": text, "n": [1] }))),
        ),
        Storage::JsonArray => {
            let records = texts
                .iter()
                .map(|text| serde_json::json!({ "n": [1, "]"], "text": text }));
            ("a.json", serde_json::Value::from_iter(records).to_string())
        }
        Storage::PrettyJson => (
            "a.json",
            rows(|text| format!("{:#}\n", serde_json::json!({ "text": text }))),
        ),
        Storage::Csv => (
            "a.csv",
            "n;text\r\n".to_owned()
                + &rows(|text| format!("1;\"{}\"\r\n", text.replace('"', "\"\""))),
        ),
        Storage::Wet => {
            let record = |kind, text: &str| {
                format!(
                    "WARC/1.0\r\nWARC-Type: {kind}\r\ncontent-length: {}\r\n\r\n{text}\r\n\r\n",
                    text.len()
                )
            };
            let pages: String = texts
                .iter()
                .map(|text| record("conversion", text))
                .collect();
            return (
                "a".into(),
                (record("warcinfo", "not counted") + &pages).into(),
            );
        }
        Storage::Spark => {
            let row = |text: &String| {
                format!(
                    "\"{}\",1\n",
                    text.replace('\\', "\\\\").replace('"', "\\\"")
                )
            };
            ("part-00000", rows(row))
        }
        Storage::MySql => {
            let escape = |text: &String| {
                text.replace('\\', "\\\\")
                    .replace('\t', "\\\t")
                    .replace('\n', "\\\n")
            };
            // MySQL leaves a CR as it is, which is ambiguous unless an LF follows.
            let row = |text| format!("{}\t\\N\n", escape(text).replace('\r', "\r\\\n"));
            ("a.tsv", texts.iter().map(row).collect())
        }
        Storage::Tsv => {
            let lines = |text: &String| {
                text.split(['\n', '\r'])
                    .map(|line| format!("{}\t1\n", line.replace('\t', " ")))
                    .collect()
            };
            ("a.tsv", "text\tn\n".to_owned() + &rows(lines))
        }
        _ => ("a.txt", rows(|text| format!("{text}\n"))),
    };
    let utf16 = || {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    (name.into(), if is_utf16 { utf16() } else { text.into() })
}

#[derive(Clone, Debug)]
struct Reading {
    sizes: Sizes,
    is_seekable: bool,
    threads: usize,
    /// Where the file is divided among tasks.
    splits: Vec<Index>,
}

fn reading() -> impl Strategy<Value = Reading> {
    (sizes(), any::<bool>(), 1..5usize, vec(any::<Index>(), 0..4)).prop_map(
        |(sizes, is_seekable, threads, splits)| Reading {
            sizes,
            is_seekable,
            threads,
            splits,
        },
    )
}

impl Reading {
    fn count(
        &self,
        (name, bytes): &File,
        field: Option<&str>,
        pieces: Pieces,
    ) -> anyhow::Result<Records> {
        let sources = if self.is_seekable {
            split_sources(name, bytes, self.sizes.1, &self.splits)
        } else {
            vec![source(name, bytes.clone(), self.sizes.1, false)]
        };
        let input = Input {
            block_size: self.sizes.0,
            ..Input::new(
                sources,
                Options {
                    fields: Fields::new(&Vec::from_iter(field.map(String::from)), None),
                    // The tables with numbered fields are those with backslashes.
                    table: TableDialect {
                        lacks_header: field == Some("1"),
                        has_backslashes: field == Some("1"),
                        delimiter: None,
                    },
                    ..Options::default()
                },
            )
        };
        let budget = Budget {
            threads: self.threads,
            per_thread: 1 << 20,
        };
        try_map(&input, plain(pieces, Level::new()), Some(budget)).map(|output| parse(&output))
    }
}

fn texts() -> impl Strategy<Value = Vec<String>> {
    vec("[ab \"\\\\,;\n\r\té上😀]{0,30}", 0..60)
}

fn format() -> impl Strategy<Value = Storage> {
    use Storage::*;
    select(
        &[
            Text, Json, JsonArray, PrettyJson, Csv, Tsv, Spark, MySql, Wet,
        ][..],
    )
}

fn field_of(format: Storage) -> Option<&'static str> {
    match format {
        Storage::Text => None,
        Storage::Spark | Storage::MySql => Some("1"),
        _ => Some("text"),
    }
}

fn expected(texts: &[String]) -> Records {
    totals(ones(naive_words(
        texts.join("\n").as_bytes(),
        Pieces::Whitespace,
    )))
}

/// Cuts the file off, or changes one byte.
fn damaged((name, mut bytes): File, at: Index, change: Option<u8>) -> File {
    let at = at.index(bytes.len());
    match change {
        Some(change) => bytes[at] ^= change.max(1),
        None => bytes.truncate(at),
    }
    (name, bytes)
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn every_format_and_packing_gives_the_totals_of_the_text(
        texts in texts(), format in format(), is_utf16: bool, wraps in vec(select(WRAPS), 0..3), reading in reading(),
    ) {
        let file = wraps.iter().fold(stored(&texts, format, is_utf16), wrapped);
        prop_assert_eq!(reading.count(&file, field_of(format), Pieces::Whitespace).unwrap(), expected(&texts));
    }

    #[test]
    fn damage_to_a_compressed_file_is_refused_or_harmless(
        texts in texts(), wrap in select(WRAPS), at: Index, change: Option<u8>, reading in reading(),
    ) {
        let file = wrapped(stored(&texts, Storage::Text, false), &wrap);
        let position = at.index(file.1.len());
        // A tar has no checksum of its members' bytes.
        let is_covered = wrap != Wrap::Tar || change.is_none() || position < 512;
        if let Ok(totals) = reading.count(&damaged(file, at, change), None, Pieces::Whitespace) {
            prop_assert!(!is_covered || totals == expected(&texts));
        }
    }

    #[test]
    fn damaged_records_give_the_same_outcome_however_they_are_read(
        texts in texts(), format in format(), at: Index, change: Option<u8>, reading in reading(),
    ) {
        prop_assume!(!texts.is_empty());
        let file = damaged(stored(&texts, format, false), at, change);
        let at_once = Reading { sizes: (1 << 16, 1 << 16), is_seekable: false, threads: 1, splits: vec![] };
        let count = |reading: Reading| reading.count(&file, field_of(format), Pieces::Whitespace).ok();
        let outcome = count(reading);
        if matches!(format, Storage::Json | Storage::JsonArray | Storage::PrettyJson) && outcome.is_some() {
            let text = file.1.to_str_lossy().replace(|c: char| c < ' ', " ");
            let mut values = serde_json::Deserializer::from_str(&text).into_iter::<serde::de::IgnoredAny>();
            prop_assert!(values.all(|value| value.is_ok()));
        }
        prop_assert_eq!(outcome, count(at_once));
    }
}

#[cfg(feature = "parquet")]
mod parquet {
    use super::*;

    const FILES: &[&str] = &[
        "none",
        "snappy",
        "gzip",
        #[cfg(feature = "zstd")]
        "zstd",
        "lz4",
        "brotli",
        "duckdb",
        "prefixes",
        "lengths",
        "nested",
    ];

    /// Returns a file that another program has written, and its field.
    fn sample(name: &str) -> (File, Option<&'static str>) {
        let path = format!(
            "{}/tests/parquet/{name}.parquet",
            env!("CARGO_MANIFEST_DIR")
        );
        (
            ("a.parquet".into(), std::fs::read(path).unwrap()),
            (name == "nested").then_some("messages.content"),
        )
    }

    fn expected(pieces: Pieces) -> Records {
        totals(ones(naive_words(
            include_bytes!("../../tests/parquet/text.txt"),
            pieces,
        )))
    }

    proptest! {
        #![proptest_config(config(200))]

        #[test]
        fn gives_the_totals_of_the_text(
            name in select(FILES), pieces in pieces(), wraps in vec(select(WRAPS), 0..2), reading in reading(),
        ) {
            let (file, field) = sample(name);
            prop_assert_eq!(reading.count(&wraps.iter().fold(file, wrapped), field, pieces).unwrap(), expected(pieces));
        }
    }

    proptest! {
        #![proptest_config(config(3000))]

        #[test]
        fn damage_is_refused_where_a_checksum_or_length_covers_it(
            name in select(FILES), at: Index, change: Option<u8>, reading in reading(),
        ) {
            let (file, field) = sample(name);
            if let Ok(totals) = reading.count(&damaged(file, at, change), field, Pieces::Whitespace) {
                prop_assert!(change.is_some());
                // DuckDB writes no checksums.
                prop_assert!(name == "duckdb" ||totals == expected(Pieces::Whitespace));
            }
        }
    }
}
