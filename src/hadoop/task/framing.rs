//! How Streaming frames the lines that it writes to a mapper.

use anyhow::{Result, bail, ensure};

use super::Task;

const KEY_SEPARATOR: &str = "stream.map.input.field.separator";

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
    /// Decides from the settings alone. `needs_exact_lines` says that the words would change if a line
    /// gained a TAB at its end, or if a record held several lines.
    pub fn framing(self, needs_exact_lines: bool) -> Result<Framing> {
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
            class
                .strip_prefix("org.apache.hadoop.mapred.")
                .unwrap_or(class)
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
            if let Some(other) = self
                .get(&setting)
                .filter(|value| *value != text && !value.starts_with("wordcount."))
            {
                bail!(
                    "{setting} is {other}, but only text can be read and written; leave out -io, \
                     or use -D stream.{phase}.input=text -D stream.{phase}.output=text"
                );
            }
        }
        Ok(())
    }
}
