//! The archive of `scripts/dist`, on a machine without Rust.
#![cfg(target_os = "linux")]

mod common;

use std::fs;

use bstr::ByteSlice;
use common::{Sandbox, files_in};

#[test]
#[ignore = "needs Hadoop; scripts/test runs it"]
fn the_archive_runs_both_jobs_without_rust() {
    let sandbox = Sandbox::new();
    let archive = sandbox.succeeds("env -u WC_BIN_DIR dist");
    sandbox.succeeds(&format!(
        "mkdir 'edge node'; tar -xzf '{}' -C 'edge node'",
        archive.trim_ascii().as_bstr()
    ));
    let top = &files_in(&sandbox.path("edge node"))[..];
    let [top] = top else { panic!("{top:?}") };
    for file in [
        "share/man/man1/wc-map.1",
        "share/bash-completion/completions/wc-reduce",
        "share/man/man1/wc-local.1",
        "share/zsh/site-functions/_wc-hadoop",
        "LICENSE",
    ] {
        assert!(fs::metadata(top.join(file)).unwrap().len() > 0);
    }
    for (file, text) in [
        ("crates.txt", "jieba-rs 0."),
        ("crates.txt", "UNICODE LICENSE"),
        ("hanconv-*/LICENSE", "Apache License"),
        ("parquet-*/NOTICE.txt", "Apache Arrow"),
        ("zstd-sys-*/LICENSE", "Zstandard"),
        ("glibc/*", "LESSER GENERAL PUBLIC LICENSE"),
    ] {
        sandbox.succeeds(&format!("grep -q '{text}' edge*/*/licences/{file}"));
    }
    for program in [
        "bin/wc-map",
        "bin/wc-reduce",
        "bin/wc-local",
        "bin/wc-hadoop",
    ] {
        let binary = fs::read(top.join(program)).unwrap();
        assert!(
            !binary[..4096].contains_str("/ld-linux"),
            "{program} is not static"
        );
    }

    // The node's own Hadoop, laid out as Apache ships it, with settings that overwrite the class path.
    sandbox.succeeds(
        "mkdir -p home/{bin,share/hadoop/tools/lib}; printf '#!/bin/bash\\nHADOOP_CLASSPATH= exec %q \"$@\"\\n' \"$ROOT/scripts/hadoop\" > home/bin/hadoop; chmod +x home/bin/hadoop
         cp \"$(hadoop streaming-jar)\" home/share/hadoop/tools/lib; ln -s edge*/*/bin/wc-hadoop .",
    );
    sandbox.write("in", "b a b\n");
    let node = "java=$(dirname \"$(readlink -f \"$(command -v java)\")\"); unset WC_BIN_DIR; PATH=$java:/usr/bin:/bin";
    assert_eq!(
        sandbox.succeeds(&format!("{node}; edge*/*/bin/wc-local in")),
        "a\t1\nb\t2\n"
    );
    sandbox.fails(&format!("{node}; ./wc-hadoop in out"), 1, "found no hadoop");
    sandbox.succeeds(&format!("{node}; XDG_CACHE_HOME=$PWD/cache HADOOP_HOME=$PWD/home ./wc-hadoop in out; test ! -e cache"));
    assert_eq!(sandbox.parts("out"), ["a\t1\nb\t2\n"]);

    // The archive's adaptor was compiled against a newer Hadoop than the oldest that it has to run on.
    let oldest = format!(
        "WC_HADOOP_VERSION=2.10.2 hadoop version; cp \"$(WC_HADOOP_VERSION=2.10.2 hadoop streaming-jar)\" old.jar; {node}; export WC_HADOOP_VERSION=2.10.2"
    );
    let job =
        "XDG_CACHE_HOME=$PWD/cache HADOOP_HOME=$PWD/home HADOOP_STREAMING_JAR=old.jar ./wc-hadoop";
    let log = sandbox.succeeds(&format!(
        "{oldest}; {job} --reducers 2 'i*' old --top 2 2>&1; test ! -e cache"
    ));
    assert!(
        log.starts_with(b"Hadoop 2.10.2") && log.contains_str("counted 3 words"),
        "{log}"
    );
    assert!(log.ends_with(b"b\t2\na\t1\n"), "{log}");
}
