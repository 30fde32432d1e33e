//! The stated limits, and what a hostile machine or file can do.
#![cfg(target_os = "linux")]

mod common;

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::time::Duration;

use bstr::ByteSlice;
use common::{Sandbox, assert_same, naive_totals, random_numbers};

const MIB: usize = 1 << 20;
const TASK: &str = "env mapreduce_task_attempt_id=attempt_1";

/// Runs one program, and returns the most memory that it was seen to hold, in MiB.
fn peak_mib(sandbox: &Sandbox, command: &str) -> usize {
    let mut child = sandbox
        .command(&format!("exec {command} 2> log"))
        .spawn()
        .unwrap();
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        if let Some(kib) = line.filter(|_| status.starts_with("Name:\twc-")) {
            peak = kib.trim_end_matches("kB").trim().parse().unwrap();
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(
        child.wait().unwrap().success(),
        "{command}\n{}",
        sandbox.succeeds("cat log")
    );
    assert!(peak > 0, "{command} ended before it could be measured");
    usize::div_ceil(peak, 1024)
}

#[test]
fn a_word_may_have_64_mib_and_no_more() {
    let sandbox = Sandbox::new();
    let word = vec![b'w'; 64 * MIB];
    sandbox.write("fits", [b"a\n", &word[..], b"\n"].concat());
    sandbox.write("over", [b"a\n", &word[..], b"w\n"].concat());
    let output = sandbox.succeeds("wc-map --combine --memory 1M fits fits | wc-reduce");
    assert_same(
        &output,
        &[b"a\t2\n", &word[..], b"\t2\n"].concat(),
        "64 MiB",
    );
    sandbox.fails(
        "wc-map over",
        1,
        "wc-map: over:2: a word is longer than 64 MiB",
    );
    sandbox.fails(
        "tr '\\n' ' ' < fits | wc-map --ngram 2",
        1,
        "an n-gram is longer than 64 MiB",
    );
    sandbox.fails("wc-map /dev/zero", 1, "a word is longer than 64 MiB");
    sandbox.fails(
        "sed 's/$/\\t1/' over | wc-reduce",
        1,
        "stdin:2: a word is longer than 64 MiB",
    );
    sandbox.fails("wc-reduce /dev/zero", 1, "a line is longer than 64 MiB");
    sandbox.fails(
        "echo x > skip; yes | tr '\\n' ' ' | (wc-map --skip skip) || exit ${PIPESTATUS[2]}",
        1,
        "stdin:1: a line is longer than 64 MiB",
    );
}

#[test]
fn one_huge_line_takes_no_more_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("words", "ab ".repeat(25 * MIB));
    sandbox.write("spaces", [" ".repeat(70 * MIB), "a".into()].concat());
    sandbox.write("sentences", "ab。".repeat(14 * MIB));
    sandbox.write(
        "array.json",
        format!("[{}{{}}]", r#"{"text":"ab"},"#.repeat(6 * MIB)),
    );
    sandbox.write("braces", "{a ".repeat(15 * MIB));
    for (arguments, expected) in [
        ("< braces", format!("{{a\t{}\n", 15 * MIB)),
        ("array.json", format!("ab\t{}\n", 6 * MIB)),
        ("words", format!("ab\t{}\n", 25 * MIB)),
        ("--ngram 3 words", format!("ab ab ab\t{}\n", 25 * MIB - 2)),
        (
            "--split unicode --ngram 2 sentences",
            format!("ab ab\t{}\n", 14 * MIB - 1),
        ),
        ("--split space spaces", format!("\t{}\na\t1\n", 70 * MIB)),
        ("--split unicode sentences", format!("ab\t{}\n", 14 * MIB)),
    ] {
        let command = format!("wc-map --combine --threads 1 {arguments} > out");
        assert!(peak_mib(&sandbox, &command) < 32, "{arguments}");
        assert_eq!(sandbox.succeeds("cat out"), expected);
    }
}

#[test]
fn the_top_ngrams_of_a_stream_need_little_memory_and_disk() {
    let sandbox = Sandbox::new();
    let common = "the one phrase that comes again and again in all of this text";
    let mut words = random_numbers().map(|number| format!("w{}", number % 50_000));
    let line = |_| {
        format!(
            "{} {common}\n",
            Vec::from_iter(words.by_ref().take(200)).join(" ")
        )
    };
    let text = [
        b"\xff\n",
        String::from_iter((0..20_000).map(line)).as_bytes(),
    ]
    .concat();
    sandbox.write("text", &text);
    // All 13-grams would take 400 MB. The limit on a file's size is in KiB.
    let script = format!(
        "ulimit -f {}; exec wc-local --ngram 13 --top 1 --threads 1 < text > out",
        text.len() * 3 / 2 / 1024
    );
    assert!(peak_mib(&sandbox, &format!("bash -c '{script}'")) < 48);
    assert_eq!(sandbox.succeeds("cat out"), format!("{common}\t20000\n"));
    assert_eq!(sandbox.succeeds("grep -c 'not valid UTF-8' log"), "1\n");
}

#[test]
fn the_mapper_keeps_to_its_memory() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("{ seq 4000000; seq -f 'a-word-too-long-for-a-slot-%.0f' 2000000; } > text");
    for (command, limit) in [
        ("wc-map --combine --memory 64M --threads 1".into(), 64 + 32),
        ("wc-map --combine --memory 64M --threads 64".into(), 64 + 32),
        ("wc-map --combine --memory 64M --lowercase".into(), 64 + 32),
        (format!("{TASK} wc-map --combine"), 160),
    ] {
        let peak = peak_mib(&sandbox, &format!("{command} < text > out"));
        assert!(peak < limit, "{command}: {peak} MiB");
        assert_eq!(sandbox.succeeds("wc -l < out"), "6000000\n");
    }
    let local = "wc-local --memory 64M --top all text > out";
    assert!(peak_mib(&sandbox, local) < 64 + 32);
    sandbox.succeeds("LC_ALL=C sort text | sed 's/$/\\t1/' | cmp - out");
    sandbox.succeeds("echo 云计算 > dict");
    let chinese = format!("{TASK} wc-map --combine --split chinese --dict dict < text > out");
    assert!(peak_mib(&sandbox, &chinese) < 160);
}

