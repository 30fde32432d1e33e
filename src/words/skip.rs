//! Deletes the matches of patterns from each line, as the Hadoop tutorial's WordCount v2.0 does.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use regex_automata::meta::Cache;

use super::Pieces;
use super::damaged::{self, Part};
use super::normalize::{compose, to_lowercase};
use super::pattern::{Pattern, TooSlow};
use crate::input::Passage;
use crate::input::list::List;
use crate::threads::lock;

pub struct Skip {
    patterns: Vec<Pattern>,
    lowercase: bool,
    /// Whether a segmenter follows, for which equivalent spellings are the same text.
    segments: bool,
    /// A cache per pattern, for each thread that is between blocks. They are slow to warm up.
    idle_caches: Mutex<Vec<Vec<Cache>>>,
}

const TOO_SLOW: &str = "a --skip pattern reads this long line again for every match; give each of \
                        its alternatives a line of its own, or limit its repeats, as in {0,200}";

impl Skip {
    /// `None` if there is no pattern.
    pub fn load(
        lists: &[PathBuf],
        lowercase: bool,
        segments: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let mut patterns = Vec::new();
        for path in lists {
            warnings.extend(List::read(path)?.for_each_entry(|entry| {
                let entry = if segments {
                    compose(entry)
                } else {
                    entry.into()
                };
                let pattern = Pattern::new(&entry)?;
                let is_idle = lowercase && pattern.needs_capitals();
                patterns.push(pattern);
                Ok(is_idle
                    .then_some("this needs a capital letter, so with --lowercase it never matches"))
            })?);
        }
        Ok((!patterns.is_empty()).then_some(Self {
            patterns,
            lowercase,
            segments,
            idle_caches: Mutex::default(),
        }))
    }

    /// Appends what is left of each of the passage's lines, and LF.
    pub fn apply(&self, passage: Passage, pieces: Pieces, kept: &mut Vec<u8>) -> Result<()> {
        let idle = || lock(&self.idle_caches);
        let caches = idle().pop();
        let mut caches =
            caches.unwrap_or_else(|| self.patterns.iter().map(Pattern::create_cache).collect());
        let (mut lowered, mut rest) = (String::new(), Vec::new());
        for (offset, line) in lines(passage.text()) {
            let start = kept.len();
            let text = simdutf8::basic::from_utf8(line);
            match text {
                Ok(text) => self.append(Part::Text(text), &mut lowered, kept),
                Err(_) => (self.parts(line, pieces))
                    .for_each(|part| self.append(part, &mut lowered, kept)),
            }
            for (pattern, cache) in self.patterns.iter().zip(&mut caches) {
                let line = &kept[start..];
                let spared = text.is_err().then(|| self.raw_ranges(line, pieces));
                let spared = spared.as_deref().unwrap_or_default();
                let tail = delete_matches(pattern, cache, line, spared, &mut rest);
                let tail =
                    tail.map_err(|TooSlow| anyhow!("{}: {TOO_SLOW}", passage.location(offset)))?;
                if tail > 0 {
                    kept.splice(start..start + tail, rest.drain(..));
                }
            }
            kept.push(b'\n');
        }
        idle().push(caches);
        Ok(())
    }

    fn append(&self, part: Part, lowered: &mut String, kept: &mut Vec<u8>) {
        let Part::Text(mut text) = part else {
            return kept.extend(part.bytes());
        };
        if self.lowercase {
            text = to_lowercase(text, lowered);
        }
        match self.segments {
            true => kept.extend(compose(text).as_bytes()),
            false => kept.extend(text.as_bytes()),
        }
    }

    /// The whole line, divided into text and what the rules will count as raw bytes.
    fn parts<'a>(&self, line: &'a [u8], pieces: Pieces) -> impl Iterator<Item = Part<'a>> {
        let is_separator = move |byte: &u8| pieces.separators().contains(byte);
        let runs = line.chunk_by(move |a, b| is_separator(a) == is_separator(b));
        runs.flat_map(|run| {
            let is_raw = !self.segments && str::from_utf8(run).is_err();
            let text = if is_raw { &[] } else { run };
            damaged::parts(text).chain(is_raw.then_some(Part::Raw(run)))
        })
    }

    fn raw_ranges(&self, line: &[u8], pieces: Pieces) -> Vec<Range<usize>> {
        let mut end = 0;
        let ranges = self.parts(line, pieces).filter_map(|part| {
            let start = end;
            end += part.bytes().len();
            matches!(part, Part::Raw(_)).then_some(start..end)
        });
        ranges.collect()
    }
}

/// Appends to `rest` what lies before and between the matches that touch nothing `spared`.
/// Returns where the last of them ends.
fn delete_matches(
    pattern: &Pattern,
    cache: &mut Cache,
    line: &[u8],
    spared: &[Range<usize>],
    rest: &mut Vec<u8>,
) -> Result<usize, TooSlow> {
    let mut spared = spared.iter().peekable();
    let mut tail = 0;
    pattern.for_each_match(line, Some(cache), |found| {
        while spared.next_if(|raw| raw.end <= found.start).is_some() {}
        if spared.peek().is_none_or(|raw| raw.start >= found.end) {
            rest.extend(&line[tail..found.start]);
            tail = found.end;
        }
    })?;
    Ok(tail)
}

/// Yields each line after its offset. Lines end as they do for Hadoop: at LF, CRLF or a lone CR.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (at, text.get(at..).filter(|rest| !rest.is_empty())?);
        let len = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        at += len + 1 + usize::from(rest[len..].starts_with(b"\r\n"));
        Some((start, &rest[..len]))
    })
}
