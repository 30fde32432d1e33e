//! Real Hadoop, on its local job runner.
#![cfg(target_os = "linux")]

mod common;

use std::fs;

use bstr::ByteSlice;
use common::{
    SPACE_FLAGS, Sandbox, assert_same, cases, files_in, java_parts, naive_totals, streaming,
};

const QUICK: &str = "-D mapreduce.client.completion.pollinterval=50 \
                     -D mapreduce.client.progressmonitor.pollinterval=50";

fn equals_java_in_every_arrangement(split: &str, flags: &str) {
    let sandbox = Sandbox::new();
    // Java counts U+FEFF as part of a word.
    let cases = cases()
        .into_iter()
        .filter(|case| !case.ends_with("byte-order-marks"));
    for (number, case) in cases.enumerate() {
        for file in files_in(&case.join("input")) {
            let name = file.file_name().unwrap().display();
            sandbox.write(&format!("in/{name}.{number}"), fs::read(&file).unwrap());
        }
    }
    sandbox.write("in/real", common::real_text());
    for reducers in [1, 3] {
        let expected = java_parts(&sandbox, split, reducers, "in");
        // Several mappers, each with several runs.
        let job = format!(
            "wc-hadoop --split {split} --reducers {reducers} --memory 1M -D mapreduce.input.fileinputformat.split.maxsize=2000000 in out"
        );
        sandbox.succeeds(&format!("rm -rf out; {job}"));
        assert!(sandbox.parts("out") == expected, "{job}");
        for combiner in ["", "-combiner wc-reduce"] {
            for summing in ["", "--no-combine"] {
                // A small sort buffer makes the combiner run several times over.
                let job = streaming(
                    &format!(
                        "{QUICK} {flags} -D mapreduce.job.reduces={reducers} -D mapreduce.task.io.sort.mb=4"
                    ),
                    &format!(
                        "-input in -output out -mapper 'wc-map --split {split} {summing}' {combiner} -reducer wc-reduce"
                    ),
                );
                let log = sandbox.succeeds(&format!("rm -rf out; {job} 2>&1"));
                let parts = sandbox.parts("out");
                assert_eq!(parts.len(), reducers);
                for (part, expected) in parts.iter().zip(&expected) {
                    assert_same(part, expected, &job);
                }
                let has_summed = counter(&log, "Map output records") < counter(&log, "Words");
                assert_eq!(has_summed, summing.is_empty(), "{job}");
            }
        }
    }
}

