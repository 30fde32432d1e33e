//! Hadoop's own S3A against a server on loopback. This runs inside `scripts/cluster`, whose network
//! has nothing else, with moto on PATH and S3A's jars in HADOOP_CLASSPATH.
#![cfg(target_os = "linux")]

mod common;

use bstr::ByteSlice;
use common::{Sandbox, assert_same, naive_totals};

/// The local runner is the one JVM that has S3A's jars. The keys are made up.
const SETTINGS: &str = "-D mapreduce.framework.name=local -D fs.s3a.endpoint=http://127.0.0.1:9000 \
    -D fs.s3a.endpoint.region=us-east-1 -D fs.s3a.path.style.access=true -D fs.s3a.connection.ssl.enabled=false \
    -D fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider \
    -D fs.s3a.access.key=test -D fs.s3a.secret.key=test";

const MAKE_BUCKET: &str = "
import time, urllib.request
for attempt in range(100):
    try:
        urllib.request.urlopen(urllib.request.Request('http://127.0.0.1:9000/corpus', method='PUT'))
        break
    except OSError:
        time.sleep(0.2)";

/// Ten row groups, in which the two wanted columns have many pages each.
const MAKE_PARQUET: &str = "
import pyarrow as pa, pyarrow.parquet as pq
lines = open('text', newline='').read().split('\\n')
table = pa.table({'source': ['a'] * len(lines), 'other': lines, 'text': lines})
pq.write_table(table, 'a.parquet', row_group_size=len(lines) // 10 + 1, data_page_size=65536, use_dictionary=False)";

#[test]
#[ignore = "needs an S3 server; scripts/test --s3 runs it"]
fn a_file_takes_few_requests_and_the_output_can_go_there_too() {
    let sandbox = Sandbox::on_cluster();
    let mut server = sandbox
        .command("exec moto_server -H 127.0.0.1 -p 9000 &> requests")
        .spawn()
        .unwrap();
    let text = common::real_text();
    let text = text.repeat(64_000_000usize.div_ceil(text.len()));
    sandbox.write("text", &text);
    sandbox.write("make.py", [MAKE_BUCKET, MAKE_PARQUET].concat());
    let run = |command: &str| {
        sandbox.succeeds(&format!(
            "export AWS_EC2_METADATA_DISABLED=true no_proxy=127.0.0.1; {command}"
        ))
    };
    run(&format!(
        "python3 make.py; hadoop fs {SETTINGS} -put text a.parquet s3a://corpus/"
    ));

    for (file, options, most) in [("text", "", 10), ("a.parquet", "--by source", 4 * 10)] {
        let totals = run(&format!(
            "wc-hadoop {SETTINGS} {options} s3a://corpus/{file} s3a://corpus/out-{file} --min-count 1"
        ));
        assert_same(&totals.replace("\ta\t", "\t"), &naive_totals(&text), file);
        let requests = run("cat requests")
            .find_iter(&format!("GET /corpus/{file} "))
            .count();
        println!("{file}: {requests} GETs");
        assert!((1..=most).contains(&requests), "{file}: {requests} GETs");
        run(&format!(
            "hadoop fs {SETTINGS} -test -e s3a://corpus/out-{file}/_SUCCESS"
        ));
    }
    server.kill().unwrap();
    server.wait().unwrap();
}
