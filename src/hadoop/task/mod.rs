//! Inside a Streaming task: its settings, its framing, its stderr protocol.

mod blocks;
mod framing;
mod lines;
mod reporter;
mod wire;

use std::env;

pub use blocks::Adaptor;
#[cfg(test)]
pub use framing::Framing;
pub use reporter::DISTINCT_COUNTER;
pub use wire::Keys;

/// Stands for the Streaming task that this process belongs to. The job's settings are in the
/// environment.
#[derive(Clone, Copy)]
pub struct Task(());

impl Task {
    pub fn current() -> Option<Self> {
        let task = Self(());
        let ids = [
            "mapreduce.task.attempt.id",
            "mapreduce.task.id",
            "mapred.task.id",
        ];
        ids.iter().any(|id| task.get(id).is_some()).then_some(task)
    }

    fn get(self, setting: &str) -> Option<String> {
        let value = env::var_os(setting.replace(['.', '-'], "_"))?;
        Some(value.to_string_lossy().into_owned())
    }

    fn number(self, setting: &str) -> Option<usize> {
        self.get(setting)?.trim().parse().ok()
    }

    /// As in Hadoop, anything but `true` and `false` counts as unset.
    fn flag(self, setting: &str) -> Option<bool> {
        self.get(setting)?.trim().to_lowercase().parse().ok()
    }

    /// Returns the words of the job's `map`, `combine` or `reduce` command, if that is a program.
    fn command(self, phase: &str) -> Option<Vec<String>> {
        let encoded = self.get(&format!("stream.{phase}.streamprocessor"))?;
        let encoded = encoded.replace('+', " ");
        let command = percent_encoding::percent_decode_str(&encoded).decode_utf8_lossy();
        Some(split_command(&command))
    }

    /// Whether the phase is `program` itself, with no wrapper that could see what it writes.
    fn runs(self, phase: &str, program: &str) -> bool {
        self.command(phase).is_some_and(|words| {
            let name = words.first().and_then(|p| p.rsplit(['/', '\\']).next());
            name.is_some_and(|name| name.strip_suffix(".exe").unwrap_or(name) == program)
                && !words.iter().any(|word| word.contains('|'))
        })
    }

    /// Whether the class that `setting` names is one of the user's own and not Streaming's.
    fn is_java(self, setting: &str) -> bool {
        let class = self.get(setting);
        class.is_some_and(|class| !class.starts_with("org.apache.hadoop.streaming.Pipe"))
    }

    fn has_java_combiner(self) -> bool {
        self.is_java("mapred.combiner.class") || self.is_java("mapreduce.job.combine.class")
    }

    fn has_combiner(self) -> bool {
        self.command("combine").is_some() || self.has_java_combiner()
    }

    fn reducers(self) -> Option<usize> {
        self.number("mapreduce.job.reduces")
    }

    /// Whether the job's result is sure to be the same if the mapper sums.
    pub fn allows_summing(self) -> bool {
        self.reducers().is_some_and(|reducers| reducers > 0)
            && self.runs("map", "wc-map")
            && self.runs("reduce", "wc-reduce")
            && !self.is_java("mapred.reducer.class")
            && !self.has_java_combiner()
            && (!self.has_combiner() || self.runs("combine", "wc-reduce"))
    }

    /// A combiner on the reduce side has the reducer's environment; only its arguments differ.
    pub fn may_be_combiner(self, arguments: &[String]) -> bool {
        let combiner = self.command("combine");
        self.flag("mapreduce.task.ismap") == Some(true)
            || combiner.is_some_and(|words| words.get(1..) == Some(arguments))
    }

    pub fn has_several_reducers(self) -> bool {
        self.reducers().is_some_and(|reducers| reducers > 1)
    }

    /// Whether the task has the client's machine to itself, and no container.
    pub fn is_alone(self) -> bool {
        self.has_adaptor()
            && self
                .get("mapreduce.framework.name")
                .is_none_or(|name| name == "local")
    }

    /// The process sees all of the node's cores, but only these are its own.
    pub fn vcores(self) -> usize {
        let is_reducer = self.flag("mapreduce.task.ismap") == Some(false);
        let phase = if is_reducer { "reduce" } else { "map" };
        self.number(&format!("mapreduce.{phase}.cpu.vcores"))
            .unwrap_or(1)
            .max(1)
    }
}

/// As Streaming does it: only spaces separate, and a quote groups but also ends a word.
fn split_command(mut command: &str) -> Vec<String> {
    let mut words = Vec::new();
    while let Some(first) = command.chars().next() {
        let is_quote = matches!(first, '\'' | '"');
        let word;
        (word, command) = if is_quote || first == ' ' {
            let rest = &command[1..];
            if is_quote {
                rest.split_once(first).unwrap_or((rest, ""))
            } else {
                ("", rest)
            }
        } else {
            command.split_at(command.find([' ', '\'', '"']).unwrap_or(command.len()))
        };
        words.extend((!word.is_empty()).then(|| word.to_owned()));
    }
    words
}