#[test]
fn the_reducer_takes_any_order_in_fixed_memory() {
    let sandbox = Sandbox::new();
    // Each word has companions that sorting whole lines puts before it and in between its lines.
    let lines = |n| format!("{n:07}\t1\n{n:07}\t7\n{n:07}\x01\t2\n{n:07}\t5\t3\n");
    let totals = |n| format!("{n:07}\t8\n{n:07}\x01\t2\n{n:07}\t5\t3\n");
    sandbox.write("lines", (0..500_000).map(lines).collect::<String>());
    let expected: String = (0..500_000).map(totals).collect();
    sandbox.succeeds("LC_ALL=C sort lines > by-line; tac lines > falling");
    for input in ["lines", "by-line", "falling"] {
        for (memory, limit) in [("1M", 1 + 32), ("32M", 32 + 32)] {
            let peak = peak_mib(
                &sandbox,
                &format!("wc-reduce --memory {memory} {input} > out"),
            );
            assert!(peak < limit, "{input}: {peak} MiB");
            assert_same(&sandbox.succeeds("cat out"), expected.as_bytes(), input);
        }
    }

    let mut ranked: Vec<_> = expected.split_inclusive('\n').collect();
    ranked.sort_by_key(|line| std::cmp::Reverse(line.as_bytes()[line.len() - 2]));
    for (top, rows) in [("all", ranked.len()), ("600000", 600_000), ("1", 1)] {
        let peak = peak_mib(
            &sandbox,
            &format!("wc-reduce --memory 1M --top {top} falling > out"),
        );
        assert!(peak < 1 + 32, "--top {top}: {peak} MiB");
        assert_same(
            &sandbox.succeeds("cat out"),
            ranked[..rows].concat().as_bytes(),
            top,
        );
    }
    sandbox.fails(
        "wc-reduce --memory 1M --format chart lines",
        1,
        "too many words to chart",
    );

    sandbox.succeeds("seq -f $'%.0f\\t1' 3000000 > shuffled");
    assert!(peak_mib(&sandbox, &format!("{TASK} wc-reduce < shuffled > out")) < 16);
    sandbox.succeeds("cmp shuffled out");
}

#[test]
fn thousands_of_runs_need_few_files_and_leave_none() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("mkdir tmp; seq -f $'%.0f\\t1' 4999999 -1 1000000 > falling");
    // The smallest table holds some 800 words.
    let command = "env TMPDIR=tmp prlimit --nofile=16 wc-reduce --memory 1K falling > out";
    assert!(peak_mib(&sandbox, command) < 32);
    sandbox.succeeds("tac falling | cmp - out");
    sandbox.succeeds(
        "mkfifo open; TMPDIR=tmp wc-reduce --memory 1K < open & exec 3> open; cat falling >&3
         ls -l /proc/$!/fd | grep -q \"$PWD/tmp/\"; kill -KILL $!; wait; rmdir tmp",
    );
    sandbox.fails(
        "TMPDIR=gone wc-reduce --memory 1M falling",
        1,
        "temporary file in gone: No such file",
    );
    let full = "trap '' XFSZ; ulimit -f 100; wc-reduce --memory 1M falling";
    sandbox.fails(full, 1, "set TMPDIR to a folder with room");
}

