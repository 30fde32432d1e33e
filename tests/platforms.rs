//! The archives of `scripts/dist --all`, under Wine and qemu.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod common;

use std::fs;

use bstr::{BString, ByteSlice};
use common::{Sandbox, assert_same, cases, naive_ngrams, naive_totals};

const DIST: &str = "\"${CARGO_TARGET_DIR:-$ROOT/target}\"/dist";

/// A sandbox, and shell functions that stand for the platform's programs.
struct Platform(Sandbox, String);

impl Platform {
    fn new(setup: &str, start: &str, suffix: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.succeeds(setup);
        let function = |name| {
            format!("{name}() {{ {start} hadoop-wordcount-*/bin/{name}{suffix} \"$@\"; }}\n")
        };
        Self(
            sandbox,
            ["wc-map", "wc-reduce", "wc-local"].map(function).concat(),
        )
    }

    #[track_caller]
    fn run(&self, script: &str) -> BString {
        self.0.succeeds(&format!("{}{script}", self.1))
    }

    fn check_counting(&self) {
        for case in cases() {
            self.run(&format!("rm -rf in; cp -R '{}/input' in", case.display()));
            for split in ["whitespace", "space"] {
                let expected = fs::read(case.join(format!("{split}.tsv"))).unwrap();
                for command in [
                    "wc-local --split % in",
                    "wc-map --split % in | LC_ALL=C sort | wc-reduce",
                ] {
                    let command = command.replace('%', split);
                    assert_same(
                        &self.run(&command),
                        &expected,
                        &format!("{}: {command}", case.display()),
                    );
                }
            }
        }
        let text = common::real_text();
        self.0.write("real", &text);
        self.0.write("real.jsonl", common::json_lines(&text));
        self.run(
            "xz -1 -T2 --block-size=100K -k real; bzip2 -1 -k real; zstd -q real.jsonl; zip -q real.zip real; cp \"$ROOT/tests/parquet/snappy.parquet\" .",
        );
        for input in [
            "real",
            "real.xz",
            "real.bz2",
            "real.jsonl.zst",
            "- < real.zip",
        ] {
            assert_same(
                &self.run(&format!("wc-local --threads 3 {input}")),
                &naive_totals(&text),
                input,
            );
        }
        assert_same(
            &self.run("wc-local --ngram 3 --memory 1K real"),
            &naive_ngrams(&text, 3),
            "trigrams",
        );
        self.run("mkdir -p books/old; echo 'red fox red' > books/old/a.txt; echo red > b.txt; zip -q books/c.zip b.txt");
        assert_eq!(
            self.run("wc-local --by-file books"),
            "fox\tbooks/old/a.txt\t1\nred\tbooks/c.zip/b.txt\t1\nred\tbooks/old/a.txt\t2\n"
        );
        // So little memory sends most of the words through a temporary file.
        let trigrams = naive_ngrams(&text, 3);
        let is_common = |line: &&[u8]| line.rsplit_once_str("\t").unwrap().1.len() > "99\n".len();
        let common = bstr::concat(trigrams.lines_with_terminator().filter(is_common));
        assert_same(
            &self.run("wc-local --ngram 3 --min-count 100 --memory 8M real"),
            &common,
            "common trigrams",
        );
        assert_eq!(
            self.run("wc-local snappy.parquet"),
            naive_totals(include_bytes!("parquet/text.txt")).as_bstr()
        );
    }
}

#[test]
#[ignore = "needs scripts/dist --all and qemu; .ci/run runs it"]
fn linux_on_aarch64() {
    Platform::new(
        &format!("tar -xzf {DIST}/*-aarch64-linux.tar.gz"),
        "qemu-aarch64",
        "",
    )
    .check_counting();
}

#[test]
#[ignore = "needs scripts/dist --all and Wine; .ci/run runs it"]
fn windows() {
    let wine =
        "LC_ALL=C.UTF-8 WINEPREFIX=$PWD/.wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='";
    let setup = format!(
        "unzip -q {DIST}/*-windows.zip; cd hadoop-wordcount-*/bin
         x86_64-w64-mingw32-gcc -Wall -Werror -shared -o bcryptprimitives.dll \"$ROOT/tests/wine/prng.c\" -ladvapi32
         cd ../..; mkdir .wine; export {wine}; wineserver -p30 &> /dev/null; wineboot -i &> /dev/null"
    );
    let windows = Platform::new(&setup, &format!("{wine} wine"), ".exe");
    windows.check_counting();

    let novel = encoding_rs::GBK
        .encode("我们的朋友在北京。朋友喜欢北京，朋友。\r\n")
        .0;
    for name in ["小说/第一回.txt", "小说/第二回.txt", "小说/附录.md"] {
        windows.0.write(name, &novel);
    }
    let count = "wc-local --split chinese --encoding gbk --min-length 2 --top 2";
    assert_eq!(
        windows.run(&format!("{count} '小说\\*.txt'")),
        "朋友\t6\n北京\t4\n"
    );
    assert_eq!(
        windows.run(&format!("{count} 小说 --include '*.md'")),
        "朋友\t3\n北京\t2\n"
    );
    assert_eq!(
        windows.run(&format!("{count} --by-file 小说 --include '*.md'")),
        "朋友\t小说/附录.md\t3\n北京\t小说/附录.md\t2\n"
    );
    // The second run replaces the first one's result, and does not count it.
    let twice =
        format!("for run in 1 2; do {count} 小说 -o '小说\\词频.tsv'; done; cat 小说/词频.tsv");
    assert_eq!(windows.run(&twice), "朋友\t9\n北京\t6\n");
    assert_eq!(
        windows.run("wc-reduce 小说/词频.tsv --top 1 -o 小说/词频.tsv; cat 小说/词频.tsv"),
        "朋友\t9\n"
    );
    windows.run(&format!("{wine} wineserver -k"));
}
