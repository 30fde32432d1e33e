//! Decides what a file is. Threads, Hadoop's tasks and the job's planner all ask [`decide`], and it
//! looks only at the name, the head and the options, so they agree wherever their byte range starts.
//!
//! A signature wins over a name, and `--from` names the format that is left after decompressing.
//! What cannot be what the user means is refused. What might be meant as plain text is read as
//! that, with a doubt for the program to report.

mod head;
#[cfg(test)]
mod tests;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::options::{Format, Layout, Options, Reading, TableDialect};
use super::refusal::Refusal;
use super::signature::{Archive, Codec, Kind, has_binary_header, is_sound_tar, suffix};
use head::Head;

/// How many of a file's first bytes are its head.
pub const HEAD: usize = 16 << 10;

pub struct Candidate<'a> {
    /// The name lacks the suffixes of the codecs that have been undone.
    pub name: &'a [u8],
    pub head: &'a [u8],
    /// A file that `--include` leaves out is looked at only because it may be an archive.
    pub is_picked: bool,
    pub access: Access,
}

/// This says how the file's bytes reach us.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Bytes,
    /// They come as they are, and another program has a codec for the name's suffix.
    WithForeignCodec,
    /// They come as the lines that another program has made of the file. Only a split at the start has
    /// a head.
    Lines,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    /// The file is not picked.
    Pass,
    /// The file is not picked, but it is an archive of this name, in which `--include` cannot look.
    PassClosed(&'static str),
    Decompress(Codec),
    /// The other program has to decompress it.
    DecompressForeign,
    Enter(Archive),
    Read(Reading, Option<Doubt>),
    Refuse(Refusal),
}

impl Decision {
    /// Whether threads or tasks can each take a byte range of the file. If not, all of it belongs
    /// to the range that starts at 0.
    pub fn is_splittable(self) -> bool {
        match self {
            Self::Read(reading, _) => reading.is_splittable,
            other => other == Self::Enter(Archive::Zip),
        }
    }
}

/// This says why a file that is read may not be read as the user means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    Json,
    Table,
    Html,
    /// It is valid UTF-8, and `--encoding` names something else.
    Utf8,
}

impl Doubt {
    /// Says what the file looks like, and how to count it as that.
    pub fn description(self) -> &'static str {
        match self {
            Self::Json => "looks like JSON; to count one of its fields, add --field NAME",
            Self::Table => "looks like a table; to count one of its columns, add --field NAME",
            Self::Html => "looks like HTML; to leave out its tags, give --skip a file with <[^>]*>",
            Self::Utf8 => "looks like UTF-8",
        }
    }
}

pub fn decide(file: &Candidate, options: &Options) -> Decision {
    let decision = match identify(file, options) {
        _ if file.is_picked && file.name.ends_with(b"._COPYING_") => {
            Decision::Refuse(Refusal::BeingCopied)
        }
        Ok(Some(Kind::Compressed(codec))) => Decision::Decompress(codec),
        Ok(Some(Kind::Archive(archive))) => Decision::Enter(archive),
        Ok(Some(Kind::OtherArchive(name))) if !file.is_picked => Decision::PassClosed(name),
        _ if !file.is_picked => Decision::Pass,
        _ if needs_foreign_codec(file, options) => Decision::DecompressForeign,
        kind => kind
            .and_then(|kind| read_as(kind, file, options))
            .unwrap_or_else(Decision::Refuse),
    };
    match file.access {
        Access::Lines => fit_to_lines(decision, file, options),
        _ => decision,
    }
}

/// Weighs the signature against the name. `None` is a file that neither gives away.
fn identify(file: &Candidate, options: &Options) -> Result<Option<Kind>, Refusal> {
    let (signed, promised) = (Kind::of_content(file.head), Kind::of_name(file.name));
    if options.format == Some(Format::Counts) && head::holds_counts(file.head) {
        // A container that stores its bytes as they are also looks like counts.
        let is_container = signed == promised || is_sound_tar(file.head);
        return Ok(signed.filter(|_| is_container));
    }
    let has_bom = encoding_rs::Encoding::for_bom(file.head).is_some();
    let is_text = has_bom || head::reads_as_text(file.head, options.encoding);
    let is_declared = options
        .format
        .is_some_and(|format| format != Format::Counts);
    match (signed, promised) {
        (Some(_), _) if has_bom => Ok(None),
        (Some(kind), _) => Ok(Some(kind)),
        (None, None) => Ok(None),
        // A split that starts inside its file shows no head.
        (None, Some(kind)) if file.access == Access::Lines && !is_declared => Ok(Some(kind)),
        (None, Some(_)) if is_declared && (is_text || file.access == Access::Lines) => Ok(None),
        (None, Some(kind)) if is_text => Err(Refusal::Misnamed(kind)),
        (None, Some(kind @ Kind::Compressed(codec))) if codec != Codec::Zlib => {
            Err(Refusal::Misnamed(kind))
        }
        (None, Some(kind)) => Ok(Some(kind)),
    }
}

/// Hadoop's own formats for Snappy and LZ4 have no signature, unlike those of the usual tools.
fn needs_foreign_codec(file: &Candidate, options: &Options) -> bool {
    file.access == Access::WithForeignCodec
        && matches!(Kind::of_content(file.head), None | Some(Kind::Other(_)))
        && !matches!(Kind::of_name(file.name), Some(Kind::Compressed(_)))
        && (file.head.is_empty()
            || has_binary_header(file.head)
            || !head::reads_as_text(file.head, options.encoding))
}

