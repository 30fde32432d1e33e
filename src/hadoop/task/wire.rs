//! The separators between word and count on a task's pipes.
//!
//! Hadoop takes everything before a line's first separator as the key. A word that holds the
//! separator is therefore shuffled by its first part, and its records are not brought together.

use anyhow::{Result, bail, ensure};

use super::Task;
use crate::record::Sink;

const MAP_OUTPUT: &str = "stream.map.output.field.separator";
const REDUCE_INPUT: &str = "stream.reduce.input.field.separator";
const REDUCE_OUTPUT: &str = "stream.reduce.output.field.separator";

fn space_flags() -> String {
    format!("-D '{MAP_OUTPUT}= ' -D '{REDUCE_INPUT}= ' -D '{REDUCE_OUTPUT}= '")
}

fn key_flags(fields: usize) -> String {
    format!(
        "-D stream.num.map.output.key.fields={fields} -D stream.num.reduce.output.key.fields={fields}"
    )
}

/// This says what a reducer or combiner reads and writes.
#[derive(Clone, Copy)]
pub struct Wire {
    pub input: u8,
    pub output: u8,
    /// Separators at which Hadoop cuts, or has cut, a key.
    cut_at: [u8; 2],
    /// Whether the job's keys are two fields: a word and a group.
    has_groups: bool,
}

impl Wire {
    /// Lets through only the keys that this wire carries whole.
    pub fn guard(self, next: impl Sink) -> impl Sink {
        Guard { wire: self, next }
    }
}

struct Guard<S> {
    wire: Wire,
    next: S,
}

impl<S: Sink> Sink for Guard<S> {
    fn add(&mut self, key: &[u8], count: u64) -> Result<()> {
        let Wire {
            cut_at, has_groups, ..
        } = self.wire;
        let separators = memchr::memchr2_iter(cut_at[0], cut_at[1], key).count();
        let shown = crate::excerpt(key);
        if has_groups {
            ensure!(
                separators == 1,
                "the key {shown:?} is not a word and a group, so its total would be wrong; leave out {}",
                key_flags(2)
            );
        } else {
            ensure!(
                separators == 0,
                "the word {shown:?} holds the job's field separator, so its total would be wrong; \
                 for groups, add {}; for words with TABs, add {}",
                key_flags(2),
                space_flags()
            );
        }
        self.next.add(key, count)
    }

    fn finish(&mut self) -> Result<()> {
        self.next.finish()
    }
}

/// What a mapper's keys can hold beside the characters of a word.
#[derive(Clone, Copy)]
pub struct Keys {
    pub hold_tabs: bool,
    pub hold_spaces: bool,
    pub have_groups: bool,
}

impl Task {
    /// Returns the separator for a mapper to write.
    pub fn map_separator(self, keys: Keys) -> Result<u8> {
        if keys.have_groups {
            ensure!(
                self.key_fields()? == 2,
                "groups need keys of two fields; add {}",
                key_flags(2)
            );
        } else {
            ensure!(
                self.key_fields_of("map") == Some(1),
                "the job would take the count for part of the word; add {}",
                key_flags(1)
            );
        }
        let separator = self.separator(MAP_OUTPUT)?;
        ensure!(
            !(keys.hold_spaces || keys.have_groups)
                || (separator == b'\t' && self.separator(REDUCE_OUTPUT)? == b'\t'),
            "n-grams, phrases and groups need a TAB as the job's field separator; leave out {}",
            space_flags()
        );
        if keys.hold_tabs && self.reducers() != Some(0) {
            let combiner_is_safe = !self.has_combiner() || self.separator(REDUCE_OUTPUT)? == b' ';
            ensure!(
                separator == b' ' && combiner_is_safe,
                "--split space needs a space as the job's field separator; add {}",
                space_flags()
            );
        }
        Ok(separator)
    }

    pub fn reduce_wire(self) -> Result<Wire> {
        let has_groups = self.key_fields()? == 2;
        self.require_text_pipes("reduce")?;
        let (map_output, output) = (self.separator(MAP_OUTPUT)?, self.separator(REDUCE_OUTPUT)?);
        // A reducer's line that is cut at a TAB is put together again in the part file.
        let output_is_cut = self.has_combiner() || output != b'\t';
        Ok(Wire {
            input: self.separator(REDUCE_INPUT)?,
            output,
            has_groups,
            cut_at: [map_output, if output_is_cut { output } else { map_output }],
        })
    }

    fn separator(self, setting: &str) -> Result<u8> {
        match self.get(setting).as_deref() {
            None | Some("\t") => Ok(b'\t'),
            Some(" ") => Ok(b' '),
            Some(other) => bail!(
                "{setting} is {other:?}, which words can hold; leave it out, or use {}",
                space_flags()
            ),
        }
    }

    fn key_fields_of(self, phase: &str) -> Option<usize> {
        let setting = format!("stream.num.{phase}.output.key.fields");
        self.get(&setting)
            .map_or(Some(1), |_| self.number(&setting))
    }

    /// How many fields a key has. A combiner's output is cut by the reducer's setting, so the two
    /// phases have to agree.
    fn key_fields(self) -> Result<usize> {
        match (self.key_fields_of("map"), self.key_fields_of("reduce")) {
            (Some(map @ (1 | 2)), Some(reduce)) if map == reduce => Ok(map),
            _ => bail!(
                "the job's keys must have the same fields in both phases; for groups, add {}, and otherwise leave both out",
                key_flags(2)
            ),
        }
    }
}
