//! Groups, document frequencies, listed phrases and joined lines, against a naive counter.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use unicode_segmentation::UnicodeSegmentation;

use super::*;
use crate::input::{Fields, Format};
use crate::words::{Filters, Phrases, Rules, Segmenter};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Storage {
    /// Each document is a file.
    Files,
    /// Each document is a line of one file.
    Lines,
    JsonLines,
    GzippedCsv,
}

#[derive(Clone, Debug)]
enum Counted {
    Words,
    Ngrams(u8),
    Phrases(Vec<Vec<&'static str>>),
}

#[derive(Clone, Debug)]
struct Case {
    /// Each document has a group and a text.
    documents: Vec<(&'static str, String)>,
    storage: Storage,
    counted: Counted,
    has_groups: bool,
    once_per_document: bool,
    joins_lines: bool,
    /// With rules, the words are Unicode's in lower case, and those of one letter are left out.
    has_rules: bool,
}

const WORDS: &[&str] = &[
    "aa",
    "bb",
    "Aa",
    "x",
    "aa,bb",
    "-",
    "カナ",
    "a-word-too-long-for-a-slot",
    "awordtoolongforaslot",
];

fn document() -> impl Strategy<Value = String> {
    let gap = select(
        &[
            " ",
            " ",
            " ",
            " ",
            "\t ",
            "\n",
            "\n",
            "\r\n",
            " \n",
            "\n\n",
            "\r\n \r\n",
        ][..],
    );
    let ordinary = vec((select(WORDS), gap), 0..120)
        .prop_map(|parts| parts.iter().flat_map(|(word, gap)| [*word, gap]).collect());
    // This has more distinct words than a document's set holds, and each of them twice.
    let large = (17_000..20_000usize).prop_map(|len| {
        (0..2 * len)
            .map(|n| format!("{}w{} ", "long".repeat(n % len % 2 * 4), n % len))
            .collect()
    });
    prop_oneof![60 => ordinary, 1 => large]
}

fn case() -> impl Strategy<Value = Case> {
    let phrases = vec(
        vec(
            select(&["aa", "bb", "Aa", "カナ", "カナカナ", "awordtoolongforaslot"][..]),
            1..5,
        ),
        1..30,
    );
    let counted = prop_oneof![
        Just(Counted::Words),
        (2..5u8).prop_map(Counted::Ngrams),
        phrases.prop_map(Counted::Phrases)
    ];
    let storage = select(
        &[
            Storage::Files,
            Storage::Lines,
            Storage::JsonLines,
            Storage::GzippedCsv,
        ][..],
    );
    let documents = vec((select(&["", "g", "g h", "g\u{1}"][..]), document()), 1..12);
    (documents, storage, counted, any::<[bool; 4]>()).prop_map(
        |(mut documents, storage, counted, [has_groups, once_per_document, joins, has_rules])| {
            if storage == Storage::Lines {
                documents.iter_mut().for_each(|document| {
                    *document = ("file", document.1.replace(['\n', '\r'], " "))
                });
            }
            Case {
                documents,
                storage,
                counted,
                has_groups,
                once_per_document,
                joins_lines: joins && storage != Storage::Lines,
                has_rules,
            }
        },
    )
}

impl Case {
    fn expected(&self) -> Records {
        let mut keys = Vec::new();
        for (group, text) in &self.documents {
            let mut units: Vec<String> = self
                .rows_of_words(text)
                .iter()
                .flat_map(|words| self.units(words))
                .collect();
            if self.once_per_document {
                units = Vec::from_iter(BTreeSet::from_iter(units));
            }
            keys.extend(units.into_iter().map(|unit| {
                if self.has_groups {
                    format!("{unit}\t{group}").into()
                } else {
                    unit.into()
                }
            }));
        }
        totals(ones(keys))
    }

    /// Returns the stretches of words that an n-gram cannot leave.
    fn rows_of_words(&self, text: &str) -> Vec<Vec<String>> {
        let mut lines: Vec<String> = text.lines().map(String::from).collect();
        if self.joins_lines {
            lines = lines
                .split(|line| line.trim().is_empty())
                .map(|lines| lines.join("\n"))
                .collect();
        }
        let mut rows = Vec::new();
        for line in lines {
            if self.has_rules {
                let words: Vec<_> = line
                    .replace("ナ\nカ", "ナカ")
                    .unicode_words()
                    .map(str::to_lowercase)
                    .collect();
                rows.extend(words.split(|word| word.len() < 2).map(Vec::from));
            } else {
                rows.push(line.split_whitespace().map(String::from).collect());
            }
        }
        rows
    }

