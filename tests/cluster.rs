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
    sandbox.succeeds(
        "cat \"$ROOT\"/tests/cases/*/input/*.txt >> real; hadoop fs -D dfs.blocksize=2m -put real real",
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
fn killed_tasks_are_retried_and_the_totals_are_exact() {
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

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn twenty_million_distinct_words_fit_default_containers() {
    let sandbox = on_cluster();
    // One task gets them all.
    let job = format!(
        "wc-hadoop {OWN_CONTAINERS} -D mapreduce.input.fileinputformat.split.maxsize=1073741824"
    );
    sandbox.succeeds(&format!(
        "seq 10000000 29999999 > distinct; hadoop fs -put distinct distinct
         {job} distinct all-distinct
         hadoop fs -cat all-distinct/part-00000 | cmp - <(sed 's/$/\\t1/' distinct)"
    ));
    // The control: this cluster does end a task that takes too much.
    sandbox.write(
        "hog",
        "#!/bin/bash\n{ head -c 1500M /dev/zero; sleep 60; } | tail -n 1 > /dev/null\n",
    );
    sandbox.fails(
        "hadoop fs -put hog hog
         hadoop jar \"$(hadoop streaming-jar)\" -D mapreduce.map.maxattempts=2 -D mapreduce.job.maps=1 \
           -files hog -input hog -output hogged -mapper hog",
        1,
        "physical memory used",
    );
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
        .find_map(|line| line.strip_prefix(b"Running job: "))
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
    sandbox.write("wide", b"\xff\xfea\0");
    // Here `mixed` is one clean file. On HDFS it is a folder, and the bad file is not its first.
    sandbox.write("mixed", "clean text\n");
    sandbox.succeeds(
        "hadoop fs -mkdir mixed taken; hadoop fs -put mixed wide mixed; hadoop fs -put wide taken/part-0",
    );
    let message = "the input is UTF-16";
    sandbox.fails("wc-hadoop mixed failed-in-one", 1, message);
    let job = format!(
        "wc-hadoop {OWN_CONTAINERS} -D mapreduce.map.maxattempts=1 hdfs:///user/root/mixed failed-apart"
    );
    sandbox.fails(&job, 1, message);
    sandbox.fails("wc-hadoop mixed taken", 1, "taken already exists");
    assert_eq!(sandbox.parts("taken"), [b"\xff\xfea\0"]);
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
    let local = sandbox.succeeds(&format!("wc-local {options} {report}"));
    assert!(local.starts_with("朋友    300 █".as_bytes()), "{local}");
    assert_eq!(local.lines().count(), 6);
    let job =
        format!("hadoop fs -put novel.txt; wc-hadoop --reducers 2 {options} novel-counts {report}");
    assert_eq!(sandbox.succeeds(&job), local);
}
