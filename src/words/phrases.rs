//! `--only`: finds the listed words and phrases, of any mix of lengths, in a sequence of words.
//!
//! Each word is a phrase's possible end, and grows to the left for as long as a filter says that
//! some entry ends like that. Most stop after a word or two, however many entries there are. The
//! filter may err towards yes, so a candidate is looked up in the list itself before it is written,
//! which a count does only once for each distinct one.

use std::path::PathBuf;

use anyhow::Result;
use foldhash::HashSet;

use super::Rules;
use super::sequence::Chunk;
use crate::batch::{BATCH, Batch, PADDING, Span, sketch_hash};
use crate::input::list::List;

/// The filter has two flags for a hash: that some entry is those words, and that one ends with them.
const IS_ENTRY: u8 = 1;
const IS_ENDING: u8 = 2;

/// With so many pairs of flags for each ending, a few percent of the filter's answers are wrong.
const FLAGS_PER_ENDING: usize = 16;

pub struct Phrases {
    entries: HashSet<Box<[u8]>>,
    /// Each byte holds four pairs of flags. The number of pairs is a power of two.
    filter: Vec<u8>,
    pub most_words: usize,
}

impl Phrases {
    pub fn load(
        lists: &[PathBuf],
        rules: Option<&Rules>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let (mut entries, mut phrase, mut scratch) =
            (HashSet::<Box<[u8]>>::default(), Vec::new(), String::new());
        for path in lists {
            warnings.extend(List::read(path)?.for_each_entry(|entry| {
                phrase.clear();
                let mut is_broken = false;
                let mut add = |word: Option<&[u8]>| {
                    is_broken |= word.is_none();
                    phrase.extend_from_slice(word.unwrap_or_default());
                    phrase.push(b' ');
                    Ok(())
                };
                for piece in entry.split_ascii_whitespace().map(str::as_bytes) {
                    match rules {
                        Some(rules) => rules.for_each_word(piece, &mut scratch, &mut add)?,
                        None => add(Some(piece))?,
                    }
                }
                Ok(match phrase.split_last() {
                    _ if is_broken => {
                        Some("this holds a word that is left out, so it never matches")
                    }
                    None => Some("this holds no word, so it never matches"),
                    Some((_space, words)) => {
                        entries.insert(words.into());
                        None
                    }
                })
            })?);
        }
        Ok(Self::new(entries))
    }

    /// Takes entries whose words are joined by one space.
    pub fn new(entries: HashSet<Box<[u8]>>) -> Self {
        let words = |entry: &[u8]| 1 + memchr::memchr_iter(b' ', entry).count();
        let (endings, most_words) = entries
            .iter()
            .map(|entry| words(entry))
            .fold((1, 1), |(sum, most), words| (sum + words, most.max(words)));
        let mut filter = vec![0; (FLAGS_PER_ENDING * endings).next_power_of_two() / 4];
        let mut padded = Vec::new();
        for entry in &entries {
            padded.clear();
            padded.extend_from_slice(entry);
            padded.extend([0; PADDING]);
            let endings = memchr::memchr_iter(b' ', entry).map(|space| (space + 1, IS_ENDING));
            for (start, flag) in endings.chain([(0, IS_ENTRY)]) {
                let (byte, shift) = locate(
                    &filter,
                    sketch_hash(&padded, [start as u32, entry.len() as u32]),
                );
                filter[byte] |= flag << shift;
            }
        }
        Self {
            entries,
            filter,
            most_words,
        }
    }

    pub fn contains(&self, candidate: &[u8]) -> bool {
        self.entries.contains(candidate)
    }
}

/// Returns the byte of the filter that holds the flags for a hash, and their place in it.
#[inline(always)]
fn locate(filter: &[u8], hash: u32) -> (usize, u32) {
    ((hash / 4) as usize & (filter.len() - 1), hash % 4 * 2)
}

/// Takes the words of one chunk of a sequence, a batch at a time.
pub struct PhraseFinder<'a> {
    phrases: &'a Phrases,
    chunk: Chunk<'a>,
    /// These are the last words, as many as a phrase can need.
    words: Vec<Span>,
}

impl<'a> PhraseFinder<'a> {
    pub fn new(phrases: &'a Phrases, chunk: Chunk<'a>) -> Self {
        Self {
            phrases,
            chunk,
            words: Vec::new(),
        }
    }

    /// Visits the candidates that end with these words, the shorter ones first.
    #[inline(never)]
    pub fn add(
        &mut self,
        batch: &[Span],
        visit: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let Self {
            phrases,
            chunk: Chunk { padded, repeated },
            words,
        } = self;
        if words.len() > 2 * phrases.most_words {
            words.drain(..words.len() - phrases.most_words);
        }
        let first = words.len() + batch.partition_point(|&[start, _]| (start as usize) < *repeated);
        words.extend_from_slice(batch);
        // Each phrase that is still growing is known by the position of its last word.
        let mut growing: [u32; BATCH] = std::array::from_fn(|at| (first + at) as u32);
        let (mut len, mut found) = (words.len() - first, [[0; 2]; BATCH]);
        for earlier in 0..phrases.most_words {
            let (mut still_growing, mut entries) = (0, 0);
            for at in 0..len {
                let last = growing[at % BATCH] as usize;
                let span = [words[last - earlier][0], words[last][1]];
                let (byte, shift) = locate(&phrases.filter, sketch_hash(padded, span));
                let flags = phrases.filter[byte] >> shift;
                found[entries % BATCH] = span;
                entries += usize::from(flags & IS_ENTRY);
                // A space before the span means that another word is there, and no break.
                let has_word_before =
                    (last > earlier) & (padded[span[0].saturating_sub(1) as usize] == b' ');
                growing[still_growing % BATCH] = last as u32;
                still_growing += usize::from((flags & IS_ENDING != 0) & has_word_before);
            }
            if entries > 0 {
                visit(Batch {
                    padded,
                    spans: &found[..entries],
                })?;
            }
            len = still_growing;
            if len == 0 {
                break;
            }
        }
        Ok(())
    }
}
