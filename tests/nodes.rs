//! HDFS and YARN on three nodes. These run inside `scripts/cluster --nodes 3`, one at a time and in
//! the order of their names, since the last one leaves the cluster a node short.
#![cfg(target_os = "linux")]

mod common;

use bstr::ByteSlice;
use common::{Sandbox, assert_same, naive_totals};

#[test]
#[ignore = "needs three nodes; scripts/test runs it"]
fn a_reducer_takes_a_large_shuffle_in_a_small_container() {
    let sandbox = Sandbox::on_cluster();
    // Some 1 GB of distinct words come from 16 maps.
    let words = "seq -f 'a-word-that-no-other-map-will-have-and-that-takes-room-in-the-shuffle-%.0f' 10000000 22999999";
    let log = sandbox.succeeds(&format!(
        "{words} | hadoop fs -D dfs.replication=1 -D dfs.blocksize=64m -put - large
         wc-hadoop --reducers 1 -D mapreduce.reduce.memory.mb=512 -D mapreduce.reduce.maxattempts=1 \
           -D mapreduce.input.fileinputformat.split.maxsize=67108864 large large-counts 2>&1
         hadoop fs -cat large-counts/part-00000 | cmp - <({words} | sed 's/$/\\t1/')
         hadoop fs -rm -r large large-counts"
    ));
    assert!(log.contains_str("16 map(s) and 1 reducer(s)"), "{log}");
}

#[test]
#[ignore = "needs three nodes; scripts/test runs it"]
fn the_totals_are_exact_when_a_node_dies() {
    let (sandbox, text) = (Sandbox::on_cluster(), common::real_text());
    sandbox.write("text", &text);
    // The first reducer to start on a node that has run a map kills that node: its two daemons, whose
    // class path has its folder, and its containers, which work in that folder.
    let (seen, bin) = (sandbox.path("seen"), common::bin_dir());
    let (seen, bin, cluster) = (
        seen.display(),
        bin.display(),
        std::env::var("WC_CLUSTER_DIR").unwrap(),
    );
    let start = format!("#!/bin/bash\nnode=${{PWD#{cluster}/}}; node=${{node%%/*}}\n");
    sandbox.write(
        "bin/wc-map",
        format!("{start}touch '{seen}'/$node; exec '{bin}/wc-map' \"$@\"\n"),
    );
    sandbox.write(
        "bin/wc-reduce",
        format!(
            "{start}if [[ -e '{seen}'/$node ]] && mkdir '{seen}/killed' 2> /dev/null; then
               cd /; victims=$(pgrep -f \":{cluster}/$node:\")
               for process in /proc/[0-9]*; do [[ $(readlink $process/cwd) != '{cluster}'/$node/* ]] || victims+=\" ${{process#/proc/}}\"; done
               echo $victims > '{seen}/killed/pids'; kill -KILL $victims $$
             fi
             exec '{bin}/wc-reduce' \"$@\"\n"
        ),
    );
    let totals = sandbox.succeeds(
        "mkdir seen; hadoop fs -D dfs.blocksize=1m -put text doomed
         WC_BIN_DIR=bin wc-hadoop --reducers 3 -D mapreduce.input.fileinputformat.split.maxsize=1048576 doomed doomed-counts --min-count 1",
    );
    assert_same(&totals, &naive_totals(&text), "after the node's death");
    assert_eq!(sandbox.parts("doomed-counts").len(), 3);
    // At least the two daemons and the reducer's JVM were killed.
    assert!(
        sandbox
            .succeeds("cat seen/killed/pids")
            .fields_with(char::is_whitespace)
            .count()
            >= 3
    );
    assert_eq!(
        sandbox.succeeds("pgrep -cf 'nodemanager[.]NodeManager'"),
        "2\n"
    );
}
