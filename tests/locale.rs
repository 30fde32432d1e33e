//! `cat f | wc-map | sort | wc-reduce` is right whatever the locale makes of `sort`.
#![cfg(target_os = "linux")]

mod common;

use bstr::ByteSlice;
use common::{Sandbox, assert_same, naive_totals, random_numbers};

fn shuffled(words: &str) -> String {
    let words: Vec<_> = words.split(' ').collect();
    let pick = |n| [words[n as usize % words.len()], " "];
    random_numbers().take(5000).flat_map(pick).collect()
}

#[test]
#[ignore = "needs the sources of the system's locales; scripts/test runs it"]
fn totals_are_right_after_any_sort() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("mkdir locales; localedef -i en_US -f UTF-8 locales/en_US.UTF-8");
    let english = shuffled("a A a2 a1 a, the The co-op coop it's its");
    let chinese = shuffled("中文 词频 统计 我们 你好 世界 学习 北京 大学 ， 。");
    let gbk = encoding_rs::GBK.encode(&chinese).0;
    let sort = |locale| format!("LOCPATH=$PWD/locales LC_ALL={locale} sort");

    // Without a locale that really scatters words, this test would prove nothing.
    sandbox.write("text", &gbk);
    let runs = sandbox.succeeds(&format!(
        "wc-map text | {} | LC_ALL=C uniq",
        sort("en_US.UTF-8")
    ));
    assert!(runs.lines().count() > naive_totals(&gbk).lines().count());

    for text in [
        english.as_bytes(),
        chinese.as_bytes(),
        &gbk,
        &common::real_text(),
    ] {
        sandbox.write("text", text);
        for locale in ["C", "en_US.UTF-8"] {
            for mapper in ["wc-map", "wc-map --combine --memory 1K"] {
                let command = format!("cat text | {mapper} | {} | wc-reduce", sort(locale));
                assert_same(&sandbox.succeeds(&command), &naive_totals(text), &command);
            }
        }
    }
}
