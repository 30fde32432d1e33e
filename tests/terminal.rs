//! What differs at a terminal. util-linux's `script` provides one.
#![cfg(target_os = "linux")]

mod common;

use bstr::{ByteSlice, ByteVec};
use common::Sandbox;

/// Returns what a terminal of 40 columns shows, when `typed` is its keyboard.
fn shown(typed: &str, command: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("command", format!("stty cols 40 rows 24; {command}"));
    let screen = sandbox.succeeds(&format!(
        "{typed} | TERM=xterm script -qec 'bash command' /dev/null"
    ));
    screen.replace("\r\n", "\n").into_string().unwrap()
}

#[test]
fn a_chart_is_as_wide_as_the_terminal() {
    let screen = shown("true", "echo a a b | wc-local --format chart");
    assert_eq!(
        screen,
        format!("a  2 {}\nb  1 {}▌\n", "█".repeat(35), "█".repeat(17))
    );
}

#[test]
fn a_program_that_reads_the_keyboard_says_so() {
    let screen = shown("printf 'red red\\n\\4\\4\\4'", "wc-local");
    assert!(
        screen.contains("waiting for input; end it with Ctrl-D") && screen.ends_with("red\t2\n"),
        "{screen}"
    );
}

#[test]
fn one_end_of_input_is_enough() {
    // The keyboard stays open, so a program that reads on after Ctrl-D runs into the timeout.
    for program in ["wc-map", "wc-local", "wc-reduce"] {
        let typed = "{ printf '1\\t1\\n\\4'; until [[ -e ended ]]; do sleep 0.05; done; }";
        let screen = shown(
            typed,
            &format!("timeout --foreground 20 {program}; echo status $?; touch ended"),
        );
        assert!(screen.ends_with("status 0\n"), "{program}: {screen}");
    }
}

#[test]
fn a_failed_mapper_leaves_no_mark_on_the_screen() {
    let screen = shown("true", "wc-map missing; echo status $?");
    assert!(
        screen.starts_with("wc-map: missing: ") && screen.ends_with("\nstatus 1\n"),
        "{screen}"
    );
    assert_eq!(screen.lines().count(), 2);
}

#[test]
fn a_slow_count_shows_its_progress_and_then_only_the_result() {
    let slow = "for n in $(seq 15); do yes red | head -n 100000; sleep 0.1; done | wc-local";
    let screen = shown("true", slow);
    let (progress, result) = screen.rsplit_once("\x1b[2K").unwrap();
    assert!(
        progress.contains("MB") || progress.contains("MiB"),
        "{screen:?}"
    );
    assert_eq!(result, "red\t1500000\n");
}
