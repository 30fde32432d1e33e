//! A transcript is `$ command` lines, each followed by its stdout, its stderr behind `2> `, and
//! `[exit N]` with the status of each part of the command that has failed.
//!
//! A command goes on in lines that start with `> `, and a line that starts with `#` is a comment. The
//! commands share a folder, and the functions that they define.

use bstr::ByteSlice;

use super::Sandbox;

/// Tools such as `yes` end with this status when their reader has had enough.
const BROKEN_PIPE: &str = "141";

/// Returns each command, and what should come of it.
pub fn steps(transcript: &str) -> Vec<(String, String)> {
    let mut steps: Vec<(String, String)> = Vec::new();
    for line in transcript.lines().filter(|line| !line.starts_with('#')) {
        match (line.split_at_checked(2), steps.last_mut()) {
            (Some(("$ ", command)), _) => steps.push((command.into(), String::new())),
            (Some(("> ", more)), Some((command, _))) => *command += &format!("\n{more}"),
            (_, Some((_, expected))) => *expected += &format!("{line}\n"),
            (_, None) => {}
        }
    }
    steps
}

/// Returns the number of commands.
pub fn check(sandbox: &Sandbox, transcript: &str) -> usize {
    let (steps, statuses) = (steps(transcript), tempfile::NamedTempFile::new().unwrap());
    let trap = format!("trap 'echo $? >> {}' ERR", statuses.path().display());
    let (mut functions, mut failures) = (String::new(), String::new());
    for (command, expected) in &steps {
        if command.split(' ').next().unwrap().ends_with("()") {
            functions += &format!("{command}\n");
        }
        std::fs::write(&statuses, "").unwrap();
        let output = sandbox.run(&format!("{functions}{trap}\n{command}"));
        // A transcript shows what a terminal would, and a failed wc-map writes no mark to one.
        let lines = output.stdout.lines_with_terminator();
        let mut actual = bstr::concat(lines.filter(|line| !line.starts_with(b"wc-map failed, so")));
        for line in output.stderr.lines_with_terminator() {
            actual.extend([b"2> ", line].concat());
        }
        let trapped = std::fs::read_to_string(&statuses).unwrap();
        let (mut failed, last) = (
            Vec::from_iter(trapped.lines().filter(|&status| status != BROKEN_PIPE)),
            output.status.code().unwrap().to_string(),
        );
        // The shell does not trap the first command of `a && b`, nor `exit`.
        if !output.status.success() && failed.last() != Some(&&*last) {
            failed.push(&last);
        }
        if !failed.is_empty() {
            actual.extend(format!("[exit {}]\n", failed.join(", ")).bytes());
        }
        let mut expected = expected.trim_end_matches('\n').to_owned();
        expected.extend((!expected.is_empty()).then_some('\n'));
        if actual != expected.as_bytes() {
            failures += &format!(
                "$ {command}\n{}--- expected:\n{expected}\n",
                actual.as_bstr()
            );
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
    steps.len()
}

/// Yields the transcripts in a page of the manual. Its blocks marked `sh` are none, since they need
/// Hadoop or change the machine.
pub fn in_page(page: &str) -> impl Iterator<Item = &str> {
    let blocks = page.split("```console\n").skip(1);
    blocks.map(|block| block.split_once("```").unwrap().0)
}

/// Returns the number of commands.
pub fn check_page(page: &str) -> usize {
    let sandbox = Sandbox::new();
    sandbox.succeeds("ln -s \"$ROOT/scripts\" \"$ROOT/LICENSE\" .");
    in_page(page).map(|block| check(&sandbox, block)).sum()
}