#[test]
fn many_threads_merge_many_runs_within_the_memory() {
    let sandbox = Sandbox::new();
    // In this order, all runs overlap.
    let id = |n: u64| format!("{}\n", 10_000_000 + n * 7_654_321 % 20_000_000);
    sandbox.write("ids", (0..20_000_000).map(id).collect::<String>());
    assert!(peak_mib(&sandbox, "wc-local --memory 64M --threads 16 ids > out") < 64 + 32);
    sandbox.succeeds(
        "seq 10000000 29999999 | cmp - <(cut -f 1 out); test \"$(cut -f 2 out | uniq)\" = 1",
    );
}

#[test]
fn long_words_come_on_top_of_the_memory() {
    let sandbox = Sandbox::new();
    let line = |first: &str, count| format!("{first}{}\t{count}\n", "w".repeat(MIB));
    sandbox.write(
        "sorted",
        ["a", "a", "b", "c", "c"]
            .map(|first| line(first, 1))
            .concat(),
    );
    let expected = [line("a", 2), line("b", 1), line("c", 2)].concat();
    assert_same(
        &sandbox.succeeds("wc-reduce --memory 1K sorted"),
        expected.as_bytes(),
        "sorted",
    );
    sandbox.write(
        "unsorted",
        ["z\t1\n", &line("a", 1), "b\t1\n", &line("a", 1)].concat(),
    );
    let expected = line("a", 2) + "b\t1\nz\t1\n";
    assert_same(
        &sandbox.succeeds("wc-reduce --memory 256K unsorted"),
        expected.as_bytes(),
        "unsorted",
    );
}

#[test]
fn a_memory_cap_gives_a_message() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("seq 5000000 > text; wc-map text > lines");
    sandbox.fails(
        "ulimit -v 150000; wc-map --combine --threads 1 text",
        1,
        "out of memory",
    );
    sandbox.fails(
        "ulimit -v 100000; tac lines | wc-reduce --threads 1",
        1,
        "out of memory",
    );
    let within = "ulimit -v 150000; wc-map --combine --threads 1 --memory 32M text | wc -l";
    assert_eq!(sandbox.succeeds(within), "5000000\n");
}

#[test]
fn random_bytes_are_counted_or_refused() {
    let sandbox = Sandbox::new();
    let bytes = random_numbers().map(|n| n as u8).take(MIB);
    let bytes: Vec<u8> = [b'a'].into_iter().chain(bytes).collect();
    sandbox.write("noise", &bytes);
    assert_same(
        &sandbox.succeeds("wc-map --from text noise | wc-reduce"),
        &naive_totals(&bytes),
        "noise",
    );
    for label in ["gb18030", "utf-16le", "shift_jis", "utf-8"] {
        let encoding = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap();
        let text = encoding.decode(&bytes).0.replace('\u{feff}', "");
        let counts = sandbox.succeeds(&format!("wc-local --from text --encoding {label} noise"));
        assert_same(&counts, &naive_totals(text.as_bytes()), label);
    }
    // Whatever the rules make of it, every format must stay well-formed.
    sandbox.succeeds("printf '.{3}$\\n' > skip");
    for options in [
        "--split space --skip skip --lowercase",
        "--split chinese --encoding gb18030 --lowercase",
        "--split chinese --encoding utf-16le --min-length 2",
        "--split unicode --encoding shift_jis",
    ] {
        let each = sandbox.succeeds(&format!(
            "wc-local --from text {options} noise | tee counts"
        ));
        let json = sandbox.succeeds("wc-reduce --format json < counts");
        let rows: Vec<serde_json::Value> = serde_json::from_slice(&json).unwrap();
        assert_eq!(rows.len(), each.lines().count());
        let chart = sandbox.succeeds("wc-reduce --format chart < counts");
        assert!(
            !chart
                .to_str()
                .unwrap()
                .contains(|c: char| c.is_control() && c != '\n')
        );
    }
    sandbox.fails("wc-local noise", 1, "noise: is not text");
    sandbox.fails("wc-reduce noise", 1, "wc-reduce: noise:");
}

