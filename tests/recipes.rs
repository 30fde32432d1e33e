//! The recipes in the manual, and scikit-learn as a second opinion on counts by document.
#![cfg(unix)]

mod common;

use bstr::ByteSlice;
use common::{Sandbox, transcript};

fn before_and_for_spark() -> (&'static str, &'static str) {
    include_str!("../docs/recipes.md")
        .split_once("## Spark")
        .unwrap()
}

#[test]
#[ignore = "needs pandas and DuckDB; scripts/test runs it"]
fn the_recipes_work() {
    assert!(transcript::check_page(before_and_for_spark().0) >= 12);
}

#[test]
#[ignore = "needs PySpark: pip install pyspark"]
fn the_spark_recipe_works() {
    assert!(transcript::check_page(before_and_for_spark().1) >= 1);
}

const COMPARE: &str = r#"
import json
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

def rows(name):
    return {tuple(cells[:-1]): float(cells[-1]) for cells in (line.split('\t') for line in open(name))}

def entries(matrix):
    return {(words[column], str(row)): value for (row, column), value in matrix.todok().items()}

vectorizer = CountVectorizer()
counts = vectorizer.fit_transform(json.loads(line)['text'] for line in open('docs.jsonl'))
words = vectorizer.get_feature_names_out()
assert len(words) > 5000
assert rows('tf.tsv') == entries(counts)
assert rows('df.tsv') == {(word,): n for word, n in zip(words, (counts > 0).sum(axis=0).flat)}
ours, theirs = rows('tfidf.tsv'), entries(TfidfTransformer().fit_transform(counts))
assert ours.keys() == theirs.keys() and all(abs(ours[key] - theirs[key]) < 1e-4 for key in ours)
"#;

#[test]
#[ignore = "needs scikit-learn; scripts/test runs it"]
fn counts_by_document_and_tf_idf_equal_scikit_learn() {
    let (sandbox, text) = (Sandbox::new(), common::real_text());
    // Python's `\w` differs from Unicode's on marks, so this keeps to English.
    let lines = Vec::from_iter(text.lines().filter(|line| line.is_ascii()));
    let record = |(id, lines): (usize, &[&[u8]])| {
        format!(
            "{}\n",
            serde_json::json!({ "id": id, "text": lines.join(&b'\n').to_str().unwrap() })
        )
    };
    sandbox.write(
        "docs.jsonl",
        String::from_iter(lines.chunks(40).enumerate().map(record)),
    );

    // The recipe's first command makes its own small `docs.jsonl`.
    let (_, recipe) = before_and_for_spark().0.split_once("## TF-IDF").unwrap();
    for (command, _) in &transcript::steps(transcript::in_page(recipe).next().unwrap())[1..] {
        sandbox.succeeds(command);
    }
    sandbox.write("compare.py", COMPARE);
    sandbox.succeeds("python3 compare.py");
}
