//! Golden files: the Java programs' output for `tests/cases`, the transcripts in `tests/golden`,
//! and the examples in the manual.
#![cfg(unix)]

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use common::{ROOT, Sandbox, assert_same, cases, files_in};

#[test]
fn every_route_gives_the_output_of_java() {
    let sandbox = Sandbox::new();
    for case in cases() {
        for split in ["whitespace", "space"] {
            let expected = fs::read(case.join(format!("{split}.tsv"))).unwrap();
            let arguments = format!("--split {split} '{}/input'", case.display());
            for command in [
                format!("wc-map {arguments} | LC_ALL=C sort | wc-reduce"),
                format!("wc-map {arguments} | wc-reduce | wc-reduce"),
                format!("wc-map --combine {arguments}"),
                format!("pipeline {arguments}"),
                format!("wc-local {arguments}"),
                format!("wc-local --stages stages {arguments}"),
            ] {
                assert_same(&sandbox.succeeds(&command), &expected, &command);
            }
        }
    }
}

/// A transcript is `$ command` lines, each followed by its stdout, its stderr behind `2> `, and
/// `[exit N]` unless that is 0. A line that starts with `#` is a comment. The commands share a
/// folder, and the functions that they define.
fn check_transcript(sandbox: &Sandbox, transcript: &str) -> usize {
    let lines = transcript.lines().filter(|line| !line.starts_with('#'));
    let transcript: String = lines.flat_map(|line| ["\n", line]).collect();
    let steps: Vec<_> = transcript.split("\n$ ").skip(1).collect();
    let (mut functions, mut failures) = (String::new(), String::new());
    for step in &steps {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        if command.split(' ').next().unwrap().ends_with("()") {
            functions += &format!("{command}\n");
        }
        let output = sandbox.run(&format!("{functions}{command}"));
        // A transcript shows what a terminal would, and a failed wc-map writes no mark to one.
        let lines = output.stdout.lines_with_terminator();
        let mut actual = bstr::concat(lines.filter(|line| !line.starts_with(b"wc-map failed, so")));
        for line in output.stderr.lines_with_terminator() {
            actual.extend([b"2> ", line].concat());
        }
        if !output.status.success() {
            actual.extend(format!("[exit {}]\n", output.status.code().unwrap()).bytes());
        }
        let mut expected = expected.trim_end_matches('\n').to_owned();
        expected.extend((!expected.is_empty()).then_some('\n'));
        if actual != expected.as_bytes() {
            failures += &format!(
                "$ {command}\n{}--- expected:\n{expected}\n",
                actual.as_bstr()
            );
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
    steps.len()
}

macro_rules! transcripts {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let transcript = include_str!(concat!("golden/", stringify!($name), ".txt"));
            assert!(check_transcript(&Sandbox::new(), transcript) > 0);
        }
    )*};
}

transcripts!(
    errors, files, documents, archives, json, tables, parquet, words, reports, tasks, scripts
);

/// Blocks marked `console` are transcripts; those marked `sh` need Hadoop or change the machine.
fn check_examples(page: &str) -> usize {
    let sandbox = Sandbox::new();
    sandbox.succeeds("ln -s \"$ROOT/scripts\" \"$ROOT/LICENSE\" .");
    let blocks = page.split("```console\n").skip(1);
    blocks
        .map(|block| check_transcript(&sandbox, block.split_once("```").unwrap().0))
        .sum()
}

#[test]
fn the_examples_in_the_manual_are_true() {
    let root = Path::new(ROOT);
    let pages = files_in(&root.join("docs"))
        .into_iter()
        .chain([root.join("README.md")]);
    let pages = pages.filter(|page| !page.ends_with("recipes.md"));
    let steps: usize = pages
        .map(|page| check_examples(&fs::read_to_string(page).unwrap()))
        .sum();
    assert!(steps >= 20, "found only {steps} examples");
}

fn recipes_before_and_for_spark() -> (&'static str, &'static str) {
    include_str!("../docs/recipes.md")
        .split_once("## Spark")
        .unwrap()
}

#[test]
#[ignore = "needs pandas and DuckDB; scripts/test runs it"]
fn the_recipes_work() {
    assert!(check_examples(recipes_before_and_for_spark().0) >= 4);
}

#[test]
#[ignore = "needs PySpark: pip install pyspark"]
fn the_spark_recipe_works() {
    assert!(check_examples(recipes_before_and_for_spark().1) >= 1);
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