#[test]
fn a_pipe_may_deliver_one_byte_at_a_time() {
    let script = r"for b in ef bb bf 61 20 e4 b8 ad 0d 0a 61; do printf \\x$b; sleep 0.01; done";
    let output = Sandbox::new().succeeds(&format!("{script} | wc-map --split space | wc-reduce"));
    assert_eq!(output, "a\t2\n中\t1\n");
}

#[test]
fn compressed_files_are_read_to_the_last_member_or_refused() {
    let text: String = (0..20_000).map(|n| format!("{} ", n % 777)).collect();
    let mut gz = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut bz2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    for encoder in [&mut gz as &mut dyn Write, &mut bz2, &mut zlib] {
        encoder.write_all(text.as_bytes()).unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("text", &text);
    for (name, member) in [
        ("a.xz", Ok(sandbox.succeeds("xz < text").into())),
        ("a.deflate", zlib.finish()),
        ("a.gz", gz.finish()),
        ("a.bz2", bz2.finish()),
        ("a.zst", Ok(sandbox.succeeds("zstd < text").into())),
    ] {
        let whole = member.unwrap().repeat(2);
        sandbox.write(name, &whole);
        let command = format!("wc-map --combine {name}");
        assert_same(
            &sandbox.succeeds(&command),
            &naive_totals(text.repeat(2).as_bytes()),
            name,
        );

        let mut damaged = whole.clone();
        damaged[whole.len() * 3 / 4] ^= 0x55;
        for bad in [
            &whole[..whole.len() - 1],
            &whole[..whole.len() / 2 + 2],
            &whole[..20],
            &[],
            &damaged,
        ] {
            sandbox.write(name, bad);
            sandbox.fails(&command, 1, &format!("wc-map: {name}: "));
        }
    }
}

#[test]
fn unreadable_files_and_folders_are_errors() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("cp \"$WC_BIN_DIR/wc-map\" .; mkdir -p in/shut; touch file; chmod 0 file in/shut; chmod 755 .");
    for (path, culprit) in [("file", "file"), ("in", "in/shut")] {
        let mut command = sandbox.command(&format!("./wc-map {path}"));
        // Root can read anything.
        if fs::metadata(sandbox.path(".")).unwrap().uid() == 0 {
            command.uid(65534);
        }
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        let expected = format!("wc-map: {culprit}: Permission denied");
        assert!(
            output.stderr.contains_str(expected),
            "{}",
            output.stderr.as_bstr()
        );
    }
    sandbox.succeeds("chmod 700 in/shut");
}

#[test]
fn wc_local_leaves_nothing_behind_when_interrupted() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("mkfifo never-written");
    common::check_interruption(&sandbox, "wc-local never-written -o out.tsv", "wc-local");
}

#[test]
#[cfg(feature = "parquet")]
fn no_count_in_a_damaged_parquet_page_exhausts_the_memory() {
    let sandbox = Sandbox::new();
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/parquet");
    // Two thousand million, as a count or a signed one, over or between the bytes of each header.
    let huge = b"\xfe\xff\xff\xff\x07";
    for name in ["snappy", "prefixes", "lengths"] {
        let whole = fs::read(format!("{samples}/{name}.parquet")).unwrap();
        let column = whole.find("red").unwrap();
        for (at, replaced) in (column.saturating_sub(400)..column).flat_map(|at| [(at, 1), (at, 5)])
        {
            let damaged = [&whole[..at], huge, &whole[at + replaced..]].concat();
            sandbox.write(&format!("{name}-{at}-{replaced}.parquet"), damaged);
        }
    }
    // As a page's size, that is a gibibyte, which is allowed. Reserving past the cap would abort.
    let each = "ulimit -v 1500000; for f in *.parquet; do wc-local --threads 1 $f &> log; s=$?; ((s < 2)) || echo $f; done";
    assert_eq!(sandbox.succeeds(&format!("set +e; {each}")), "");
}

#[test]
fn a_decoder_keeps_to_its_memory() {
    let sandbox = Sandbox::new();
    // Blocks of a few bytes, which unpack to 16 MiB each.
    sandbox.succeeds(
        "head -c 16M /dev/zero | tr '\\0' ' ' > blank; bzip2 < blank > one; xz -0 -T2 --block-size=16M < blank > two
         for n in $(seq 40); do cat one >> a.bz2; cat two >> a.xz; done",
    );
    for file in ["a.bz2", "a.xz"] {
        assert!(
            peak_mib(&sandbox, &format!("wc-local --threads 2 {file}")) < 32 + 2 * 64,
            "{file}"
        );
    }
    sandbox.succeeds("echo a | xz --lzma2=preset=0,dict=64M > 64.xz; echo a | xz --lzma2=preset=0,dict=96M > 96.xz");
    assert_eq!(
        sandbox.succeeds(&format!("wc-map 96.xz; {TASK} wc-map 64.xz")),
        "a\t1\na\t1\n"
    );
    sandbox.fails(
        &format!("{TASK} wc-map 96.xz"),
        1,
        "96.xz: its decoder needs more memory",
    );
}

