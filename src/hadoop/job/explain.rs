//! Finds the cause of a failure in what Hadoop has said.

/// The loader says one of these of a program that is for a newer system or another processor.
const UNFIT: [&str; 4] = [
    "GLIBC_",
    "Exec format error",
    "cannot execute",
    "error while loading shared",
];

const UNFIT_CURE: &str = "the nodes cannot run these programs; ship the static ones of the release archive \
                          for their processor, by running its wc-hadoop or setting WC_BIN_DIR";

pub fn first_line(text: &str) -> &str {
    text.lines()
        .map(str::trim)
        .find(|line| !line.is_empty())
        .unwrap_or_default()
}

/// Returns the attempt to connect, if the line reports one that has failed.
pub fn failed_connection(line: &str) -> Option<&str> {
    let marks = ["Retrying connect to server", "Failing over to", "Call From"];
    let attempt = &line[marks.iter().find_map(|mark| line.find(mark))?..];
    attempt.split([';', ',']).next()?.split(". Already").next()
}

/// Returns the last line that is neither routine nor part of a stack trace.
pub fn last_words(log: &[String]) -> &str {
    let is_routine = |line: &str| {
        line.starts_with(char::is_whitespace)
            || line.contains(" INFO ")
            || line.contains(" WARN ")
            || line.starts_with("packageJobJar")
    };
    let telling = log
        .iter()
        .rfind(|line| !line.is_empty() && !is_routine(line));
    telling.map_or("it gave no reason", |line| {
        line.trim_start_matches("Caused by: ")
    })
}

/// `report` is Hadoop's for the job, `diagnostics` those for failed tasks, and `log` holds any
/// stderr of theirs that could be had.
pub fn cause(report: &str, diagnostics: &[String], log: &[String]) -> String {
    let said = || {
        report
            .lines()
            .chain(diagnostics.iter().chain(log).flat_map(|text| text.lines()))
            .map(str::trim)
    };
    if let Some(line) = said().find(|line| UNFIT.iter().any(|mark| line.contains(mark))) {
        return format!("{UNFIT_CURE} ({line})");
    }
    let telling = [
        "capability required",
        "memory limit",
        "OutOfMemoryError",
        "subprocess failed",
        "Exception",
        "Error",
    ];
    let found = telling
        .iter()
        .find_map(|mark| said().find(|line| line.contains(mark)));
    match found.unwrap_or(first_line(report)) {
        "" | "NA" => last_words(log).into(),
        // Our programs leave their own message, so this one never got that far.
        line if ["1", "2", "126", "127"]
            .iter()
            .any(|code| line.ends_with(&format!("with code {code}"))) =>
        {
            format!("a task's program ended without a word; most likely {UNFIT_CURE}")
        }
        line => line.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_telling_line_is_the_cause() {
        let failed = |code| {
            vec![format!(
                "Error: java.lang.RuntimeException: subprocess failed with code {code}\n\tat x"
            )]
        };
        assert!(cause("Task failed", &failed(137), &[]).ends_with("with code 137"));
        assert!(cause("Task failed", &failed(1), &[]).contains("release archive"));
        let log = ["./wc-map: version `GLIBC_2.39' not found".into()];
        assert!(
            cause("NA", &failed(1), &log)
                .ends_with("WC_BIN_DIR (./wc-map: version `GLIBC_2.39' not found)")
        );
        assert_eq!(
            cause("\nKilled by the admin\nmore", &[], &[]),
            "Killed by the admin"
        );
    }
}
