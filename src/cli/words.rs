//! The options that say what a word is.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};

use super::{say, usage_error};
use crate::words::{
    Filters, LONGEST_NGRAM, Phrases, Pieces, Rules, Segmenter, Skip, Tokenizer, Unit,
};

#[derive(Args)]
#[command(next_help_heading = "Words")]
pub struct WordArgs {
    /// What a word is
    #[arg(long, value_enum, value_name = "RULE", default_value_t)]
    pub split: Split,

    /// In the place of --split: the words are the matches of REGEX within each piece between white space
    #[arg(
        long,
        value_name = "REGEX",
        allow_hyphen_values = true,
        conflicts_with = "split"
    )]
    pattern: Option<String>,

    /// Count each N words in a row, joined by a space; N is at most 100
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=LONGEST_NGRAM as i64))]
    pub ngram: u8,

    /// Count only the words and phrases in FILE, one a line
    #[arg(
        long,
        value_name = "FILE",
        allow_hyphen_values = true,
        conflicts_with = "ngram"
    )]
    pub only: Vec<PathBuf>,

    /// For hard-wrapped text: let n-grams, phrases and Chinese words go on across a single line end
    #[arg(long)]
    pub join_lines: bool,

    /// Count in lower case
    #[arg(long)]
    lowercase: bool,

    /// Leave out the words in FILE, one a line
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    stop_words: Vec<PathBuf>,

    /// Leave out words of fewer than N characters
    #[arg(long, value_name = "N")]
    min_length: Option<usize>,

    /// Leave out words that hold no letter
    #[arg(long)]
    no_numbers: bool,

    /// Before splitting, delete the matches of the regular expressions in FILE, one a line
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    pub skip: Vec<PathBuf>,

    /// Add the words in FILE, in jieba's format, to the Chinese dictionary
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    dict: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Split {
    /// Java's StringTokenizer: cut at space, TAB, LF, CR and FF
    #[default]
    Whitespace,
    /// Java's line.split(" "), with its empty words and TABs inside words
    Space,
    /// Words in any script, without punctuation
    Unicode,
    /// Chinese words by jieba's dictionary, other scripts as for unicode
    Chinese,
    /// Each letter, digit or Han character by itself
    Characters,
}

impl WordArgs {
    /// Whether the rule finds words by their characters, and does not just cut at ASCII white space.
    pub fn segments(&self) -> bool {
        self.pattern.is_some() || !matches!(self.split, Split::Whitespace | Split::Space)
    }

    /// Returns the files that the options name.
    pub fn lists(&self) -> impl Iterator<Item = &Path> {
        let lists = [&self.stop_words, &self.skip, &self.dict, &self.only];
        lists.into_iter().flatten().map(PathBuf::as_path)
    }

    pub fn refuse_under_split_space(&self, option: &str, is_given: bool) -> Result<()> {
        if is_given && self.split == Split::Space {
            let problem = format!(
                "{option} cannot be used with --split space, whose words can be empty or hold TABs"
            );
            return Err(usage_error(&problem));
        }
        Ok(())
    }

    pub fn tokenizer(&self) -> Result<Tokenizer> {
        if !self.dict.is_empty() && self.split != Split::Chinese {
            return Err(usage_error("--dict needs --split chinese"));
        }
        self.refuse_under_split_space("--ngram", self.ngram > 1)?;
        self.refuse_under_split_space("--join-lines", self.join_lines)?;
        self.refuse_under_split_space("--only", !self.only.is_empty())?;
        let mut warnings = Vec::new();
        let (pieces, segmenter) = match self.split {
            Split::Whitespace => (
                Pieces::Whitespace,
                self.pattern
                    .as_deref()
                    .map(|pattern| self.matches(pattern, &mut warnings))
                    .transpose()?,
            ),
            Split::Space => (Pieces::Space, None),
            Split::Unicode => (Pieces::Whitespace, Some(Segmenter::Unicode)),
            Split::Chinese => (Pieces::Whitespace, Some(self.chinese(&mut warnings)?)),
            Split::Characters => (Pieces::Whitespace, Some(Segmenter::Characters)),
        };
        let filters = Filters {
            stop_lists: &self.stop_words,
            min_length: self.min_length.unwrap_or(0),
            no_numbers: self.no_numbers,
        };
        let skip = Skip::load(
            &self.skip,
            self.lowercase,
            segmenter.is_some(),
            &mut warnings,
        )?;
        let rules = Rules::load(pieces, segmenter, self.lowercase, filters, &mut warnings)?;
        let unit = match self.ngram {
            _ if !self.only.is_empty() => {
                Unit::Phrase(Phrases::load(&self.only, rules.as_ref(), &mut warnings)?)
            }
            1 => Unit::Word,
            n => Unit::Ngram(n),
        };
        let tokenizer = Tokenizer {
            pieces,
            skip,
            joins_lines: self.join_lines,
            rules,
            unit,
            level: fearless_simd::Level::new(),
        };
        warnings.iter().for_each(|warning| say(warning));
        Ok(tokenizer)
    }

    #[cfg(feature = "regex")]
    fn matches(&self, pattern: &str, warnings: &mut Vec<String>) -> Result<Segmenter> {
        let matches = crate::words::Matches::new(pattern, self.lowercase, warnings);
        Ok(Segmenter::Matches(
            matches
                .map_err(|error| usage_error(&format!("--pattern: {error}")))?
                .into(),
        ))
    }

    #[cfg(not(feature = "regex"))]
    fn matches(&self, _: &str, _: &mut Vec<String>) -> Result<Segmenter> {
        Err(crate::missing_feature("regex").context("--pattern"))
    }

    #[cfg(feature = "dictionaries")]
    fn chinese(&self, warnings: &mut Vec<String>) -> Result<Segmenter> {
        let chinese = crate::words::Chinese::load(&self.dict, self.lowercase, warnings)?;
        Ok(Segmenter::Chinese(chinese.into()))
    }

    #[cfg(not(feature = "dictionaries"))]
    fn chinese(&self, _: &mut Vec<String>) -> Result<Segmenter> {
        Err(crate::missing_feature("dictionaries").context("--split chinese"))
    }
}
