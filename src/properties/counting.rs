//! Counting and summing, on plain text.

use fearless_simd::Simd;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use unicode_segmentation::UnicodeSegmentation;

use super::*;
use crate::hadoop::task::Framing;
use crate::words::{Filters, Rules, Segmenter};

/// Returns every level that this machine has.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lower = [
        best.as_sse2().map(Simd::level),
        best.as_sse4_2().map(Simd::level),
        best.as_avx2().map(Simd::level),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lower = [Some(Level::baseline())];
    lower.into_iter().flatten().chain([best]).collect()
}

/// Has few letters, so that words repeat, and lengths around the widths of a key and of a vector.
fn word() -> impl Strategy<Value = Vec<u8>> {
    let prefix = select(&[0, 0, 0, 0, 7, 13, 14, 15, 29, 62, 250][..]);
    let tail = vec(select(&b"abcdeA0\0\x01\t\x0b\xff"[..]), 0..5);
    (prefix, tail).prop_map(|(prefix, tail)| [vec![b'a'; prefix], tail].concat())
}

fn text(words: usize) -> impl Strategy<Value = Vec<u8>> {
    let gap = select(
        &[
            " ",
            " ",
            " ",
            "\n",
            "\r\n",
            "\r",
            "\x0c",
            "   ",
            "         \n",
            "          ",
            "",
        ][..],
    );
    let join = |(word, gap): (Vec<u8>, &str)| [&word, gap.as_bytes()].concat();
    vec((word(), gap).prop_map(join), 0..words).prop_map(|parts| parts.concat())
}

fn records(most: usize) -> impl Strategy<Value = Records> {
    let count = prop_oneof![Just(1), 0..1000u64];
    let row = (word(), count, 1..4usize).prop_map(|(w, count, n)| vec![(w.into(), count); n]);
    vec(row, 0..most).prop_map(|rows| rows.concat())
}

#[test]
fn every_level_finds_a_word_of_any_length_at_any_alignment() {
    for level in levels() {
        for (before, len) in (0..66).flat_map(|before| (0..131).map(move |len| (before, len))) {
            let files = [[vec![b' '; before], vec![b'w'; len]].concat()];
            let tokenizer = plain(Pieces::Whitespace, level);
            let expected = ones(naive_words(&files[0], Pieces::Whitespace));
            assert_eq!(
                parse(&map(&input(&files, (256, 256)), tokenizer, None)),
                expected
            );
        }
    }
}

