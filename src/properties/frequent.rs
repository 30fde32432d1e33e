//! `--top` and `--min-count`, which leave most keys unsummed, against the naive counter's ranking.

use std::cmp::Reverse;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Each gives the number of a line's phrase from the line's own, and from a random one.
const DISTRIBUTIONS: [fn(u64, u64) -> u64; 5] = [
    // All phrases are unique.
    |line, _| line,
    // All come equally often, so that every place is tied.
    |line, _| line / 3,
    // Their frequencies fall as in natural text.
    |_, random| (random % 1_000_000) >> ((random >> 32) % 20),
    // A few stand out clearly.
    |line, random| {
        if random % 4 == 0 {
            random % 100
        } else {
            line + 100
        }
    },
    // They stand out so little that the rare ones on their counters set the first threshold too high.
    |line, random| {
        if random % 40 == 0 {
            random % 20_000
        } else {
            line + 20_000
        }
    },
];

/// The phrases of a `long` text differ only where a sketch does not look, so they share counters.
fn text(lines: u64, distribution: usize, is_long: bool) -> String {
    let line = |line: u64| {
        let random = (line + 1)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            >> 8;
        match DISTRIBUTIONS[distribution](line, random) {
            phrase if is_long => {
                format!("{:08}{phrase:07}-{:20} a b\n", phrase / 16, "-".repeat(20))
            }
            phrase => format!("a{phrase} b{phrase} c{phrase}\n"),
        }
    };
    (0..lines).map(line).collect()
}

fn roomy_or_short_budget() -> impl Strategy<Value = Budget> {
    let per_thread = select(&[30_000, 400_000, 400_000, 4 << 20, 1 << 30][..]);
    (1..4usize, per_thread).prop_map(|(threads, per_thread)| Budget {
        threads,
        per_thread,
    })
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn the_commonest_are_the_start_of_the_full_ranking(
        lines in 1..30_000u64, distribution in 0..DISTRIBUTIONS.len(), is_long: bool, n in 1..4u8,
        top in proptest::option::weighted(0.8, prop_oneof![1..4usize, 4..40usize]),
        min_count in prop_oneof![3 => Just(0), 1 => 2..12u64], budget in roomy_or_short_budget(),
    ) {
        let text = text(lines, distribution, is_long);
        let ngrams = text.lines().flat_map(|line| {
            let words: Vec<_> = line.split(' ').collect();
            Vec::from_iter(words.windows(n.into()).map(|words| words.join(" ").into()))
        });
        let mut expected = totals(ones(ngrams));
        let all = print(&expected);
        expected.retain(|&(_, count)| count >= min_count);
        if let Some(top) = top {
            expected.sort_by_key(|&(_, count)| Reverse(count));
            expected.truncate(top);
        }

        // The second half comes as a stream, which cannot be read twice.
        let (first, second) = text.split_at(text[..text.len() / 2].rfind('\n').unwrap_or(0));
        let (input, settings) = (input(&[first.into(), second.into()], (4096, 1 << 16)), ranking(top, min_count));
        let unit = if n == 1 { Unit::Word } else { Unit::Ngram(n) };
        let tokenizer = Tokenizer { unit, ..plain(Pieces::Whitespace, Level::new()) };
        let (runs, _) = Mapper { input: &input, tokenizer: &tokenizer }.count(settings.wanted(), budget).unwrap();
        prop_assert!(parse(&write_report(runs, budget, settings)) == expected);

        // The reducer hashes only what does not come sorted.
        let unsorted = bstr::concat(all.lines_with_terminator().rev());
        prop_assert!(parse(&report(super::input(&[unsorted], (4096, 1 << 16)), budget, settings)) == expected);
    }
}