/// Decides for a file that is neither decompressed nor entered.
fn read_as(kind: Option<Kind>, file: &Candidate, options: &Options) -> Result<Decision, Refusal> {
    match (kind, options.format) {
        (Some(kind @ (Kind::OtherCodec(_) | Kind::OtherArchive(_))), _) => {
            Err(Refusal::Unreadable(kind))
        }
        (Some(Kind::Parquet), None) | (Some(Kind::Parquet) | None, Some(Format::Parquet)) => {
            let reading = Reading {
                layout: Layout::Parquet,
                encoding: None,
                is_splittable: true,
            };
            Ok(Decision::Read(reading, None))
        }
        // A record's length is in bytes of UTF-8, so no label applies.
        (Some(Kind::Warc), None) | (Some(Kind::Warc) | None, Some(Format::Wet)) => {
            let reading = Reading {
                layout: Layout::Wet,
                encoding: None,
                is_splittable: false,
            };
            Ok(Decision::Read(reading, None))
        }
        (Some(kind), _) if !options.is_all_text() => Err(Refusal::Unreadable(kind)),
        _ => read_as_text(file, options),
    }
}

/// Decides for plain text, and for the formats that are written as text.
fn read_as_text(file: &Candidate, options: &Options) -> Result<Decision, Refusal> {
    let is_counts = options.format == Some(Format::Counts);
    // The first word of counts may look like a BOM.
    let head = if is_counts && head::holds_counts(file.head) {
        &[]
    } else {
        file.head
    };
    let text = Head::decode(head, options.encoding)?;
    if !is_counts && !options.is_all_text() && text.is_binary() {
        return Err(Refusal::Binary);
    }
    if options.needs_characters && text.is_in_unknown_encoding() {
        return Err(Refusal::UnknownEncoding);
    }
    let layout = match options
        .format
        .unwrap_or_else(|| format_by_name(file.name, options))
    {
        Format::Json if text.is_json_stream() => Layout::JsonStream,
        Format::Json => Layout::JsonLines,
        Format::Csv => Layout::Table { has_quotes: true },
        Format::Tsv => Layout::Table { has_quotes: false },
        Format::Text | Format::Lines | Format::Counts | Format::Parquet | Format::Wet => {
            Layout::Text
        }
    };
    // Only a reader that starts at the top of a table knows which line ends lie within quotes. In
    // an encoding that is compatible with ASCII, the byte of LF is never part of another character.
    let is_splittable = (layout == Layout::JsonLines
        || (layout == Layout::Text && !options.needs_whole_text()))
        && text
            .encoding
            .is_none_or(|encoding| encoding.is_ascii_compatible());
    let doubt = if text.is_utf8_under_another_label() {
        Some(Doubt::Utf8)
    } else if layout == Layout::Text && options.format.is_none() {
        doubt_about_plain_text(file.name, &text)
            .filter(|&doubt| doubt != Doubt::Html || !options.deletes_patterns)
    } else {
        None
    };
    let encoding = text
        .encoding
        .filter(|&encoding| encoding != UTF_8 || options.encoding.is_some());
    Ok(Decision::Read(
        Reading {
            layout,
            encoding,
            is_splittable,
        },
        doubt,
    ))
}

fn format_by_name(name: &[u8], options: &Options) -> Format {
    let has_dialect = options.table != TableDialect::default();
    let has_fields = options.fields.are_named || has_dialect;
    match &*suffix(name) {
        "json" | "jsonl" | "ndjson" | "jl" | "jsonlines" => Format::Json,
        "csv" if has_fields => Format::Csv,
        "tsv" if has_fields => Format::Tsv,
        // Hive and MySQL give their files no such suffix, and put no quotes around cells.
        _ if matches!(options.table.delimiter, Some(b'\t' | 1)) => Format::Tsv,
        _ if has_dialect => Format::Csv,
        _ if has_fields => Format::Json,
        _ => Format::Text,
    }
}

fn doubt_about_plain_text(name: &[u8], text: &Head) -> Option<Doubt> {
    match &*suffix(name) {
        "csv" | "tsv" => Some(Doubt::Table),
        "html" | "htm" | "xhtml" => Some(Doubt::Html),
        _ if text.looks_like_html() => Some(Doubt::Html),
        _ if text.looks_like_json() => Some(Doubt::Json),
        _ => None,
    }
}

/// Refuses what does not survive being cut into lines.
fn fit_to_lines(decision: Decision, file: &Candidate, options: &Options) -> Decision {
    let is_utf16 = |encoding| encoding == Some(UTF_16LE) || encoding == Some(UTF_16BE);
    let what = match decision {
        _ if !file.is_picked => return Decision::Pass,
        Decision::Decompress(codec) => codec.description(),
        Decision::Enter(archive) => Kind::Archive(archive).description(),
        Decision::Read(reading, _) if is_utf16(reading.encoding) => "UTF-16",
        Decision::Read(reading, doubt) => match reading.layout {
            Layout::Table { .. } => "a table",
            Layout::Parquet => "Parquet",
            Layout::Text if options.needs_whole_text() => {
                "plain text that is needed whole, by --documents or --join-lines"
            }
            Layout::Wet => "a WET file",
            Layout::JsonStream => "JSON that is not an object a line",
            Layout::JsonLines
                if suffix(file.name) == "json"
                    && options.format.is_none()
                    && !options.fields.are_named =>
            {
                return Decision::Refuse(Refusal::JsonInLines);
            }
            // The other splits cannot see a BOM, so this one must not heed it either.
            _ => {
                return Decision::Read(
                    Reading {
                        encoding: options.encoding,
                        ..reading
                    },
                    doubt,
                );
            }
        },
        _ => return decision,
    };
    Decision::Refuse(Refusal::CutIntoLines(what))
}
