//! Keeps the search for all of a line's matches linear.
//!
//! One search is linear, but it may read far past its match to rule out a better one:
//! `<[^>]*>|<` reads the rest of the line for every `<`. So before each search of a long line, this
//! steps through the pattern's DFA to find where the match ends, and the search reads no further.
//!
//! The DFA's state is noted at regular offsets. If no match follows, those checkpoints are dead ends:
//! the DFA is deterministic, so a later pass that meets one can stop there. No stretch is then read
//! twice in the same state. Where that cannot be done, the passes only add up what the searches would
//! cost, and a line that costs too much is refused.

use anyhow::Result;
use foldhash::HashSet;
use regex_automata::Input;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::hir::{Hir, HirKind, LookSet, Repetition};

/// The state is remembered at every offset that is a multiple of this.
const STRIDE: usize = 64;

/// A line may be read this many times over, and `SPARE_BYTES` more, before it is refused.
const MOST_PASSES: usize = 16;
const SPARE_BYTES: usize = 16 << 20;

pub struct Lookahead {
    dfa: DFA,
    /// A DFA cannot test Unicode's word boundaries. Without them it tells only what a search costs.
    is_exact: bool,
}

impl Lookahead {
    pub fn new(pattern: &Hir) -> Result<Self> {
        let config = thompson::Config::new().utf8(false);
        let nfa = thompson::Compiler::new()
            .configure(config.which_captures(WhichCaptures::None))
            .build_from_hir(&without_word_boundaries(pattern))?;
        let dfa = DFA::builder()
            .configure(DFA::config().skip_cache_capacity_check(true))
            .build_from_nfa(nfa)?;
        let is_exact = !pattern.properties().look_set().contains_word_unicode();
        Ok(Self { dfa, is_exact })
    }

    pub fn search<'a>(&'a self, line: &'a [u8]) -> LineSearch<'a> {
        LineSearch {
            lookahead: self,
            line,
            cache: self.dfa.create_cache(),
            dead_ends: HashSet::default(),
            trail: Vec::new(),
            allowance: MOST_PASSES * line.len() + SPARE_BYTES,
            priced: 0,
        }
    }
}

/// A checkpoint is an offset in the line, and the DFA's state there.
type Checkpoint = (u32, LazyStateID);

pub struct LineSearch<'a> {
    lookahead: &'a Lookahead,
    line: &'a [u8],
    cache: Cache,
    /// No match can be reached from these checkpoints.
    dead_ends: HashSet<Checkpoint>,
    /// These checkpoints have been passed since the last match.
    trail: Vec<Checkpoint>,
    /// So many bytes may still be read, beyond one stride for each search.
    allowance: usize,
    /// The next search of an inexact DFA starts here.
    priced: usize,
}

impl LineSearch<'_> {
    /// Returns how far a search that starts at `from` needs to read, or `None` once the line costs too
    /// much.
    pub fn horizon(&mut self, from: usize) -> Option<usize> {
        if self.lookahead.is_exact {
            return self.end_of_match(from);
        }
        // The looser pattern matches in more places, and any of its searches may be the costly one.
        while self.priced <= from {
            self.priced = self.end_of_match(self.priced)?.max(self.priced + 1);
        }
        Some(self.line.len())
    }

    /// Returns the end of the line if there is no match.
    fn end_of_match(&mut self, from: usize) -> Option<usize> {
        let Lookahead { dfa, is_exact } = self.lookahead;
        let (line, cache) = (self.line, &mut self.cache);
        let mut clears = cache.clear_count();
        let input = Input::new(line).range(from..);
        let mut state = dfa.start_state_forward(cache, &input).ok()?;
        let (mut at, mut match_end) = (from, line.len());
        while !state.is_dead() && at <= line.len() {
            if *is_exact && at % STRIDE == 0 {
                if clears != cache.clear_count() {
                    // The states have been numbered anew.
                    clears = cache.clear_count();
                    self.dead_ends.clear();
                    self.trail.clear();
                }
                if self.dead_ends.contains(&(at as u32, state)) {
                    break;
                }
                self.trail.push((at as u32, state));
            }
            state = match line.get(at) {
                Some(&byte) => dfa.next_state(cache, state, byte).ok()?,
                None => dfa.next_eoi_state(cache, state).ok()?,
            };
            // The DFA reports a match one byte after its end.
            if state.is_match() {
                match_end = at;
                self.trail.clear();
            }
            at += 1;
        }
        self.dead_ends.extend(self.trail.drain(..));
        if clears != cache.clear_count() {
            self.dead_ends.clear();
        }
        self.allowance = self
            .allowance
            .checked_sub((at - from).saturating_sub(STRIDE))?;
        Some(match_end)
    }
}

fn without_word_boundaries(pattern: &Hir) -> Hir {
    let each = |parts: &[Hir]| parts.iter().map(without_word_boundaries).collect();
    match pattern.kind() {
        HirKind::Look(look) if LookSet::singleton(*look).contains_word_unicode() => Hir::empty(),
        HirKind::Capture(group) => without_word_boundaries(&group.sub),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        HirKind::Repetition(repetition) => Hir::repetition(Repetition {
            sub: without_word_boundaries(&repetition.sub).into(),
            ..*repetition
        }),
        _ => pattern.clone(),
    }
}
