//! Gets the file's text back from what Streaming writes to a mapper.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Result, bail, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::Task;
use crate::input::{BLOCK_SIZE, Reader};

const KEY_SEPARATOR: &str = "stream.map.input.field.separator";

const UTF_16_REFUSAL: &str = "the input is UTF-16, which Hadoop cuts in the middle of characters; \
                              convert it first: iconv -f UTF-16 -t UTF-8";

#[derive(Clone, Copy)]
pub enum Framing {
    Lines {
        from_file_start: bool,
    },
    /// Each line comes after its byte offset and this separator.
    Offsets {
        separator: u8,
    },
}

impl Task {
    /// Decided from the settings alone. `needs_exact_lines` says that the words would change if a
    /// line gained a TAB at its end, or if a record held several lines.
    pub fn framing(
        self,
        encoding: Option<&'static Encoding>,
        needs_exact_lines: bool,
    ) -> Result<Framing> {
        let is_utf16 = encoding.is_some_and(|e| e == UTF_16LE || e == UTF_16BE);
        ensure!(!is_utf16, UTF_16_REFUSAL);
        self.require_text_pipes("map")?;
        let framing = self.framing_of_format(needs_exact_lines)?;
        let has_offsets = matches!(framing, Framing::Offsets { .. });
        ensure!(
            self.get("textinputformat.record.delimiter").is_none()
                || !(has_offsets || needs_exact_lines),
            "cannot tell where records end; leave out -D textinputformat.record.delimiter"
        );
        Ok(framing)
    }

    fn framing_of_format(self, needs_exact_lines: bool) -> Result<Framing> {
        const PLAIN: &str = "TextInputFormat";
        let class = self.get("mapred.input.format.class");
        let format = class.as_deref().map_or(PLAIN, |class| {
            (class.strip_prefix("org.apache.hadoop.mapred.")).unwrap_or(class)
        });
        let lines = Framing::Lines {
            from_file_start: self.number("mapreduce.map.input.start").unwrap_or(0) == 0,
        };
        let ignore_key = self.flag("stream.map.input.ignoreKey");
        if ignore_key.unwrap_or(format == PLAIN) {
            return Ok(lines);
        }
        let separator = self.get(KEY_SEPARATOR).unwrap_or("\t".into());
        match format {
            PLAIN | "lib.CombineTextInputFormat" | "lib.NLineInputFormat" => {
                match *separator.as_bytes() {
                    [separator] if !separator.is_ascii_digit() && separator != b'\n' => {
                        Ok(Framing::Offsets { separator })
                    }
                    _ => bail!(
                        "cannot tell offsets from text; add -D stream.map.input.ignoreKey=true"
                    ),
                }
            }
            _ if needs_exact_lines || !self.keys_end_at_whitespace() => bail!(
                "cannot tell where a key of {format} ends; use TextInputFormat, \
                 or add -D stream.map.input.ignoreKey=true to count the values alone"
            ),
            "KeyValueTextInputFormat" => Ok(lines),
            _ if ignore_key == Some(false) => Ok(lines),
            _ => bail!(
                "cannot tell whether the keys of {format} are text; add \
                 -D stream.map.input.ignoreKey=true to leave them out, or =false to count them"
            ),
        }
    }

    /// Hadoop takes out one separator after a key and puts in another.
    fn keys_end_at_whitespace(self) -> bool {
        let settings = [
            KEY_SEPARATOR,
            "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
            "key.value.separator.in.input.line",
        ];
        let mut separators = settings.iter().filter_map(|setting| self.get(setting));
        separators.all(|separator| matches!(&*separator, "\t" | " "))
    }

    /// Refuses typed bytes and raw bytes on the pipes of the `map` or `reduce` phase.
    pub(super) fn require_text_pipes(self, phase: &str) -> Result<()> {
        for (pipe, class) in [
            ("input.writer", "InputWriter"),
            ("output.reader", "OutputReader"),
        ] {
            let setting = format!("stream.{phase}.{pipe}.class");
            let text = format!("org.apache.hadoop.streaming.io.Text{class}");
            if let Some(other) = self.get(&setting).filter(|value| *value != text) {
                bail!(
                    "{setting} is {other}, but only text can be read and written; leave out -io, \
                     or use -D stream.{phase}.input=text -D stream.{phase}.output=text"
                );
            }
        }
        Ok(())
    }
}

impl Framing {
    pub fn strip<'a>(self, mut stdin: Reader<'a>) -> io::Result<Reader<'a>> {
        match self {
            Self::Lines { from_file_start } => {
                let mut start = Vec::new();
                stdin.by_ref().take(2).read_to_end(&mut start)?;
                if from_file_start {
                    refuse_utf16(&start)?;
                }
                Ok(Box::new(io::Cursor::new(start).chain(stdin)))
            }
            Self::Offsets { separator } => Ok(Box::new(WithoutOffsets {
                input: BufReader::with_capacity(BLOCK_SIZE, stdin),
                separator,
                place: Place::LineStart,
            })),
        }
    }
}

fn refuse_utf16(file_start: &[u8]) -> io::Result<()> {
    match file_start {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(io::Error::other(UTF_16_REFUSAL)),
        _ => Ok(()),
    }
}

#[derive(Clone, Copy)]
enum Place {
    LineStart,
    InOffset {
        is_zero: bool,
    },
    /// Combined files follow one another, so any line at offset 0 may start with a BOM.
    FileStart {
        first: Option<u8>,
    },
    InText,
}

/// Holds no line, so a huge one costs no memory.
struct WithoutOffsets<'a> {
    input: BufReader<Reader<'a>>,
    separator: u8,
    place: Place,
}

impl Read for WithoutOffsets<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written == 0 {
            let input = self.input.fill_buf()?;
            let input = &input[..input.len().min(out.len())];
            if input.is_empty() {
                break;
            }
            let mut at = 0;
            while let Some(&byte) = input.get(at) {
                let mut text = 0;
                self.place = match (self.place, byte) {
                    (Place::LineStart, b'0'..=b'9') => Place::InOffset {
                        is_zero: byte == b'0',
                    },
                    (Place::InOffset { .. }, b'0'..=b'9') => {
                        at += input[at + 1..]
                            .iter()
                            .take_while(|b| b.is_ascii_digit())
                            .count();
                        Place::InOffset { is_zero: false }
                    }
                    (Place::InOffset { is_zero }, _) if byte == self.separator => match is_zero {
                        true => Place::FileStart { first: None },
                        false => Place::InText,
                    },
                    (Place::LineStart | Place::InOffset { .. }, _) => {
                        return Err(io::Error::other(
                            "a line does not start with an offset, as the job's settings promise",
                        ));
                    }
                    (Place::FileStart { first: None }, 0xfe | 0xff) => {
                        text = 1;
                        Place::FileStart { first: Some(byte) }
                    }
                    (place, _) => {
                        if let Place::FileStart { first: Some(first) } = place {
                            refuse_utf16(&[first, byte])?;
                        }
                        let end = memchr::memchr(b'\n', &input[at..]);
                        text = end.map_or(input.len() - at, |end| end + 1);
                        end.map_or(Place::InText, |_| Place::LineStart)
                    }
                };
                if text > 0 {
                    out[written..written + text].copy_from_slice(&input[at..at + text]);
                    written += text;
                }
                at += text.max(1);
            }
            self.input.consume(at);
        }
        Ok(written)
    }
}
