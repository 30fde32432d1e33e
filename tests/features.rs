//! What a build lacks is refused by the name of its feature.
#![cfg(all(
    unix,
    not(any(
        feature = "dictionaries",
        feature = "parquet",
        feature = "regex",
        feature = "zstd"
    ))
))]

mod common;

#[test]
fn nothing_is_miscounted_for_want_of_a_feature() {
    let sandbox = common::Sandbox::new();
    sandbox.succeeds("echo 'a 中文' > text; zstd < text > compressed; cp \"$ROOT/tests/parquet/none.parquet\" columns");
    for (arguments, feature) in [
        ("compressed", "zstd"),
        ("columns", "parquet"),
        ("--skip text text", "regex"),
        ("--pattern a text", "regex"),
        ("--split chinese text", "dictionaries"),
        ("--split unicode text", "dictionaries"),
    ] {
        sandbox.fails(
            &format!("wc-local {arguments}"),
            1,
            &format!("feature `{feature}`"),
        );
    }
    assert_eq!(
        sandbox.succeeds("xz < text | wc-local --split characters"),
        "a\t1\n中\t1\n文\t1\n"
    );
}