    fn units(&self, words: &[String]) -> Vec<String> {
        let ngrams = |n: usize| words.windows(n).map(|ngram| ngram.join(" "));
        match &self.counted {
            Counted::Words => words.to_vec(),
            Counted::Ngrams(n) => ngrams((*n).into()).collect(),
            Counted::Phrases(list) => (1..5)
                .flat_map(ngrams)
                .filter(|ngram| list.iter().any(|phrase| phrase.join(" ") == *ngram))
                .collect(),
        }
    }

    fn files(&self) -> Vec<(&'static str, Vec<u8>)> {
        let rows =
            |row: fn(&(&str, String)) -> String| self.documents.iter().map(row).collect::<String>();
        match self.storage {
            Storage::Files => self
                .documents
                .iter()
                .map(|(name, text)| (*name, text.clone().into()))
                .collect(),
            Storage::Lines => vec![("file", rows(|(_, text)| format!("{text}\n")).into())],
            Storage::JsonLines => vec![(
                "a.jsonl",
                rows(|(group, text)| {
                    format!("{}\n", serde_json::json!({ "text": text, "group": group }))
                })
                .into(),
            )],
            Storage::GzippedCsv => {
                let table = "group,text\n".to_owned()
                    + &rows(|(group, text)| format!("{group},\"{text}\"\n"));
                let mut compressed = Vec::new();
                flate2::read::GzEncoder::new(table.as_bytes(), flate2::Compression::fast())
                    .read_to_end(&mut compressed)
                    .unwrap();
                vec![("a.csv.gz", compressed)]
            }
        }
    }

    fn input(&self, (block_size, read_size): Sizes, splits: &[Index]) -> Input {
        let has_fields = matches!(self.storage, Storage::JsonLines | Storage::GzippedCsv);
        let options = Options {
            format: (self.storage == Storage::Lines).then_some(Format::Lines),
            fields: if has_fields {
                Fields::new(&["text".into()], self.has_groups.then_some("group"))
            } else {
                Fields::default()
            },
            by_file: self.has_groups && !has_fields,
            once_per_document: self.once_per_document,
            joins_lines: self.joins_lines,
            ..Options::default()
        };
        let sources = self
            .files()
            .into_iter()
            .flat_map(|(name, bytes)| split_sources(name, &bytes, read_size, splits));
        Input {
            block_size,
            ..Input::new(sources.collect(), options)
        }
    }

    fn tokenizer(&self) -> Tokenizer {
        let filters = Filters {
            min_length: 2,
            ..Filters::default()
        };
        let rules = Rules::load(
            Pieces::Whitespace,
            Some(Segmenter::Unicode),
            true,
            filters,
            &mut Vec::new(),
        )
        .unwrap();
        let unit = match &self.counted {
            Counted::Words => Unit::Word,
            Counted::Ngrams(n) => Unit::Ngram(*n),
            Counted::Phrases(list) => Unit::Phrase(Phrases::new(
                list.iter()
                    .map(|phrase| phrase.join(" ").into_bytes().into())
                    .collect(),
            )),
        };
        Tokenizer {
            rules: rules.filter(|_| self.has_rules),
            unit,
            joins_lines: self.joins_lines,
            ..plain(Pieces::Whitespace, Level::new())
        }
    }
}

proptest! {
    #![proptest_config(config(250))]

    #[test]
    fn every_combination_equals_the_naive_counter(
        case in case(), sizes in sizes(), splits in vec(any::<Index>(), 0..3), budget in proptest::option::weighted(0.8, budget()),
    ) {
        let output = map(&case.input(sizes, &splits), case.tokenizer(), budget);
        let records = if budget.is_some() { parse(&output) } else { totals(parse(&output)) };
        prop_assert!(records == case.expected());
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn the_top_of_each_group_is_the_start_of_its_ranking(
        rows in vec(("[ab\x01]{0,4}", "[gh\0\x08\x0b]{0,3}", 0..6u64), 0..3000), top in 1..8usize,
    ) {
        let records = totals(rows.iter().map(|(word, group, count)| (format!("{word}\t{group}").into(), *count)));
        let settings = Settings { has_groups: true, ..ranking(Some(top), 0) };
        let output = report(input(&[print(&records)], (4096, 4096)), Budget::new(1 << 30, 2), settings);
        let parts = |key: &BString| key.rsplit_once_str("\t").map(|(word, group)| (word.to_vec(), group.to_vec())).unwrap();
        let mut ranked = records;
        ranked.sort_by_cached_key(|(key, count)| (parts(key).1, std::cmp::Reverse(*count), parts(key).0));
        let groups = ranked.chunk_by(|a, b| parts(&a.0).1 == parts(&b.0).1);
        prop_assert_eq!(parse(&output), Vec::from_iter(groups.flat_map(|rows| rows.iter().take(top).cloned())));
    }
}