fn counter(log: &[u8], name: &str) -> u64 {
    let value = |line: &[u8]| {
        line.trim_ascii()
            .strip_prefix(format!("{name}=").as_bytes())?
            .to_str()
            .ok()?
            .parse()
            .ok()
    };
    log.lines().rev().find_map(value).unwrap()
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn whitespace_equals_apaches_word_count() {
    equals_java_in_every_arrangement("whitespace", "");
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn space_equals_the_java_reference() {
    equals_java_in_every_arrangement("space", SPACE_FLAGS);
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn wc_hadoop_gives_the_golden_files() {
    for case in cases() {
        let sandbox = Sandbox::new();
        for split in ["whitespace", "space"] {
            sandbox.succeeds(&format!(
                "wc-hadoop --split {split} '{}/input' {split}",
                case.display()
            ));
            let expected = fs::read(case.join(format!("{split}.tsv"))).unwrap();
            assert_eq!(sandbox.parts(split), [expected], "{}", case.display());
        }
    }
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn no_input_format_adds_or_loses_a_word() {
    let sandbox = Sandbox::new();
    let text = "12\tkey and value\nno tab\n\n0\n";
    sandbox.write("in", text);
    for format in [
        "lib.CombineTextInputFormat",
        "lib.NLineInputFormat",
        "KeyValueTextInputFormat",
    ] {
        let rest = format!(
            "-inputformat org.apache.hadoop.mapred.{format} -input in -output {format} -mapper wc-map -reducer wc-reduce"
        );
        sandbox.succeeds(&streaming(QUICK, &rest));
        assert_eq!(sandbox.parts(format), [naive_totals(text.as_bytes())]);
    }
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn the_plain_command_counts_split_and_gzipped_json_lines() {
    let sandbox = Sandbox::new();
    let text = common::real_text();
    sandbox.write("in/a.jsonl", common::json_lines(&text));
    sandbox.succeeds("gzip < in/a.jsonl > in/b.json.gz");
    let job = streaming(
        &format!("{QUICK} -D fs.local.block.size=1000000"),
        "-input in -output out -mapper 'wc-map --field text' -reducer wc-reduce",
    );
    let log = sandbox.succeeds(&format!("{job} 2>&1"));
    assert!(counter(&log, "Merged Map outputs") > 4);
    assert_same(
        &sandbox.parts("out")[0],
        &naive_totals(&text.repeat(2)),
        &job,
    );
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn the_plain_command_counts_ngrams() {
    let sandbox = Sandbox::new();
    let text = common::real_text();
    sandbox.write("in", &text);
    let job = streaming(
        QUICK,
        "-input in -output out -mapper 'wc-map --ngram 3' -combiner wc-reduce -reducer wc-reduce",
    );
    sandbox.succeeds(&job);
    assert_same(
        &sandbox.parts("out")[0],
        &common::naive_ngrams(&text, 3),
        &job,
    );
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn wc_hadoop_takes_hadoops_own_codecs_formats_and_settings() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "b a b\n");
    let count = |options: &str, input: &str, output: &str| {
        sandbox.succeeds(&format!("wc-hadoop {options} {input} {output} --top all"))
    };
    let codecs = "org.apache.hadoop.io.compress";
    for (codec, part) in [("Snappy", "snappy"), ("Default", "deflate"), ("Gzip", "gz")] {
        let options = format!(
            "--reducers 3 -D mapreduce.output.fileoutputformat.compress=true -D mapreduce.output.fileoutputformat.compress.codec={codecs}.{codec}Codec"
        );
        assert_eq!(count(&options, "in", codec), "b\t2\na\t1\n");
        assert!(sandbox.path(&format!("{codec}/part-00002.{part}")).exists());
    }
    assert_eq!(
        count("--include '*.snappy'", "Snappy", "of-snappy"),
        "1\t1\n2\t1\na\t1\nb\t1\n"
    );
    for (number, options) in [
        "-D mapred.input.format.class=org.apache.hadoop.mapred.lib.NLineInputFormat",
        "-D mapreduce.map.output.compress=true",
        "-D mapreduce.job.reduces=0 --no-combine",
    ]
    .iter()
    .enumerate()
    {
        assert_eq!(
            count(options, "in", &format!("out{number}")),
            "b\t2\na\t1\n",
            "{options}"
        );
    }
    // Many maps in a small heap, and a word that is longer than a block.
    let text = format!("{} {}", "w".repeat(3 << 20), "b a b\n".repeat(1 << 20));
    sandbox.write("large", &text);
    sandbox.succeeds("HADOOP_CLIENT_OPTS=-Xmx128m wc-hadoop -D mapreduce.input.fileinputformat.split.maxsize=1000000 large small-heap");
    assert!(sandbox.parts("small-heap") == [naive_totals(text.as_bytes())]);
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn programs_that_the_nodes_cannot_run_are_named_as_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.succeeds(
        "mkdir new; echo a > in; cp \"$WC_BIN_DIR/wc-reduce\" new
         printf '#!/bin/sh\\necho \"version GLIBC_9.9 not found\" >&2; exit 1\\n' > new/wc-map; chmod +x new/*",
    );
    sandbox.fails("WC_BIN_DIR=new wc-hadoop in out", 1, "release archive");
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn jobs_that_would_miscount_fail() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "a\tb a\n");
    for (rest, message) in [
        (
            "-mapper 'wc-map --split space'",
            "--split space needs a space",
        ),
        (
            "-mapper wc-map -combiner 'wc-reduce --top 1'",
            "wrong totals in a combiner",
        ),
        ("-mapper wc-map -io typedbytes", "only text can be read"),
    ] {
        let job = streaming(
            QUICK,
            &format!("-input in -output out {rest} -reducer wc-reduce"),
        );
        sandbox.fails(&format!("rm -rf out; {job}"), 1, message);
    }
    sandbox.write("mixed/a", "plain\n");
    sandbox.write("mixed/b", b"\xff\xfea\0");
    let plain = streaming(
        QUICK,
        "-input mixed -output out1 -mapper wc-map -reducer wc-reduce",
    );
    sandbox.fails(&plain, 1, "the input is UTF-16");
    sandbox.fails("wc-hadoop missing out3", 1, "does not exist");
    sandbox.fails("wc-hadoop in mixed", 1, "mixed already exists");
    assert_eq!(sandbox.succeeds("ls -A mixed"), "a\nb\n");
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn odd_names_work_and_are_never_run() {
    let sandbox = Sandbox::new();
    let name = "it's \"$(touch run)\" 文 50% #1;[a]";
    sandbox.write(&format!("{name}/sub/a b.txt"), "Keep drop X云计算平台\n");
    sandbox.write("stop/a, list.txt", "drop\n");
    sandbox.write("one/list", "x\n");
    sandbox.write("two/list", "云计算平台\n");
    sandbox.write(
        "wc-map",
        "a file that the local runner would prefer to the shipped one",
    );
    sandbox.succeeds("echo keep | gzip > compressed.gz");
    let options = "--split chinese --lowercase --stop-words 'stop/a, list.txt' --skip one/list --dict two/list";
    for (output, wrap) in [("direct", "%"), ("pasted", "sh -c \"$(% --dry-run)\"")] {
        let job =
            format!("wc-hadoop {options} --reducers 2 \"$NAME\" '*.gz' \"{output} $NAME\" --top 5");
        let mut command =
            sandbox.command(&format!("export TMPDIR=$PWD; {}", wrap.replace('%', &job)));
        let result = command
            .env("NAME", name)
            .env("LC_ALL", "C")
            .output()
            .unwrap();
        assert_eq!(
            result.stdout.as_bstr(),
            "keep\t2\n云计算平台\t1\n",
            "{}",
            result.stderr.as_bstr()
        );
        assert_eq!(sandbox.parts(&format!("{output} {name}")).len(), 2);
    }
    assert!(!sandbox.path("run").exists());
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn wc_hadoop_reports_words_and_undecoded_text() {
    let sandbox = Sandbox::new();
    sandbox.write("in", b"a b \xd6\xd0\n");
    let log = sandbox.succeeds("wc-hadoop in out 2>&1");
    assert!(
        log.contains_str("counted 3 words; the result is in out"),
        "{log}"
    );
    assert!(
        log.contains_str("in:1: warning: not valid UTF-8; 1 piece(s) of text"),
        "{log}"
    );
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn wc_hadoop_leaves_nothing_behind_when_interrupted() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("seq 5000000 > in; echo 1 > 'stop list'");
    common::check_interruption(
        &sandbox,
        "wc-hadoop --no-combine --stop-words 'stop list' in out",
        "wc-map",
    );
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn the_cluster_leaves_nothing_behind_when_interrupted() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("mkfifo never-written");
    common::check_interruption(&sandbox, "cluster wc-map never-written", "wc-map");
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn a_job_that_ends_after_two_of_three_reducers_leaves_no_output() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("mkdir bin; seq 1000 > in; cp \"$WC_BIN_DIR/wc-map\" bin");
    let third_reducer = |script: &str| {
        let real = common::bin_dir().join("wc-reduce");
        let wrapper = format!(
            "#!/bin/bash\nif [[ $mapreduce_task_partition == 2 ]]; then ls out > seen; {script}; fi\nexec '{}'\n",
            real.display()
        );
        sandbox.write("bin/wc-reduce", wrapper);
        sandbox.succeeds("chmod +x bin/wc-reduce; touch seen");
    };
    let job = "WC_BIN_DIR=bin wc-hadoop --reducers 3 in out";
    third_reducer("exit 9");
    sandbox.fails(job, 1, "the job failed");
    assert!(sandbox.succeeds("cat seen").contains_str("part-00001"));
    assert!(!sandbox.path("out").exists());

    // `hadoop jar` leaves the parts, and wc-reduce does not take them for a result.
    let plain = "-input in -output plain -mapper bin/wc-map -reducer bin/wc-reduce";
    sandbox.fails(
        &streaming(&format!("{QUICK} -D mapreduce.job.reduces=3"), plain),
        1,
        "",
    );
    sandbox.fails("wc-reduce plain", 1, "has no _SUCCESS");

    third_reducer("exec sleep 600");
    common::check_interruption(&sandbox, job, "sleep");
    assert!(sandbox.succeeds("cat seen").contains_str("part-00001"));

    sandbox.succeeds("wc-hadoop -D mapreduce.fileoutputcommitter.marksuccessfuljobs=false in out; test -e out/_SUCCESS");
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn a_block_codec_gives_all_of_the_text_or_an_error() {
    let sandbox = Sandbox::new();
    sandbox.succeeds(
        "seq 200000 > numbers; seq 1000 > text.snappy; printf '\\x04\\x22\\x4d\\x18\\x64\\x40\\xa7\\0\\0\\0\\0' > tool.lz4
         wc-hadoop -D mapreduce.output.fileoutputformat.compress=true \
           -D mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.SnappyCodec numbers whole
         part=whole/part-00000.snappy; head -c $(($(stat -c %s $part) / 2)) $part > half.snappy; head -c 4 $part > length.snappy",
    );
    let totals = sandbox.succeeds("wc-hadoop whole again --min-count 1");
    assert_same(
        &totals,
        &naive_totals(&sandbox.succeeds("sed 's/$/ 1/' numbers")),
        "snappy",
    );
    for (file, cause) in [
        ("text.snappy", "is not snappy data"),
        ("tool.lz4", "is compressed with lz4"),
        ("half.snappy", "it ends inside a block"),
        ("length.snappy", "it ends inside a block"),
    ] {
        sandbox.fails(&format!("wc-hadoop {file} out"), 1, cause);
    }
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn no_setting_loses_input_unnoticed() {
    let sandbox = Sandbox::new();
    sandbox.succeeds(
        "mkdir in conf; echo a > in/a; echo b > in/b.gz
         echo '<configuration><property><name>mapred.max.map.failures.percent</name><value>90</value></property></configuration>' > conf/mapred-site.xml",
    );
    let plan =
        sandbox.succeeds("HADOOP_CONF_DIR=$PWD/conf TMPDIR=$PWD wc-hadoop --dry-run in out 2>&1");
    assert!(
        plan.contains_str("mapreduce.map.failures.maxpercent=0") && !plan.contains_str("warning"),
        "{plan}"
    );
    let plan = sandbox.succeeds(
        "TMPDIR=$PWD wc-hadoop -D mapreduce.map.failures.maxpercent=5 --dry-run in out 2>&1",
    );
    assert!(
        plan.contains_str("warning: with mapreduce.map.failures.maxpercent above 0"),
        "{plan}"
    );
    sandbox.fails(
        "wc-hadoop -D mapred.input.pathFilter.class=Own in out",
        1,
        "pick them with --include",
    );
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn a_result_stays_when_its_counters_are_lost() {
    let sandbox = Sandbox::new();
    // With another prefix, Streaming takes none of the mapper's lines for a counter.
    let wrapper = format!(
        "#!/bin/bash\nstream_stderr_reporter_prefix=lost: exec '{}' \"$@\"\n",
        common::bin_dir().join("wc-map").display()
    );
    sandbox.write("bin/wc-map", wrapper);
    let log = sandbox.succeeds(
        "chmod +x bin/wc-map; cp \"$WC_BIN_DIR/wc-reduce\" bin; echo a > a.txt; tar -cf a.tar a.txt
         WC_BIN_DIR=bin wc-hadoop --include '*.txt' a.tar out 2>&1",
    );
    assert!(log.contains_str("Hadoop reported no counters"), "{log}");
    assert_eq!(sandbox.parts("out"), ["a\t1\n"]);
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn a_map_reports_its_progress_and_the_size_of_its_input() {
    let sandbox = Sandbox::new();
    // The mapper is held up after its first message, which tells its progress.
    let wrapper = format!(
        "#!/bin/bash\n'{}' \"$@\" 2> >(tee mapper.log >&2) | {{ dd bs=1 count=45 2> /dev/null; sleep 5; cat; }}\n",
        common::bin_dir().join("wc-map").display()
    );
    sandbox.write("bin/wc-map", wrapper);
    let log = sandbox.succeeds(
        "chmod +x bin/wc-map; cp \"$WC_BIN_DIR/wc-reduce\" bin; seq 10000 19999 > in
         WC_BIN_DIR=bin wc-hadoop -D mapreduce.task.progress-report.interval=200 in out 2>&1; cat mapper.log",
    );
    let percent = |line: &[u8]| {
        line.strip_prefix(b"wc-hadoop: map ")?
            .split_str("%")
            .next()?
            .to_str()
            .ok()?
            .parse()
            .ok()
    };
    assert!(
        log.lines()
            .filter_map(percent)
            .any(|percent: u32| (1..100).contains(&percent)),
        "{log}"
    );
    assert!(log.contains_str("wc-map,Bytes,60000\n"), "{log}");
}

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn the_plain_command_counts_groups_and_documents_or_refuses() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "d.jsonl",
        "{\"src\":\"a\",\"text\":\"red red fox\"}\n{\"text\":\"red\\nfox\"}\n".repeat(20_000),
    );
    let job = |flags: &str, mapper: &str| {
        let flags =
            format!("{QUICK} -D fs.local.block.size=300000 -D mapreduce.job.reduces=2 {flags}");
        let rest = format!(
            "-input d.jsonl -output out -mapper 'wc-map {mapper}' -combiner wc-reduce -reducer wc-reduce"
        );
        format!("rm -rf out; {}; wc-reduce out", streaming(&flags, &rest))
    };
    let two_fields =
        "-D stream.num.map.output.key.fields=2 -D stream.num.reduce.output.key.fields=2";
    let totals = sandbox.succeeds(&job(two_fields, "--by src --documents"));
    assert_eq!(
        totals,
        "fox\t\t20000\nfox\ta\t20000\nred\t\t20000\nred\ta\t20000\n"
    );
    assert_eq!(
        sandbox.succeeds(&job("", "--join-lines --ngram 2")),
        "red fox\t40000\nred red\t20000\n"
    );
    sandbox.fails(&job("", "--by src"), 1, two_fields);
    sandbox.fails(
        &job("", "--documents --from text"),
        1,
        "run the job with wc-hadoop",
    );
}
