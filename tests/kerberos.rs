//! A secured cluster with two HDFSs. This runs inside `scripts/cluster --kerberos`.
#![cfg(target_os = "linux")]

mod common;

use common::{Sandbox, assert_same, naive_totals};

#[test]
#[ignore = "needs a secured cluster; scripts/test --kerberos runs it"]
fn input_on_a_second_hdfs_is_counted() {
    let (sandbox, text) = (Sandbox::on_cluster(), common::real_text());
    sandbox.write("text", &text);
    sandbox.succeeds("hadoop fs -put text hdfs://127.0.0.1:8021/text");
    // A secured shuffle between containers needs Hadoop's native library, which the jars lack.
    let separate = "-D mapreduce.job.reduces=0 -D mapreduce.job.ubertask.enable=false -D mapreduce.map.maxattempts=1";
    let totals = sandbox.succeeds(&format!(
        "wc-hadoop {separate} hdfs://127.0.0.1:8021/text counts --min-count 1"
    ));
    assert_same(&totals, &naive_totals(&text), "the second HDFS");
    // The control: without a token for the second HDFS, a task cannot read it.
    let without_token = format!(
        "wc-hadoop {separate} -D mapreduce.job.hdfs-servers=hdfs://127.0.0.1:8020 hdfs://127.0.0.1:8021/text denied"
    );
    sandbox.fails(&without_token, 1, "Client cannot authenticate");
}