/// A zip of members that each hold the word `a`.
fn zip_of(members: usize) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for number in 0..members {
        zip.start_file(format!("folder/{number}.txt"), stored)
            .unwrap();
        zip.write_all(b"a\n").unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn threads_share_the_directory_of_a_zip() {
    let sandbox = Sandbox::new();
    sandbox.write("a.zip", zip_of(300_000));
    let peak = peak_mib(&sandbox, "wc-local --threads 24 a.zip > out");
    assert!(peak < 32 + 300_000 * 300 / MIB, "{peak} MiB");
    assert_eq!(sandbox.succeeds("cat out"), "a\t300000\n");
}

#[test]
fn a_zip_whose_number_of_members_has_wrapped_is_refused() {
    let (sandbox, zip) = (Sandbox::new(), zip_of(70_000));
    // Takes out the zip64 records, and leaves the number's lower 16 bits in the end record.
    let (zip64, end) = (
        zip.rfind(b"PK\x06\x06").unwrap(),
        zip.rfind(b"PK\x05\x06").unwrap(),
    );
    let wrapped = (70_000u32 as u16).to_le_bytes();
    sandbox.write(
        "a.zip",
        [
            &zip[..zip64],
            &zip[end..end + 8],
            &wrapped,
            &wrapped,
            &zip[end + 12..],
        ]
        .concat(),
    );
    sandbox.fails(
        "wc-local a.zip",
        1,
        "more members than its end record can state",
    );
}

#[test]
#[cfg(feature = "parquet")]
fn long_parquet_rows_are_held_one_at_a_time() {
    use parquet::data_type::{ByteArray, ByteArrayType};
    use parquet::file::properties::WriterProperties;

    let sandbox = Sandbox::new();
    let schema =
        parquet::schema::parser::parse_message_type("message m { required binary text (UTF8); }")
            .unwrap();
    for has_dictionary in [false, true] {
        let properties = WriterProperties::builder()
            .set_dictionary_enabled(has_dictionary)
            .set_dictionary_page_size_limit(8 * MIB)
            .set_write_batch_size(1);
        let file = fs::File::create(sandbox.path("a.parquet")).unwrap();
        let mut writer = parquet::file::writer::SerializedFileWriter::new(
            file,
            schema.clone().into(),
            properties.build().into(),
        )
        .unwrap();
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        // Short rows come first, so that no average can foresee the long ones.
        let rows = [
            vec![ByteArray::from("fox"); 1000],
            vec![ByteArray::from(&*"red ".repeat(MIB)); 64],
        ]
        .concat();
        column
            .typed::<ByteArrayType>()
            .write_batch(&rows, None, None)
            .unwrap();
        column.close().unwrap();
        group.close().unwrap();
        writer.close().unwrap();
        let peak = peak_mib(
            &sandbox,
            "wc-local --threads 2 --memory 16M a.parquet > out",
        );
        assert!(peak < 16 + 32, "{peak} MiB");
        assert_eq!(
            sandbox.succeeds("cat out"),
            format!("fox\t1000\nred\t{}\n", 64 * MIB)
        );
    }
}

#[test]
fn a_million_groups_and_a_huge_document_keep_to_the_memory() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("seq -f '{\"id\":%.0f,\"text\":\"red fox red\"}' 1000000 1999999 > a.jsonl; { seq 1000000 4999999; seq 1000000 4999999; } > twice");
    for (arguments, expected) in [
        (
            "--by id a.jsonl",
            "seq -f $'fox\\t%.0f\\t1' 1000000 1999999; seq -f $'red\\t%.0f\\t2' 1000000 1999999",
        ),
        (
            "--by id --top 1 a.jsonl",
            "seq -f $'red\\t%.0f\\t2' 1000000 1999999",
        ),
        (
            "--documents twice twice",
            "seq -f $'%.0f\\t2' 1000000 4999999",
        ),
    ] {
        let peak = peak_mib(
            &sandbox,
            &format!("wc-local --memory 32M {arguments} > out"),
        );
        assert!(peak < 32 + 32, "{arguments}: {peak} MiB");
        sandbox.succeeds(&format!("cmp out <({expected})"));
    }
}
