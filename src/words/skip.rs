//! Deletes the matches of patterns from each line, as the Hadoop tutorial's WordCount v2.0 does.
//!
//! With `--lowercase` the patterns see the line in lower case. A dictionary still has to see its
//! capitals, since it knows `T恤` and not `t恤`. So there are two copies of the line, with each
//! character at the same offset, and each match is deleted from both.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use regex_automata::meta::Cache;

use super::Pieces;
use super::damaged::{self, Fragment};
use super::normalize::{compose, fold_case, to_lowercase};
use super::pattern::{Pattern, TooSlow};
use crate::batch::Span;
use crate::input::Passage;
use crate::input::list::List;
use crate::threads::lock;

pub struct Skip {
    patterns: Vec<Pattern>,
    lowercase: bool,
    /// Whether a segmenter follows, for which equivalent spellings are the same text.
    segments: bool,
    /// Each thread that is between blocks leaves its caches here, since they are slow to warm up.
    idle_caches: Mutex<Vec<Vec<Cache>>>,
}

const TOO_SLOW: &str = "a --skip pattern reads this long line again for every match; give each of \
                        its alternatives a line of its own, or limit its repeats, as in {0,200}";

impl Skip {
    /// Returns `None` if there is no pattern.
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
                let problem = if pattern.needs(|c| matches!(c, '\n' | '\r')) {
                    Some("this needs a line end, which no line holds, so it never matches")
                } else if lowercase && pattern.needs_capitals() {
                    Some("this needs a capital letter, so with --lowercase it never matches")
                } else {
                    None
                };
                patterns.push(pattern);
                Ok(problem)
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
        let (mut seen, mut scratch, mut matches) = (Vec::new(), String::new(), Vec::new());
        for (offset, line) in lines(passage.text()) {
            let start = kept.len();
            seen.clear();
            let mut append = |fragment| self.append(fragment, &mut scratch, &mut seen, kept);
            let text = simdutf8::basic::from_utf8(line);
            match text {
                Ok(text) => append(Fragment::Text(text)),
                Err(_) => self.fragments(line, pieces).for_each(append),
            }
            for (pattern, cache) in self.patterns.iter().zip(&mut caches) {
                let spared = text.is_err().then(|| self.raw_ranges(&seen, pieces));
                find_matches(
                    pattern,
                    cache,
                    &seen,
                    &spared.unwrap_or_default(),
                    &mut matches,
                )
                .map_err(|TooSlow| anyhow!("{}: {TOO_SLOW}", passage.location(offset)))?;
                delete(&matches, &mut seen, 0);
                if self.keeps_capitals() {
                    delete(&matches, kept, start);
                }
            }
            if !self.keeps_capitals() {
                kept.extend_from_slice(&seen);
            }
            kept.push(b'\n');
        }
        idle().push(caches);
        Ok(())
    }

    fn keeps_capitals(&self) -> bool {
        self.segments && self.lowercase
    }

    /// Appends the fragment to the line that the patterns see, and to `kept` if that is another one.
    fn append(
        &self,
        fragment: Fragment,
        scratch: &mut String,
        seen: &mut Vec<u8>,
        kept: &mut Vec<u8>,
    ) {
        let Fragment::Text(text) = fragment else {
            if self.keeps_capitals() {
                kept.extend(fragment.bytes());
            }
            return seen.extend(fragment.bytes());
        };
        let mut text = if self.segments {
            compose(text)
        } else {
            text.into()
        };
        if self.keeps_capitals() {
            if !text.is_ascii() && text.contains(changes_length) {
                text = lower_where_length_changes(&text).into();
            }
            kept.extend(text.as_bytes());
        }
        let text = if self.lowercase {
            to_lowercase(&text, scratch)
        } else {
            &text
        };
        seen.extend(text.as_bytes());
    }

    /// Divides the whole line into text and what the rules will count as raw bytes.
    fn fragments<'a>(&self, line: &'a [u8], pieces: Pieces) -> impl Iterator<Item = Fragment<'a>> {
        let is_separator = move |byte: &u8| pieces.separators().contains(byte);
        let stretches = line.chunk_by(move |a, b| is_separator(a) == is_separator(b));
        stretches.flat_map(|stretch| {
            let is_raw = !self.segments && str::from_utf8(stretch).is_err();
            let text = if is_raw { &[] } else { stretch };
            damaged::fragments(text).chain(is_raw.then_some(Fragment::Raw(stretch)))
        })
    }

    fn raw_ranges(&self, line: &[u8], pieces: Pieces) -> Vec<Range<usize>> {
        let mut end = 0;
        let ranges = self.fragments(line, pieces).filter_map(|fragment| {
            let start = end;
            end += fragment.bytes().len();
            matches!(fragment, Fragment::Raw(_)).then_some(start..end)
        });
        ranges.collect()
    }
}

/// Whether the lower case takes more or fewer bytes, as it does for ẞ, and first for İ.
fn changes_length(c: char) -> bool {
    c >= 'İ'
        && c.is_uppercase()
        && c.to_lowercase().map(char::len_utf8).sum::<usize>() != c.len_utf8()
}

fn lower_where_length_changes(text: &str) -> String {
    let spell = |c: char| {
        if changes_length(c) {
            fold_case(&c.to_string())
        } else {
            c.into()
        }
    };
    text.chars().map(spell).collect()
}

/// Lists the matches that touch nothing `spared`. A line has at most 64 MiB, so offsets fit a span.
fn find_matches(
    pattern: &Pattern,
    cache: &mut Cache,
    line: &[u8],
    spared: &[Range<usize>],
    matches: &mut Vec<Span>,
) -> Result<(), TooSlow> {
    let mut spared = spared.iter().peekable();
    matches.clear();
    pattern.for_each_match(line, Some(cache), |found| {
        while spared.next_if(|raw| raw.end <= found.start).is_some() {}
        if spared.peek().is_none_or(|raw| raw.start >= found.end) {
            matches.push([found.start as u32, found.end as u32]);
        }
    })
}

/// Deletes the matches from the line that lies at `line_start` and ends the text.
fn delete(matches: &[Span], text: &mut Vec<u8>, line_start: usize) {
    let line = &mut text[line_start..];
    let mut deleted = 0;
    for (number, &[start, end]) in matches.iter().enumerate() {
        let next = matches
            .get(number + 1)
            .map_or(line.len(), |next| next[0] as usize);
        deleted += (end - start) as usize;
        line.copy_within(end as usize..next, end as usize - deleted);
    }
    text.truncate(text.len() - deleted);
}

/// Yields the offset and the text of each line. Lines end as they do for Hadoop: at LF, CRLF or a lone CR.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (at, text.get(at..).filter(|rest| !rest.is_empty())?);
        let len = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        at += len + 1 + usize::from(rest[len..].starts_with(b"\r\n"));
        Some((start, &rest[..len]))
    })
}
