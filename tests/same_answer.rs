//! One table of inputs for `wc-local`, the pipe and `wc-hadoop`: all count it right, or all refuse it.
#![cfg(target_os = "linux")]

mod common;

use bstr::ByteSlice;
use common::{Sandbox, naive_totals};

enum Outcome {
    /// The totals of this text, and no warning.
    Counts(&'static str),
    /// The totals of this text, and one warning that says this.
    Warns(&'static str, &'static str),
    /// A failure that says this.
    Refused(&'static str),
}
use Outcome::{Counts, Refused, Warns};

/// What every row starts with.
const SETUP: &str = "mkdir in; echo 'red fox red' > a.txt; echo '{\"text\":\"red\\nfox\"}' > a.jsonl; p=$ROOT/tests/parquet";

/// Two bzip2 blocks of numbers.
const BZ2: &str = "seq 30000 | bzip2 -1 > in/a.bz2";

/// Tables as Spark and Hive write them.
const SPARK: &str = r#"printf '%s\n' '1,"a \"b\", c\\"' 2,d > in/part-00000.csv"#;
const HIVE: &str = r#"printf '1\x01"red\\nfox\n2\x01\\N\n' > in/000000_0"#;

/// Defines a command that writes a WARC record of a type and a text.
const WARC: &str = r#"warc() { printf 'WARC/1.0\r\nWARC-Type: %s\r\nContent-Length: %s\r\n\r\n%s\r\n\r\n' $1 ${#2} "$2"; }"#;

/// Commands that make the input, the arguments, and the outcome.
#[rustfmt::skip]
const ROWS: &[(&[&str], &str, Outcome)] = &[
    // Packing
    (&["for pack in gzip bzip2 xz zstd; do $pack < a.txt > in/by-$pack; done; xz < a.txt > in/A.XZ; zstd < a.txt > in/a.zst"],
        "in --min-length 3 --skip <(echo red)", Counts("fox fox fox fox fox fox")),
    (&["{ gzip < a.txt; head -c 999 /dev/zero; gzip < a.txt; } > in/a.gz"], "in", Counts("red fox red red fox red")),
    (&["cat a.txt | zstd --long=31 > in/a.zst"], "in", Counts("red fox red")),
    (&["echo red > in/p.bz2"], "in", Refused("p.bz2: is not bzip2 data")),
    (&[": > in/empty.gz"], "in", Refused("empty.gz: is not gzip data")),
    (&[BZ2, "truncate -s -10 in/a.bz2"], "in", Refused("a.bz2: damaged or cut-off")),
    (&[BZ2, "printf 0 | dd of=in/a.bz2 bs=1 seek=4 conv=notrunc"], "in", Refused("a.bz2: damaged or cut-off")),
    (&["cp a.txt in/a.br"], "in", Refused("a.br: is not Brotli data")),
    (&["cp a.txt in/globo.com.br"], "in --from text", Counts("red fox red")),
    (&["echo 'see %PDF-1.4' | zstd > in/a"], "in", Counts("see %PDF-1.4")),
    // Archives
    (&["iconv -t UTF-16 a.txt > wide; tar -czf in/a.tgz ./wide; seq 9 | xargs -I N cp a.jsonl N.jsonl; zip in/a.zip [1-3].jsonl"],
        "in", Warns("red fox red red fox red fox red fox", "in/a.tgz/wide: warning: counted as plain text among files of records")),
    (&["zip in/train.zip a.txt; tar -czf in/train.tgz a.txt; zip in/test.zip a.txt"], "in --include 'train*'", Counts("red fox red red fox red")),
    (&["zip in/train.zip a.txt; cp a.txt in"], "in --include '*.zip'", Counts("red fox red")),
    (&["mkdir x; cp a.txt x/$'\\x97\\\\\\x92\\xe8\\x95\\\\.txt'; echo gbk > x/$'\\xc3\\xfc\\xdf\\\\.txt'; echo end > x/$'\\x95\\\\'; LC_ALL=C zip -r in/a.zip x"],
        "in", Counts("red fox red gbk end")),
    (&["cp a.txt $'\\xc3\\xfc\\xdf\\\\.txt'; LC_ALL=C zip in/a.zip *.txt"], "in --encoding gbk --include 命運.txt", Counts("red fox red")),
    (&["zip 1.zip a.txt; zip 2.zip a.jsonl; cat 1.zip 2.zip > in/a.zip"], "in", Refused("a.zip: damaged or cut-off")),
    (&["zip 1.zip a.txt; zip 2.zip a.jsonl; cat 1.zip 2.zip > in/a.zip; truncate -s -30 in/a.zip"], "in", Refused("a.zip: damaged or cut-off")),
    (&["zip 1.zip a.txt; cp 1.zip 2.zip; zip -0 in/a.zip 1.zip 2.zip; truncate -s -60 in/a.zip"], "in", Refused("a.zip: damaged or cut-off")),
    (&["seq 200000 | gzip > x; zip -s 64k in/a.zip x"], "in/a.zip", Refused("; extract ")),
    (&["cp a.txt in; printf '7z\\xbc\\xaf\\x27\\x1c\\0\\4' > in/b.7z"], "in --include '*.txt'", Warns("red fox red", "b.7z: warning: --include cannot look inside")),
    (&["printf '7z\\xbc\\xaf\\x27\\x1c\\0\\4' > in/b.7z"], "in", Refused("b.7z: is a 7z archive, which cannot be read")),
    (&["tar -cf in/any a.txt a.jsonl; cp a.jsonl in; echo bad > in/b.gz"], "in --include '*.txt'", Counts("red fox red")),
    (&["tar -cf in/a.tar a.txt"], "in --include '*.md'", Refused("--include matches no file")),
    (&["tar -c a.txt > in/a.tar; truncate -s 1024 in/a.tar"], "in", Refused("a.tar: damaged or cut-off")),
    // Encodings
    (&["echo 中文 | iconv -t GBK > in/a; printf '\\xef\\xbb\\xbf中文\\n' > in/b; echo 中文 | iconv -t UTF-16 > in/c"],
        "in --encoding gbk", Counts("中文 中文 中文")),
    (&["printf '\\xef\\xbb\\xbfred\\n%.0s' 1 2 > in/a"], "in", Counts("red red")),
    (&["iconv -t UTF-32 a.txt > in/a"], "in", Refused("a: is UTF-32")),
    (&["echo 我们的朋友在北京 | iconv -t GBK > in/a"], "in --split chinese", Refused("in/a: is not valid UTF-8")),
    (&["echo 中文 > in/a"], "in --encoding windows-1251", Warns("дё\u{ad}ж–‡", "in/a: warning: decoded by --encoding, though it is valid UTF-8")),
    // What is no text
    (&["printf '\\xff\\xff\\xff\\xff\\x78\\0\\0\\0red' > in/data.arrow"], "in", Refused("to_parquet()")),
    (&["echo 'version https://git-lfs.github.com/spec/v1' > in/a.parquet"], "in", Refused("git lfs pull")),
    (&["echo '{\\rtf1 red}' > in/a.txt"], "in", Refused("a.txt: is not text (rtf)")),
    (&["printf '\\x80\\4\\x95\\7\\0\\0\\0\\0\\0\\0\\0\\x8c\\3red\\x94.' > in/a"], "in", Refused("a: is not text (pickle)")),
    (&["seq 9999 | gzip | tail -c +99 > in/a"], "in", Refused("a: is not text (binary data)")),
    // What may be meant as plain text
    (&["cp a.jsonl in/part-00000; cp a.jsonl in/part-00001"], "in",
        Warns(r#"{"text":"red\nfox"} {"text":"red\nfox"}"#, "in/part-00000: warning: counted as plain text (one of 2 such files), though it looks like JSON")),
    (&["echo a,b > in/a.csv"], "in", Warns("a,b", "in/a.csv: warning: counted as plain text, though it looks like a table")),
    (&["echo a,b > in/a.csv"], "in --from text", Counts("a,b")),
    (&["echo '<html>' > in/index"], "in", Warns("<html>", "in/index: warning: counted as plain text, though it looks like HTML")),
    (&["cp a.jsonl in; echo about > in/README.md"], "in", Warns("red fox about", "in/README.md: warning: counted as plain text among")),
    // Fields
    (&["{ echo [; for n in $(seq 99); do echo '{\"n\": NaN,'; echo '\"text\": \"\"},'; done; cat a.jsonl; echo ]; } > in/a.json"], "in", Counts("red fox")),
    (&["echo '{\"content\": \"red\"}' > in/d.json"], "in", Refused("d.json: no record has the field \"text\"")),
    (&["cp a.jsonl in/a.jl; echo '{\"id\": 1}' | cat - a.jsonl | gzip > in/b.json.gz"], "in", Warns("red fox red fox", "missing or null in 1 record")),
    (&["{ yes {} || true; } | head -n 200 | cat - a.jsonl > in/late.jsonl; gzip < a.jsonl > in/c4.json.gz"], "in", Warns("red fox red fox", "missing or null in 200 record")),
    (&["cp a.jsonl in; { yes '{\"id\":1}' || true; } | head -n 100 > in/b.jsonl"], "in", Refused("b.jsonl: no record has the field")),
    (&["{ for n in $(seq 50); do cat a.jsonl; done; echo '{\"text\":'; } > in/a.jsonl"], "in", Refused("a.jsonl:51: broken JSON")),
    (&["{ echo \"id;It's \\\"50%\\\" \\${x}\"; printf '1;\"red'; seq 300 | tr -d 0-9; echo 'fox\"'; } > in/a.csv"],
        "in --field \"it's \\\"50%\\\" \\${x}\"", Counts("red fox")),
    (&["printf 'id,text\\n1,\"red\\n' > in/a.csv"], "in --field text", Refused("a.csv:2: a quote never closes")),
    (&["cp $p/snappy.parquet in/data"], "in", Warns(include_str!("parquet/text.txt"), "null in 2 record")),
    (&["cp $p/snappy.parquet in/a.parquet.snappy"], "in", Warns(include_str!("parquet/text.txt"), "null in 2 record")),
    (&["cp $p/{brotli,nulls,empty}.parquet in"], "in", Warns(include_str!("parquet/text.txt"), "null in 4 record")),
    (&["gzip < $p/duckdb.parquet > in/a.parquet.gz; cp $p/empty.parquet in/b.parquet.gz"], "in --from parquet", Warns(include_str!("parquet/text.txt"), "null in 2 record")),
    (&["cp $p/nested.parquet in"], "in", Refused("no record has the field")),
    (&["printf '%%PDF-1.4\\n1 0 obj\\n' > in/a.pdf"], "in", Refused("a.pdf: is not text")),
    (&["printf 'Reviews,,\\nid,user,reviews\\n1,ann,red fox\\n' > in/a.csv"], "in --field reviews", Counts("red fox")),
    (&["printf 'Reviews\\nid,user,reviews\\n1,ann,red fox\\n' > in/a.csv"], "in --field reviews", Counts("red fox")),
    (&["printf 'Reviews,,\\nid,user,body\\n1,ann,red\\n' > in/a.csv"], "in --field reviews", Refused("no record has the field")),
    (&["printf ',type,body\\n0,text,hi\\n1,text,ho\\n' > in/a.csv"], "in --field text", Refused("no record has the field")),
    (&["printf 'id|text\\n1|red, fox\\n' > in/a.csv"], "in --field text", Counts("red, fox")),
    (&[SPARK], "in --field 2 --no-header --backslash", Counts("a \"b\", c\\ d")),
    (&[SPARK], "in --field 2 --no-header", Refused("add --backslash")),
    (&[SPARK], "in --field text", Refused("add --no-header")),
    (&[HIVE], "in --field 2 --no-header --backslash --delimiter '\\x01'", Warns("\"red fox", "missing or null in 1 record")),
    (&[HIVE], "in --field 2 --no-header --delimiter '\\001'", Warns("\"red\\nfox \\N", "000000_0:2: warning: \\N is counted as a word")),
    (&[HIVE], "in --field 1 --no-header --from tsv", Refused("add --delimiter")),
    (&[WARC, "{ warc warcinfo no; warc conversion 'red fox'; } | gzip > in/a.warc.wet.gz; warc conversion red | gzip >> in/a.warc.wet.gz"], "in", Counts("red fox red")),
    (&[WARC, "{ warc warcinfo no; warc response '<p>red'; } > in/a.warc"], "in", Refused("a.warc:7: is a WARC file with a \"response\" record")),
    (&[WARC, "warc conversion 'red fox' | head -c -6 > in/a"], "in --from wet --skip-bad-records", Refused("a:1: damaged or cut-off WET file")),
    // Bad records
    (&["{ echo '{\"text\":\"cut'; for n in $(seq 30); do echo '{\"text\":\"no\",'; done; cat a.jsonl; } > in/a.jsonl"], "in --skip-bad-records",
        Warns("red fox", "31 bad record(s) in all")),
    (&["printf 'id,text\\n1,red\\n2,no,x\\n3,\"no\"x\\n4,fox\\n' > in/a.csv"], "in --field text --skip-bad-records",
        Warns("red fox", "a.csv:3: warning: a row has 3 cell(s), and the table 2; 2 bad record(s)")),
    (&["cp a.jsonl in; seq 300 > in/b.jsonl"], "in --skip-bad-records", Refused("b.jsonl: every record is bad")),
    (&["printf 'id,text\\n1,red\\n2,\"no\\n3,fox\\n' > in/a.csv"], "in --field text --skip-bad-records", Refused("a quote never closes")),
    (&["echo '[{\"text\":\"red\"}, {\"text\" \"no\"}]' > in/a.json"], "in --skip-bad-records", Refused("broken JSON")),
    (&["gzip < a.jsonl | head -c 30 > in/a.jsonl.gz"], "in --skip-bad-records", Refused("damaged or cut-off")),
    // Names and links
    (&["echo a > in/$'\\xd6\\xd0'; mkdir in/$'caf\\xe9'; echo b > in/$'caf\\xe9'/12:30; echo c > 'in/[50%]+${x}'; echo d > in/.d; echo e > a,b:c"],
        "in in/$'\\xd6\\xd0' in/.d a,b:c", Counts("a b c a d e")),
    (&["mkdir -p far/near; cp a.txt far/b; ln -s ../far/near in/link; ln -s ../a.txt in; ln -s gone in/.lock; mkfifo in/pipe"],
        "in in/link/../b", Warns("red fox red red fox red", "in/pipe: warning: passed over")),
    (&["cp a.txt _chat.txt; zip in/a.zip _chat.txt"], "in", Refused("no file was read: in/a.zip/_chat.txt is hidden")),
    (&["cp a.txt _chat.txt; zip in/a.zip _chat.txt"], "in --include '_*'", Counts("red fox red")),
    (&["cp a.txt in/.draft"], "in", Refused("no file was read: in/.draft is hidden")),
    (&["mkdir in/_old in/.git; for f in a _b _old/a _old/b .git/a; do echo $f > in/$f; done"], "in", Warns("a", "2 name(s) in all start with _")),
    (&["mkdir in/{_old,.git}; for f in a _old/a _old/b _old/_c .git/a; do echo $f > in/$f; done"], "in --include '.git/*' --include '_old/*' --include '_c'",
        Warns("_old/a _old/b .git/a", "in/_old/_c: warning: passed over as hidden")),
    (&["mkdir -p t/{_c0=en,__MACOSX}; cp a.txt t/_c0=en; cp a.txt t/__MACOSX; touch t/{_SUCCESS,._SUCCESS.crc}; zip -r in/t.zip t; mv t in"], "in", Counts("red fox red red fox red")),
    (&["touch in/_SUCCESS in/._SUCCESS.crc"], "in", Counts("")),
    (&["mkdir -p in/{_delta_log,day=1}; cp a.txt in/day=1"], "in", Refused("in: is a Delta table")),
    (&["mkdir -p in/{_delta_log,day=1}; cp a.txt in/day=1"], "in/day=1", Refused("in/day=1: is a Delta table")),
    (&["mkdir -p t/_delta_log; cp a.txt t; touch t/_delta_log/0.json; tar -cf in/t.tar t"], "in", Refused("in/t.tar/t: is a Delta table")),
    (&["mkdir in/_temporary; cp a.txt in/part-00000"], "in", Refused("in: holds _temporary and has no _SUCCESS")),
    (&["mkdir -p t/_temporary; cp a.txt t; zip -r in/t.zip t"], "in", Refused("in/t.zip/t: holds _temporary")),
    (&["mkdir in/_temporary; touch in/_SUCCESS; cp a.txt in"], "in", Counts("red fox red")),
    (&["echo fox > stop.txt"], "--stop-words stop.txt *.txt", Warns("red red", "stop.txt: warning: not counted")),
    (&["cp a.txt in/a.txt._COPYING_"], "in", Refused("is unfinished")),
    (&["cp a.txt in; ln -s . in/self"], "in", Refused("self: symbolic links form a loop")),
    (&["cp a.txt in; ln -s gone in/link"], "in", Refused("in/link: ")),
    (&["rm a.jsonl"], ".", Counts("red fox red")),
    (&[], "in", Counts("")),
];

/// `program` takes the arguments in the place of `%`, and prints the totals.
fn check_every_row(program: &str) {
    for (making, arguments, outcome) in ROWS {
        let sandbox = Sandbox::new();
        sandbox.succeeds(&[&[SETUP], *making].concat().join("\n"));
        let before = sandbox.succeeds("ls -A");
        let command = program.replace('%', arguments);
        let check_totals = |text: &str, warning: Option<&str>| {
            let output = sandbox.run(&command);
            let stderr = output.stderr.as_bstr();
            assert!(output.status.success(), "{making:?}\n{stderr}");
            assert_eq!(
                output.stdout.as_bstr(),
                naive_totals(text.as_bytes()).as_bstr(),
                "{making:?}"
            );
            let warnings: Vec<_> = stderr
                .lines()
                .filter(|line| line.contains_str("warning:"))
                .collect();
            assert_eq!(
                warnings.len(),
                warning.iter().count(),
                "{making:?}\n{stderr}"
            );
            assert!(
                stderr.contains_str(warning.unwrap_or_default()),
                "{making:?}\n{stderr}"
            );
            sandbox.succeeds("rm -rf out");
        };
        match outcome {
            Counts(text) => check_totals(text, None),
            Warns(text, warning) => check_totals(text, Some(warning)),
            Refused(cause) => sandbox.fails(&command, 1, cause),
        }
        assert_eq!(sandbox.succeeds("ls -A"), before, "{making:?}");
    }
}

#[test]
fn through_wc_local() {
    check_every_row("wc-local %");
}

#[test]
fn through_the_pipe() {
    check_every_row("wc-map % | LC_ALL=C sort | wc-reduce");
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn through_wc_hadoop() {
    // Splits so small that they cut most of the files.
    check_every_row(
        "wc-hadoop -D mapreduce.input.fileinputformat.split.maxsize=400 % out && cat out/part-*",
    );
}
