//! Real HDFS and YARN. These run inside `scripts/cluster`, and share its one HDFS home folder.
#![cfg(target_os = "linux")]

mod common;

use bstr::ByteSlice;
use common::{SPACE_FLAGS, Sandbox, assert_same, java_parts, naive_totals, streaming};

/// Retries and memory limits belong to tasks with containers of their own.
const OWN_CONTAINERS: &str = "-D mapreduce.job.ubertask.enable=false";

fn on_cluster() -> Sandbox {
    assert!(
        std::env::var_os("WC_CLUSTER_DIR").is_some(),
        "run this inside scripts/cluster"
    );
    Sandbox::new()
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn several_blocks_and_reducers_equal_java() {
    let sandbox = on_cluster();
    sandbox.write("real", common::real_text());
    // Java counts U+FEFF as part of a word.
    sandbox.succeeds(
        "cat \"$ROOT\"/tests/cases/*/input/*.txt | sed 's/\\xef\\xbb\\xbf//g' >> real; hadoop fs -D dfs.blocksize=2m -put real real",
    );
    for (split, flags) in [("whitespace", ""), ("space", SPACE_FLAGS)] {
        let expected = java_parts(&sandbox, split, 3, "real");
        sandbox.succeeds(&format!(
            "wc-hadoop --split {split} --reducers 3 -D mapreduce.input.fileinputformat.split.maxsize=2097152 \
             hdfs:///user/root/real script-{split}"
        ));
        sandbox.succeeds(&streaming(
            &format!("{flags} -D mapreduce.job.reduces=3"),
            &format!("-input real -output plain-{split} -mapper 'wc-map --split {split}' -reducer wc-reduce"),
        ));
        for output in [format!("script-{split}"), format!("plain-{split}")] {
            assert!(sandbox.parts(&output) == expected, "{output}");
        }
    }
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn under_the_plain_command_killed_tasks_are_retried_and_the_totals_are_exact() {
    let sandbox = on_cluster();
    let text = common::real_text();
    sandbox.write("faults", &text);
    // On its first attempt, the program is killed after it has read and written a good deal.
    sandbox.write(
        "kill-once",
        "#!/bin/bash
         [[ $mapreduce_task_attempt_id == *_000000_0 ]] || exec ./\"$@\"
         exec ./\"$@\" < <(head -n 40000; sleep 2; kill -KILL $$)\n",
    );
    let log = sandbox.succeeds(
        "hadoop fs -put faults faults
         hadoop jar \"$(hadoop streaming-jar)\" -files \"kill-once,$WC_BIN_DIR/wc-map,$WC_BIN_DIR/wc-reduce\" \
           -input faults -output retried -mapper 'kill-once wc-map --combine --memory 64K' \
           -reducer 'kill-once wc-reduce' 2>&1",
    );
    assert!(
        log.contains_str("Failed map tasks=1") && log.contains_str("Failed reduce tasks=1"),
        "{log}"
    );
    assert_same(
        &sandbox.parts("retried")[0],
        &naive_totals(&text),
        "after retries",
    );
}

/// Makes a folder of programs for `WC_BIN_DIR` in which `victim` first runs `script`, once.
fn sabotage(sandbox: &Sandbox, victim: &str, script: &str) {
    let (mark, real) = (sandbox.path("struck"), common::bin_dir().join(victim));
    let (mark, real) = (mark.display(), real.display());
    sandbox.succeeds("mkdir bin; cp \"$WC_BIN_DIR\"/wc-{map,reduce} bin");
    sandbox.write(
        &format!("bin/{victim}"),
        format!(
            "#!/bin/bash
            real='{real}' mark='{mark}'
            if mkdir $mark 2> /dev/null; then echo $mapreduce_task_uberized > $mark/together; {script}; fi
            exec $real \"$@\"\n"
        ),
    );
}

/// `options` decide whether the job starts in one container.
fn survives_every_kill(name: &str, options: &str) {
    // Each is struck when it has written a good deal.
    let die = "$real \"$@\" | stdbuf -o0 head -c 300000; kill -KILL $$";
    let kill_master =
        "app=${mapreduce_job_id#job_}; kill -KILL $(pgrep -f \"application_$app.*MRAppMaster\")";
    let text = common::real_text();
    for (number, (victim, script)) in [
        ("wc-map", die),
        ("wc-reduce", die),
        ("wc-reduce", kill_master),
    ]
    .into_iter()
    .enumerate()
    {
        let sandbox = on_cluster();
        sandbox.write("text", &text);
        sabotage(&sandbox, victim, script);
        let (input, output) = (
            format!("{name}-{number}"),
            format!("{name}-{number}-counts"),
        );
        let log = sandbox.succeeds(&format!(
            "hadoop fs -put text {input}; WC_BIN_DIR=bin wc-hadoop {options} {input} {output} 2>&1"
        ));
        let was_together = sandbox.succeeds("cat struck/together") == "true\n";
        assert_eq!(was_together, options.is_empty(), "{log}");
        let totals = sandbox.succeeds(&format!(
            "hadoop fs -cat '{output}/part-*' | LC_ALL=C sort -t $'\\t' -k 1,1"
        ));
        assert_same(&totals, &naive_totals(&text), script);
    }
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn a_job_in_one_container_survives_every_kill() {
    survives_every_kill("together", "");
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn a_job_that_always_fails_in_one_container_is_run_in_separate_ones() {
    let sandbox = on_cluster();
    sabotage(
        &sandbox,
        "wc-map",
        "[[ $mapreduce_task_uberized != true ]] || { rm -r $mark; kill -KILL $$; }",
    );
    let log = sandbox.succeeds(
        "echo a | hadoop fs -put - again; WC_BIN_DIR=bin wc-hadoop again again-counts 2>&1",
    );
    assert!(log.contains_str("failed in one container"), "{log}");
    assert_eq!(sandbox.parts("again-counts"), ["a\t1\n"]);
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn a_job_in_separate_containers_survives_every_kill() {
    survives_every_kill("apart", "--reducers 2");
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn ctrl_c_ends_the_job() {
    let sandbox = on_cluster();
    sabotage(&sandbox, "wc-map", "sleep 600");
    // With job control, the job in the background has its own process group and heeds SIGINT.
    let log = sandbox.succeeds(
        "echo a | hadoop fs -put - stopped; set -m
         WC_BIN_DIR=bin env --default-signal=INT wc-hadoop stopped stopped-counts 2> log &
         until [[ -d struck ]]; do kill -0 $!; sleep 0.2; done
         kill -INT -- -$!; wait $! || echo \"status $?\"
         app=$(grep -o 'job_[0-9_]*' log); hadoop org.apache.hadoop.yarn.client.cli.ApplicationCLI application -status \"application${app#job}\"",
    );
    assert!(
        log.starts_with(b"status 130") && log.contains_str("Final-State : KILLED"),
        "{log}"
    );
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn twenty_million_distinct_words_fit_default_containers() {
    let sandbox = on_cluster();
    sandbox.succeeds(&format!(
        "seq 10000000 29999999 > distinct; hadoop fs -put distinct distinct
         wc-hadoop {OWN_CONTAINERS} -D mapreduce.map.maxattempts=1 -D mapreduce.reduce.maxattempts=1 distinct all-distinct
         hadoop fs -cat all-distinct/part-00000 | cmp - <(sed 's/$/\\t1/' distinct)"
    ));
    // The control: this cluster does end a mapper that takes too much.
    let hog = format!(
        "sed 's/$/-is-too-long-for-a-slot/' distinct | gzip -1 | hadoop fs -put - hog.gz
         wc-hadoop {OWN_CONTAINERS} -D mapreduce.map.maxattempts=1 --memory 4G hog.gz hogged"
    );
    sandbox.fails(&hog, 1, "'PHYSICAL' memory limit");
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn every_format_in_several_blocks_equals_the_naive_counter() {
    let sandbox = on_cluster();
    let text = common::real_text();
    sandbox.write("text", &text);
    sandbox.write("a.jsonl", common::json_lines(&text));
    sandbox.succeeds(
        "mkdir stored wide; gzip < a.jsonl > stored/a.jsonl.gz; cp a.jsonl stored
         split -C 1M --filter 'iconv -f UTF-8 -t UTF-16 > $FILE' text wide/; tar -cf stored/wide.tar wide
         hadoop fs -D dfs.blocksize=1m -put stored stored
         hadoop fs -D dfs.blocksize=1024 -put \"$ROOT/tests/parquet/none.parquet\" stored",
    );
    let all = [&text.repeat(3)[..], include_bytes!("parquet/text.txt")].concat();
    for n in [1, 3] {
        let totals = sandbox.succeeds(&format!(
            "wc-hadoop --ngram {n} --reducers 3 -D mapreduce.input.fileinputformat.split.maxsize=4000000 stored stored-{n} --min-count 1"
        ));
        assert_same(&totals, &common::naive_ngrams(&all, n), "stored");
    }
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn small_files_share_a_task() {
    let sandbox = on_cluster();
    let mut text = String::new();
    for n in 0..2000 {
        let words = format!("{n} file {}", n % 7);
        sandbox.write(&format!("small/{}/{n}", n % 10), format!("\u{feff}{words}"));
        text += &format!("{words}\n");
    }
    let log = sandbox.succeeds(
        "hadoop fs -D dfs.client.block.write.locateFollowingBlock.initial.delay.ms=5 \
           -D dfs.client.block.write.locateFollowingBlock.retries=12 -put small small
         wc-hadoop small small-counts 2>&1",
    );
    assert!(log.contains_str("counted 6000 words"), "{log}");
    assert_eq!(
        sandbox.parts("small-counts"),
        [naive_totals(text.as_bytes())]
    );
    let job = log
        .lines()
        .find_map(|line| line.strip_prefix(b"wc-hadoop: running "))
        .unwrap();
    let status = sandbox.succeeds(&format!(
        "hadoop org.apache.hadoop.mapred.JobClient -status {}",
        job.as_bstr()
    ));
    assert!(status.contains_str("Number of maps: 1\n"), "{status}");
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn a_failed_task_shows_our_message_and_output_is_never_overwritten() {
    let sandbox = on_cluster();
    // Here `mixed` is one clean file. On HDFS it is a folder, and the bad file is not its first.
    sandbox.write("mixed", "clean text\n");
    sandbox.succeeds(
        "hadoop fs -mkdir mixed taken; cp mixed p.bz2; hadoop fs -put mixed p.bz2 mixed; hadoop fs -put mixed taken/part-0
         cat mixed | zstd --long=30 | hadoop fs -put - long.zst",
    );
    let message = "mixed/p.bz2: is not bzip2 data";
    sandbox.fails("wc-hadoop mixed failed-in-one", 1, message);
    let job = format!(
        "wc-hadoop {OWN_CONTAINERS} -D mapreduce.map.maxattempts=1 hdfs:///user/root/mixed failed-apart"
    );
    sandbox.fails(&job, 1, message);
    sandbox.fails(
        "wc-hadoop long.zst failed-long",
        1,
        "raise --memory to twice its window",
    );
    sandbox.fails("wc-hadoop mixed taken", 1, "taken already exists");
    assert_eq!(sandbox.parts("taken"), ["clean text\n"]);
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn a_cluster_that_cannot_run_the_job_says_why() {
    let sandbox = on_cluster();
    sandbox.succeeds("echo a | hadoop fs -put - tiny");
    for (setting, cause) in [
        (
            "mapreduce.map.memory.mb=99999",
            "more than the supported max container",
        ),
        // Nothing listens there in the cluster's own network.
        (
            "yarn.resourcemanager.address=127.0.0.1:1",
            "cannot reach Hadoop",
        ),
    ] {
        let output = sandbox.run(&format!("wc-hadoop -D {setting} tiny refused"));
        let log = output.stderr.as_bstr();
        assert!(
            !output.status.success() && log.lines().next_back().unwrap().contains_str(cause),
            "{log}"
        );
    }
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn the_answer_comes_from_the_file_system_that_the_settings_name() {
    let sandbox = on_cluster();
    let answer = sandbox.succeeds(
        "printf 'old\\t9\\n' > part-00000; hadoop fs -mkdir elsewhere; hadoop fs -put part-00000 elsewhere; echo new > in
         wc-hadoop -D fs.defaultFS=file:/// -D mapreduce.framework.name=local in elsewhere -- --top 3",
    );
    assert_eq!(answer, "new\t1\n");
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn a_gbk_novel_gives_the_same_chart_as_locally() {
    let sandbox = on_cluster();
    let novel = "我们的朋友在北京。朋友喜欢北京的春天，朋友也喜欢Hadoop。\r\n".repeat(100);
    sandbox.write("novel.txt", encoding_rs::GBK.encode(&novel).0);
    sandbox.write("停用 词.txt", "\u{feff}的\r\n在\r\n也\r\n");
    let options = "--split chinese --stop-words '停用 词.txt' --encoding gbk novel.txt";
    let report = "-- --top 20 --format chart";
    let job =
        format!("hadoop fs -put novel.txt; wc-hadoop --reducers 2 {options} novel-counts {report}");
    // 80 columns, less 6 for the word, 3 for the count and 3 for gaps, leave 68 for 300.
    let row = |word: &str, count: usize, tip: &str| {
        format!("{word}  {count} {}{tip}\n", "█".repeat(68 * count / 300))
    };
    let chart = [
        row("朋友  ", 300, ""),
        row("北京  ", 200, "▍"),
        row("喜欢  ", 200, "▍"),
        row("Hadoop", 100, "▊"),
        row("我们  ", 100, "▊"),
        row("春天  ", 100, "▊"),
    ];
    assert_eq!(
        sandbox.succeeds(&format!("wc-local {options} {report}")),
        chart.concat()
    );
    assert_eq!(sandbox.succeeds(&job), chart.concat());
}
