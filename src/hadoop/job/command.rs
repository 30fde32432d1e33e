//! A job as commands for a POSIX shell.

use anyhow::Result;

use super::Hadoop;
use super::paths::escape_glob;
use super::request::Request;

pub fn job(hadoop: &Hadoop, request: &Request, arguments: &[String]) -> Result<String> {
    let (program, jar) = (
        hadoop.program.to_string_lossy(),
        hadoop.streaming_jar.to_string_lossy(),
    );
    let mut class_path = format!("HADOOP_CLASSPATH={}:{jar}", request.adaptor);
    class_path.extend(std::env::var("HADOOP_CLASSPATH").map(|own| format!(":{own}")));
    let start = ["env", "LC_ALL=C.UTF-8", &class_path, &program, "jar", &jar];
    join(&start, arguments)
}

/// Pipes the job's result through `wc-reduce` with these options.
pub fn report(hadoop: &Hadoop, request: &Request, options: Vec<String>) -> Result<String> {
    let settings = request
        .settings
        .iter()
        .map(|(key, value)| format!("-D{key}={value}"));
    // wc-reduce takes compressed parts, one after another, for one compressed file.
    let cat = [
        "-cat".into(),
        format!("{}/part-*", escape_glob(&request.output)),
    ];
    let start = [
        "env",
        "LC_ALL=C.UTF-8",
        &hadoop.program.to_string_lossy(),
        "fs",
    ];
    let fetch = join(&start, &Vec::from_iter(settings.chain(cat)))?;
    Ok(fetch + " | " + &join(&[&request.reducer], &options)?)
}

fn join(start: &[&str], rest: &[String]) -> Result<String> {
    Ok(shlex::try_join(
        start.iter().copied().chain(rest.iter().map(|word| &**word)),
    )?)
}
