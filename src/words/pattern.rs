//! One regular expression of `--skip` or `--pattern`.

use std::ops::Range;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;
use regex_automata::Input;
use regex_automata::meta::{Cache, Regex};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::lookahead::Lookahead;

/// Searches run unwatched until, at their worst, they could have read the line this many times
/// and `UNWATCHED_BYTES` more. Nearly all lines are done by then.
const UNWATCHED_PASSES: usize = 8;
const UNWATCHED_BYTES: usize = 64 << 10;

pub struct Pattern {
    syntax: Hir,
    regex: Regex,
    lookahead: OnceLock<Option<Lookahead>>,
}

/// The line would take time that grows with the square of its length.
#[derive(Debug)]
pub struct TooSlow;

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self> {
        // Java reads `\<` and `\>` as the characters; the regex crate would read word boundaries.
        let parts = pattern.split(r"\\");
        let parts = parts.map(|part| part.replace(r"\<", "<").replace(r"\>", ">"));
        let pattern = parts.collect::<Vec<_>>().join(r"\\");
        let syntax = ParserBuilder::new().utf8(false).build().parse(&pattern);
        let syntax = syntax.map_err(|error| {
            let report = error.to_string();
            let cause = report.lines().last().unwrap_or_default();
            let cause = cause.trim_start_matches("error: ");
            anyhow!("bad regular expression: {cause}")
        })?;
        let regex = Regex::builder()
            .configure(Regex::config().utf8_empty(false))
            .build_from_hir(&syntax)
            .map_err(|_| anyhow!("bad regular expression: too large"))?;
        Ok(Self {
            syntax,
            regex,
            lookahead: OnceLock::new(),
        })
    }

    pub fn create_cache(&self) -> Cache {
        self.regex.create_cache()
    }

    /// Whether every match holds a capital letter.
    pub fn needs_capitals(&self) -> bool {
        self.needs(|c| c.to_lowercase().ne([c]))
    }

    /// Whether every match holds a character of this kind.
    pub fn needs(&self, is_of_kind: fn(char) -> bool) -> bool {
        needs(&self.syntax, is_of_kind)
    }

    /// Calls `visit` with each match that is not empty. Without a `cache`, each search borrows one.
    pub fn for_each_match(
        &self,
        line: &[u8],
        mut cache: Option<&mut Cache>,
        mut visit: impl FnMut(Range<usize>),
    ) -> Result<(), TooSlow> {
        let longest = self.syntax.properties().maximum_len();
        let mut unwatched = UNWATCHED_PASSES * line.len() + UNWATCHED_BYTES;
        let (mut from, mut search) = (0, None);
        while from < line.len() {
            let mut horizon = line.len();
            unwatched = unwatched.saturating_sub(line.len() - from);
            if unwatched == 0 && longest.is_none() {
                let lookahead = self
                    .lookahead
                    .get_or_init(|| Lookahead::new(&self.syntax).ok());
                let lookahead = lookahead.as_ref().ok_or(TooSlow)?;
                let search = search.get_or_insert_with(|| lookahead.search(line));
                horizon = search.horizon(from).ok_or(TooSlow)?;
            }
            let input = Input::new(line).range(from..horizon);
            let found = match &mut cache {
                Some(cache) => self.regex.search_with(cache, &input),
                None => self.regex.search(&input),
            };
            let Some(found) = found else {
                break;
            };
            from = found.end() + usize::from(found.is_empty());
            if !found.is_empty() {
                visit(found.range());
            }
        }
        Ok(())
    }
}

fn needs(syntax: &Hir, is_of_kind: fn(char) -> bool) -> bool {
    let part_needs = |part: &Hir| needs(part, is_of_kind);
    match syntax.kind() {
        HirKind::Literal(literal) => literal.0.chars().any(is_of_kind),
        HirKind::Class(Class::Unicode(class)) => {
            let mut members = class.iter().flat_map(|range| range.start()..=range.end());
            members.all(is_of_kind)
        }
        HirKind::Class(Class::Bytes(class)) => {
            let mut members = class.iter().flat_map(|range| range.start()..=range.end());
            members.all(|byte| byte.is_ascii() && is_of_kind(byte.into()))
        }
        HirKind::Repetition(repetition) => repetition.min > 0 && part_needs(&repetition.sub),
        HirKind::Capture(group) => part_needs(&group.sub),
        HirKind::Concat(parts) => parts.iter().any(part_needs),
        HirKind::Alternation(parts) => parts.iter().all(part_needs),
        HirKind::Empty | HirKind::Look(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::properties::config(48))]

        #[test]
        fn watched_searches_find_what_plain_ones_do(
            pattern in proptest::sample::select(&[
                "<[^>]*>|[<a]", "a*", "(ab)*c|b", "<.*?>|é+", "a+$|<", r"\ba+\b|<b*", "^a+|(?-u:\\b)b+",
                "a(..)*c|a", "|a+", "[ab<]*a[ab<]{14}c|b",
            ][..]),
            line in "([ab< é]{200,900}[>c]?){3,6}|[ab<]{5000}",
        ) {
            let pattern = Pattern::new(pattern).unwrap();
            let plain = pattern.regex.find_iter(&line).filter(|found| !found.is_empty());
            let plain: Vec<_> = plain.map(|found| found.range()).collect();
            let mut found = Vec::new();
            pattern.for_each_match(line.as_bytes(), None, |range| found.push(range)).unwrap();
            prop_assert_eq!(found, plain);
        }
    }
}
