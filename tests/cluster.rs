//! Real HDFS and YARN. These run inside `scripts/cluster`, and share its one HDFS home folder.
#![cfg(target_os = "linux")]

mod common;

use bstr::ByteSlice;
use common::{SPACE_FLAGS, Sandbox, assert_same, java_parts, naive_totals, streaming};

/// Retries and memory limits belong to tasks with containers of their own.
const OWN_CONTAINERS: &str = "-D mapreduce.job.ubertask.enable=false";

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn several_blocks_and_reducers_equal_java() {
    let sandbox = Sandbox::on_cluster();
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
    let sandbox = Sandbox::on_cluster();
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
        let sandbox = Sandbox::on_cluster();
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
    let sandbox = Sandbox::on_cluster();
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
    let sandbox = Sandbox::on_cluster();
    sabotage(&sandbox, "wc-map", "sleep 600");
    // With job control, the job in the background has its own process group and heeds SIGINT.
    let log = sandbox.succeeds(
        "echo a | hadoop fs -put - stopped; set -m
         WC_BIN_DIR=bin env --default-signal=INT wc-hadoop stopped stopped-counts 2> log &
         until [[ -d struck ]]; do kill -0 $!; sleep 0.2; done
         kill -INT -- -$!; wait $! || echo \"status $?\"
         app=$(grep -o 'job_[0-9_]*' log); hadoop org.apache.hadoop.yarn.client.cli.ApplicationCLI application -status \"application${app#job}\"
         ! hadoop fs -test -e stopped-counts",
    );
    assert!(
        log.starts_with(b"status 130") && log.contains_str("Final-State : KILLED"),
        "{log}"
    );
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn twenty_million_distinct_words_fit_default_containers() {
    let sandbox = Sandbox::on_cluster();
    sandbox.succeeds(&format!(
        "seq 10000000 29999999 > distinct; hadoop fs -put distinct distinct
         wc-hadoop {OWN_CONTAINERS} -D mapreduce.map.maxattempts=1 -D mapreduce.reduce.maxattempts=1 distinct all-distinct
         hadoop fs -cat all-distinct/part-00000 | cmp - <(sed 's/$/\\t1/' distinct)"
    ));
    // The control: this cluster does end a mapper that takes too much.
    let hog = format!(
        "sed 's/$/-is-too-long-for-a-slot-and-fills-more-than-two-gigabytes-of-memory/' distinct | gzip -1 | hadoop fs -put - hog.gz
         wc-hadoop {OWN_CONTAINERS} -D mapreduce.map.maxattempts=1 --memory 4G hog.gz hogged"
    );
    sandbox.fails(&hog, 1, "'PHYSICAL' memory limit");
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn every_format_in_several_blocks_equals_the_naive_counter() {
    let sandbox = Sandbox::on_cluster();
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
    let sandbox = Sandbox::on_cluster();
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
    let sandbox = Sandbox::on_cluster();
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
    let sandbox = Sandbox::on_cluster();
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
    let sandbox = Sandbox::on_cluster();
    let answer = sandbox.succeeds(
        "printf 'old\\t9\\n' > part-00000; hadoop fs -mkdir elsewhere; hadoop fs -put part-00000 elsewhere; echo new > in
         wc-hadoop -D fs.defaultFS=file:/// -D mapreduce.framework.name=local in elsewhere --top 3",
    );
    assert_eq!(answer, "new\t1\n");
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn a_gbk_novel_gives_the_same_chart_as_locally() {
    let sandbox = Sandbox::on_cluster();
    let novel = "我们的朋友在北京。朋友喜欢北京的春天，朋友也喜欢Hadoop。\r\n".repeat(100);
    sandbox.write("novel.txt", encoding_rs::GBK.encode(&novel).0);
    sandbox.write("停用 词.txt", "\u{feff}的\r\n在\r\n也\r\n");
    let options = "--split chinese --stop-words '停用 词.txt' --encoding gbk novel.txt";
    let report = "--top 20 --format chart";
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

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn documents_and_groups_on_three_reducers_equal_wc_local() {
    let sandbox = Sandbox::on_cluster();
    sandbox.write("text", common::real_text());
    sandbox.write("list", "the\nof the\nfor each byte\nno such phrase here\n");
    sandbox.succeeds("mkdir -p books/in; split -C 1500K text books/in/; zip -qj books/c.zip list; hadoop fs -D dfs.blocksize=1m -put books books");
    for (number, options) in [
        "--by-file books/ 'books/in/a[ab]'",
        "--documents --split unicode books",
        "--only list --join-lines books",
    ]
    .iter()
    .enumerate()
    {
        let expected = sandbox.succeeds(&format!(
            "wc-local {} --summary 2>&1",
            options.replace('\'', "")
        ));
        let job = format!(
            "wc-hadoop {options} books-{number} --reducers 3 -D mapreduce.input.fileinputformat.split.maxsize=2500000"
        );
        let actual = sandbox.succeeds(&format!(
            "{job} --summary -o rows.tsv 2> log; cat rows.tsv; tail -n 1 log"
        ));
        assert!(expected.lines().count() > 3);
        assert_same(&actual, &expected, options);
    }
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn an_open_file_behind_a_mount_point_is_counted_whole() {
    let sandbox = Sandbox::on_cluster();
    sandbox.write(
        "Open.java",
        r#"import org.apache.hadoop.fs.*;
        class Open {
          public static void main(String[] args) throws Exception {
            FileSystem fs = FileSystem.get(new org.apache.hadoop.conf.Configuration());
            FSDataOutputStream out = fs.create(new Path("/logs/open"));
            for (String line : new String[] {"a b\n", "c d e\n"}) {
              out.writeBytes(line);
              out.hsync();
            }
            Runtime.getRuntime().halt(0);
          }
        }"#,
    );
    // The local runner reads HDFS as any task does.
    let totals = sandbox.succeeds(
        "java -cp \"$(hadoop classpath)\" Open.java; test \"$(hadoop fs -stat %b /logs/open)\" -lt 10
         wc-hadoop -D mapreduce.framework.name=local -D fs.viewfs.mounttable.table.link./data/logs=hdfs://127.0.0.1:8020/logs \
           -D fs.viewfs.mounttable.table.link./data/file=hdfs://127.0.0.1:8020/logs/open viewfs://table/data open-counts --min-count 1",
    );
    assert_eq!(totals, "a\t2\nb\t2\nc\t2\nd\t2\ne\t2\n");
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn a_job_in_the_queue_says_why_it_waits() {
    let sandbox = Sandbox::on_cluster();
    let log = sandbox.succeeds(
        "echo a | hadoop fs -put - queued; wc-hadoop -D mapreduce.job.queuename=full queued queued-counts 2> log &
         until grep -qs 'waits in' log; do kill -0 $!; ((SECONDS < 120)); sleep 0.2; done; kill $!; wait; cat log",
    );
    assert!(
        log.contains_str("the job waits in YARN's queue: Application is")
            && log.contains_str("(see http://"),
        "{log}"
    );
}

#[test]
#[ignore = "needs the cluster; scripts/test runs it"]
fn ten_terabytes_get_a_plan_that_fits() {
    let sandbox = Sandbox::on_cluster();
    sandbox.succeeds("mkdir shards; cd shards; seq -f %.0f.jsonl 100000 | xargs truncate -s 100M");
    let plan = sandbox.succeeds("TMPDIR=$PWD wc-hadoop --dry-run \"file://$PWD/shards\" huge 2>&1");
    for part in [
        "10.49 TB in 100000 file(s); 10000 map(s) and 489 reducer(s)",
        "mapreduce.job.reduces=489",
        "am.resource.mb=3072",
        "-Xmx2456m",
    ] {
        assert!(plan.contains_str(part), "{plan}");
    }
}
