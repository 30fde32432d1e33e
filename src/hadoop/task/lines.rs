//! Gets a file's text back from the lines that Streaming writes to a mapper.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use anyhow::{Result, ensure};

use super::Task;
use super::framing::Framing;
use crate::input::{
    Access, BLOCK_SIZE, Candidate, Content, Decision, HEAD, Options, Pick, Reader, Source, decide,
};

impl Task {
    /// Returns a mapper's stdin. The task's file chooses the format by its name, as a path does.
    pub fn lines(self, framing: Framing, options: &Options) -> Result<Source> {
        let file = self
            .get("mapreduce.map.input.file")
            .unwrap_or(Source::STDIN.into());
        let for_opening = options.clone();
        let open = move || Ok(framing.strip(Box::new(io::stdin()), &for_opening));
        if self.has_combined_splits() {
            // Only the first of the files is named, so no name may count.
            ensure!(
                !options.by_file && options.include.is_empty(),
                "--by-file and --include need each file's name, which a combined split hides; use TextInputFormat, or wc-hadoop"
            );
            let label = Some(format!("the files combined with {file}"));
            return Ok(Source {
                label,
                ..Source::new("", None, open)
            });
        }
        // Line numbers count from the start of the split.
        let start = self
            .number("mapreduce.map.input.start")
            .filter(|&start| start > 0);
        Ok(Source {
            label: start.map(|start| format!("{file} from byte {start}")),
            pick: options
                .include
                .pick(file.as_bytes(), file.len())
                .unwrap_or(Pick::Default),
            ..Source::new(file, None, open)
        })
    }

    fn has_combined_splits(self) -> bool {
        self.get("mapred.input.format.class")
            .is_some_and(|class| class.contains("Combine"))
    }
}

impl Framing {
    pub fn strip(self, stdin: Reader<'static>, options: &Options) -> Content {
        match self {
            Self::Lines { from_file_start } => Content::Lines {
                lines: stdin,
                is_start: from_file_start,
            },
            Self::Offsets { separator } => {
                let lines = Box::new(WithoutOffsets {
                    input: BufReader::with_capacity(BLOCK_SIZE, stdin),
                    separator,
                    options: options.clone(),
                    head: Cursor::default(),
                    is_in_line: false,
                });
                Content::Lines {
                    lines,
                    is_start: false,
                }
            }
        }
    }
}

/// Drops the offset in front of each line. It holds no line, so a huge one costs no memory.
struct WithoutOffsets {
    input: BufReader<Reader<'static>>,
    separator: u8,
    options: Options,
    /// The start of a file's first line waits here after it has been looked at.
    head: Cursor<Vec<u8>>,
    is_in_line: bool,
}

impl WithoutOffsets {
    /// Reads up to the text of the next line; false at the end.
    fn start_line(&mut self) -> io::Result<bool> {
        let (mut digits, mut is_file_start) = (0, true);
        loop {
            let byte = self.input.fill_buf()?.first().copied();
            self.input.consume(byte.is_some().into());
            match byte {
                None if digits == 0 => return Ok(false),
                Some(digit @ b'0'..=b'9') => is_file_start &= digit == b'0',
                Some(byte) if byte == self.separator && digits > 0 => break,
                _ => {
                    let problem =
                        "a line does not start with an offset, as the job's settings promise";
                    return Err(io::Error::other(problem));
                }
            }
            digits += 1;
        }
        self.is_in_line = true;
        // Combined files follow one another.
        if is_file_start {
            let mut head = Vec::new();
            self.input
                .by_ref()
                .take(HEAD as u64)
                .read_until(b'\n', &mut head)?;
            let file = Candidate {
                name: b"",
                head: &head,
                is_picked: true,
                access: Access::Lines,
            };
            if let Decision::Refuse(refusal) = decide(&file, &self.options) {
                return Err(io::Error::other(refusal));
            }
            self.is_in_line = !head.ends_with(b"\n");
            self.head = Cursor::new(head);
        }
        Ok(true)
    }
}

impl Read for WithoutOffsets {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written < out.len() {
            let room = &mut out[written..];
            if self.head.position() < self.head.get_ref().len() as u64 {
                written += self.head.read(room)?;
            } else if self.is_in_line {
                let text = self.input.fill_buf()?;
                let text = &text[..text.len().min(room.len())];
                let end = memchr::memchr(b'\n', text);
                let len = end.map_or(text.len(), |end| end + 1);
                room[..len].copy_from_slice(&text[..len]);
                self.input.consume(len);
                self.is_in_line = end.is_none() && len > 0;
                written += len;
            } else if !self.start_line()? {
                break;
            }
        }
        Ok(written)
    }
}
