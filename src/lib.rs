//! The code of the four programs. It serves them alone, and promises no API.
//!
//! ```text
//! wc-map:     input -> blocks -> words -> [n-grams] -> [table] -> records -> stdout
//!                        (sort, or Hadoop's shuffle)
//! wc-reduce:  input -> blocks -> records -> sum -> [report] -> stdout
//!
//! input:      find -> decompress -> decode -> fields -> blocks
//! ```
//!
//! docs/architecture.md has a map of the modules, and a glossary.
//!
//! Data flows one way. `cli` and `hadoop` turn arguments and the environment into plain settings,
//! `map` and `reduce` connect the stages, and the stages know nothing of any of them.

mod batch;
mod budget;
pub mod cli;
mod count;
mod hadoop;
mod identity;
mod input;
mod map;
mod progress;
mod record;
mod reduce;
mod report;
mod sum;
mod table;
mod temporary;
mod threads;
mod varint;
mod words;

#[cfg(test)]
mod properties;

/// A word has at most so many bytes. So has a record or a line, where those are held whole.
const MAX_WORD: usize = 64 << 20;

/// Returns as much of some input as belongs in an error message.
fn excerpt(bytes: &[u8]) -> &bstr::BStr {
    bytes[..bytes.len().min(40)].into()
}

/// Returns the error for input that this build cannot read.
#[cfg(not(all(
    feature = "dictionaries",
    feature = "parquet",
    feature = "regex",
    feature = "zstd"
)))]
fn missing_feature(feature: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "this build lacks the Cargo feature `{feature}`; install it with its default features"
    )
}
