//! Golden files: the Java programs' output for the inputs in `tests/cases`.
#![cfg(unix)]

mod common;

use std::fs;

use common::{Sandbox, assert_same, cases};

#[test]
fn every_route_gives_the_output_of_java() {
    let sandbox = Sandbox::new();
    for case in cases() {
        for split in ["whitespace", "space"] {
            let expected = fs::read(case.join(format!("{split}.tsv"))).unwrap();
            let arguments = format!("--split {split} '{}/input'", case.display());
            for command in [
                format!("wc-map {arguments} | LC_ALL=C sort | wc-reduce"),
                format!("wc-map {arguments} | wc-reduce | wc-reduce"),
                format!("wc-map --combine {arguments}"),
                format!("pipeline {arguments}"),
                format!("wc-local {arguments}"),
                format!("wc-local --stages stages {arguments}"),
            ] {
                assert_same(&sandbox.succeeds(&command), &expected, &command);
            }
        }
    }
}
