//! Golden files: the transcripts in `tests/golden`, the examples in the manual, and the counts that
//! each release has written.
#![cfg(unix)]

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use common::{ROOT, Sandbox, assert_same, files_in, transcript};

macro_rules! transcripts {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let transcript = include_str!(concat!("golden/", stringify!($name), ".txt"));
            assert!(transcript::check(&Sandbox::new(), transcript) > 0);
        }
    )*};
}

transcripts!(
    errors, files, documents, archives, json, tables, parquet, words, reports, tasks, scripts
);

#[test]
fn the_examples_in_the_manual_are_true() {
    let root = Path::new(ROOT);
    let pages = files_in(&root.join("docs"))
        .into_iter()
        .chain([root.join("README.md")]);
    let pages = pages.filter(|page| !page.ends_with("recipes.md"));
    let steps: usize = pages
        .map(|page| transcript::check_page(&fs::read_to_string(page).unwrap()))
        .sum();
    assert!(steps >= 20, "found only {steps} examples");
}

#[test]
fn one_page_lists_every_option() {
    let page = include_str!("../docs/options.md");
    let commands = wordcount::cli::commands();
    let mut known = vec!["help".to_owned(), "version".into()];
    for option in commands.iter().flat_map(|command| command.get_arguments()) {
        known.extend(option.get_long().map(String::from));
    }
    let is_in_name = |c: char| c.is_ascii_lowercase() || c == '-';
    let rows = page.lines().filter(|line| line.starts_with("| `-"));
    let names = rows.flat_map(|row| row.split('|').nth(1).unwrap().split("--").skip(1));
    let listed = names.map(|rest| rest.split(|c| !is_in_name(c)).next().unwrap().to_owned());
    assert_eq!(BTreeSet::from_iter(listed), BTreeSet::from_iter(known));
}

#[test]
fn counts_stored_by_every_release_open_whole() {
    for file in files_in(&Path::new(ROOT).join("tests/stored")) {
        let stored = fs::read(&file).unwrap().replace("\u{feff}", "");
        let mut totals = BTreeMap::<&[u8], u64>::new();
        for (word, count) in stored
            .lines()
            .map(|line| line.rsplit_once_str("\t").unwrap())
        {
            *totals.entry(word).or_default() += count.to_str().unwrap().parse::<u64>().unwrap();
        }
        let line = |(word, total): (&[u8], u64)| [word, format!("\t{total}\n").as_bytes()].concat();
        let expected: Vec<u8> = totals.into_iter().flat_map(line).collect();
        let read = Sandbox::new().succeeds(&format!("wc-reduce '{}'", file.display()));
        assert_same(&read, &expected, "stored counts");
    }
}

#[test]
fn counts_open_whole_whatever_their_first_word_and_their_name() {
    let sandbox = Sandbox::new();
    let starts: [&[u8]; 9] = [
        b"\xff\xfe",
        b"\xff\xfe\0\0",
        b"\x1f\x8b\x08",
        b"PK\x03\x04",
        b"PAR1\x15",
        b"\x80\x04",
        b"{\\rtf",
        b"[{\"text\":",
        b"\0\x02\x9c\x03",
    ];
    for (start, len) in starts
        .iter()
        .flat_map(|start| [(start, 0), (start, 40_000)])
    {
        let counts = [start, &vec![b'w'; len][..], b"\t2\n\xff\xff\xff\t1\n"].concat();
        for name in ["x", "x.json", "x.csv", "x.xz", "x.tar", "x.snappy"] {
            sandbox.write(name, &counts);
            assert_same(
                &sandbox.succeeds(&format!("wc-reduce {name} 2>&1")),
                &counts,
                name,
            );
        }
    }
}