#[test]
fn every_level_copes_with_an_edge_at_each_byte() {
    let files = [(0..=255u8)
        .flat_map(|byte| [byte, b' '])
        .collect::<Vec<_>>()
        .repeat(3)];
    for level in levels() {
        let output = map(
            &input(&files, (4096, 4096)),
            plain(Pieces::Whitespace, level),
            None,
        );
        assert_eq!(
            parse(&output),
            ones(naive_words(&files[0], Pieces::Whitespace))
        );
    }
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn words_come_out_in_order(files in vec(text(400), 0..4), pieces in pieces(), sizes in sizes()) {
        let expected = ones(files.iter().flat_map(|file| naive_words(file, pieces)));
        for level in levels() {
            let output = map(&input(&files, sizes), plain(pieces, level), None);
            prop_assert_eq!(&parse(&output), &expected);
        }
    }

    #[test]
    fn summing_changes_no_total(
        files in vec(text(4000), 1..4), pieces in pieces(), sizes in sizes(), budget in budget(),
    ) {
        let expected = totals(ones(files.iter().flat_map(|file| naive_words(file, pieces))));
        for level in levels() {
            let output = map(&input(&files, sizes), plain(pieces, level), Some(budget));
            prop_assert_eq!(&parse(&output), &expected);
        }
    }

    #[test]
    fn splits_and_combiner_passes_change_no_total(
        text in text(2000), pieces in pieces(), sizes in sizes(),
        lines_per_split in 1..300usize, passes in 0..4usize, budget in budget(),
    ) {
        let lines: Vec<_> = text.lines_with_terminator().collect();
        let mut parts = Vec::new();
        for split in lines.chunks(lines_per_split) {
            let mut part = map(&input(&[split.concat()], sizes), plain(pieces, Level::new()), None);
            for _ in 0..passes {
                part = combine(&part, sizes);
            }
            parts.push(part);
        }
        let output = reduce(input(&parts, sizes), budget);
        prop_assert_eq!(parse(&output), totals(ones(naive_words(&text, pieces))));
    }

    #[test]
    fn rules_per_piece_equal_rules_on_the_whole_text(
        text in "[a-cA-CΣσéカ0-9 \n'.,:_!\u{3000}-]{0,6000}", sizes in sizes(),
        budget in proptest::option::of(budget()),
    ) {
        let words = text.split(':').flat_map(str::unicode_words).map(|word| word.trim_matches('_').to_lowercase());
        let expected = ones(words.filter(|word| word.chars().count() >= 2).map(Into::into));
        let filters = Filters { min_length: 2, ..Filters::default() };
        let tokenizer = Tokenizer {
            rules: Rules::load(Pieces::Whitespace, Some(Segmenter::Unicode), true, filters, &mut Vec::new()).unwrap(),
            ..plain(Pieces::Whitespace, Level::new())
        };
        let output = map(&input(&[text.into()], sizes), tokenizer, budget);
        prop_assert_eq!(totals(parse(&output)), totals(expected));
    }

    #[test]
    fn ngrams_never_cross_a_line_or_a_word_left_out(
        files in vec(text(3000), 1..3), has_long_lines: bool, n in prop_oneof![2..10usize, 10..=100usize], min_length in 0..3usize,
        sizes in sizes(), budget in proptest::option::of(budget()), passes in 0..3usize,
    ) {
        let joined = |file: &Vec<u8>| file.replace("\n", " ").replace("\r", " ");
        let files = if has_long_lines { files.iter().map(joined).collect() } else { files };
        let mut expected = Vec::new();
        for line in files.iter().flat_map(|file| file.split(|byte| b"\n\r".contains(byte))) {
            for row in naive_words(line, Pieces::Whitespace).split(|word| word.len() < min_length) {
                expected.extend(row.windows(n).map(|words| bstr::join(" ", words).into()));
            }
        }
        let filters = Filters { min_length, ..Filters::default() };
        let tokenizer = Tokenizer {
            rules: Rules::load(Pieces::Whitespace, None, false, filters, &mut Vec::new()).unwrap(),
            unit: Unit::Ngram(n as u8),
            ..plain(Pieces::Whitespace, Level::new())
        };
        let output = map(&input(&files, sizes), tokenizer, budget);
        let output = (0..passes).fold(output, |records, _| combine(&records, sizes));
        let output = reduce(input(&[output], sizes), Budget { threads: 2, per_thread: 1 });
        prop_assert_eq!(parse(&output), totals(ones(expected)));
    }

    #[test]
    fn the_reducer_takes_any_order_in_any_memory(
        mut records in records(8000), stretch in prop_oneof![1..200usize, 200..20_000usize], by_line: bool,
        budget in budget(), sizes in sizes(),
    ) {
        for stretch in records.chunks_mut(stretch) {
            if by_line { stretch.sort_by_cached_key(|record| print(std::slice::from_ref(record))) } else { stretch.sort() }
        }
        prop_assert_eq!(parse(&reduce(input(&[print(&records)], sizes), budget)), totals(records));
    }

    #[test]
    fn top_is_the_start_of_the_full_ranking(records in records(2000), top in 1..300usize) {
        let output = report(input(&[print(&records)], (4096, 4096)), Budget::new(1 << 30, 2), ranking(Some(top), 0));
        let mut expected = totals(records);
        expected.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        expected.truncate(top);
        prop_assert_eq!(parse(&output), expected);
    }

    #[test]
    fn offsets_are_dropped_and_nothing_else(lines in vec(word(), 0..50), (_, read_size) in sizes()) {
        let (mut framed, mut expected) = (Vec::new(), Vec::new());
        for line in lines {
            framed.extend([format!("{}\t", expected.len()).as_bytes(), &line, b"\n"].concat());
            expected.extend([&line[..], b"\n"].concat());
        }
        let mut text = Vec::new();
        let stdin = Box::new(Trickle(Cursor::new(framed), read_size));
        let options = Options { format: Some(crate::input::Format::Text), ..Options::default() };
        let Content::Lines { mut lines, .. } = (Framing::Offsets { separator: b'\t' }).strip(stdin, &options) else { panic!() };
        lines.read_to_end(&mut text)?;
        prop_assert_eq!(text, expected);
    }
}

proptest! {
    #![proptest_config(config(12))]

    /// So many new words come in a row that they go unhashed, with repeats among and after them.
    #[test]
    fn a_list_of_ids_is_counted_like_any_text(
        prefixes in vec(select(&[0, 0, 9, 10, 11, 25, 250][..]), 1..4),
        repeat_every in 40..400usize,
        after in text(4000),
        threads in 1..3usize,
        per_thread in select(&[2 << 20, 4 << 20, 1 << 30][..]),
    ) {
        let id = |n: usize| format!("{}{:x}\n", "a".repeat(prefixes[n % prefixes.len()]), n * 40_503 % (1 << 20));
        let ids = (0..120_000).map(|n| id(if n % repeat_every == 0 { n / 3 } else { n }));
        let files = [[ids.collect::<String>().into_bytes(), after].concat()];
        let records = ones(naive_words(&files[0], Pieces::Whitespace));
        let (budget, sizes) = (Budget { threads, per_thread }, (1 << 16, 1 << 16));
        let mapped = map(&input(&files, sizes), plain(Pieces::Whitespace, Level::new()), Some(budget));
        let reduced = reduce(input(&[print(&records)], sizes), budget);
        let expected = print(&totals(records));
        prop_assert!(mapped == expected && reduced == expected);
    }
}

#[test]
fn merging_runs_from_disk_shows_progress() {
    let records = ones((0..5000).rev().map(|n| format!("{n:04}").into()));
    let progress = Arc::new(crate::progress::Progress::hidden());
    let input = Input {
        watcher: progress.watcher(),
        ..as_counts(input(&[print(&records)], (4096, 4096)))
    };
    let budget = Budget {
        threads: 1,
        per_thread: 1,
    };
    let (runs, _) = reduce::sum(&input, Dialect::Edited, budget).unwrap();
    let before = progress.bytes();
    runs.merge_into(budget, &mut Writer::new(io::sink(), b'\t'))
        .unwrap();
    assert!(progress.bytes() > before + 4 * 4000);
}
