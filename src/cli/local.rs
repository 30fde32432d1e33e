//! The command line of `wc-local`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use super::answer::{Answer, OutputArgs};
use super::destination::{Destination, protect_inputs};
use super::report::ReportArgs;
use super::text::TextArgs;
use super::{start_progress, warnings};
use crate::budget::Budget;
use crate::input::{Input, Search, Tally};
use crate::map::Mapper;
use crate::record::{Dialect, Sink, Writer};
use crate::reduce;
use crate::sum::Runs;

const STAGES: [&str; 4] = ["map.tsv", "combine.tsv", "sort.tsv", "reduce.tsv"];

const EXAMPLES: &str = "\
Examples:
  wc-local book.txt
  wc-local --split unicode --lowercase book.txt --top 20 --format chart
  wc-local --field text shards/ -o counts.tsv
  wc-local --split chinese --encoding gbk --min-length 2 novel.txt --format cloud -o cloud.svg";

/// Count words on this machine, and write one total per word in byte order
#[derive(Parser)]
#[command(name = "wc-local", version, after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// Files, folders and archives, packed or not. With none, or -, read stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Also keep what each stage of a job would write: map.tsv, combine.tsv, sort.tsv, reduce.tsv
    #[arg(long, value_name = "DIR", allow_hyphen_values = true)]
    stages: Option<PathBuf>,

    #[command(flatten)]
    text: TextArgs,

    #[command(flatten)]
    report: ReportArgs,

    #[command(flatten)]
    output: OutputArgs,
}

pub fn main() -> ExitCode {
    super::main(super::without_divider(wild::args_os()), run)
}

impl Args {
    /// All that the run writes, and so must not count.
    fn outputs(&self) -> Result<Vec<PathBuf>> {
        let stages = self
            .stages
            .iter()
            .flat_map(|folder| STAGES.map(|name| folder.join(name)));
        let files = stages.map(|path| (path, "--stages"));
        let mut outputs = Vec::from_iter(self.stages.clone());
        for (file, option) in files.chain(self.output.output.clone().map(|path| (path, "-o"))) {
            let stdin = self.paths.is_empty().then_some(Path::new("-"));
            let inputs = self.paths.iter().map(PathBuf::as_path).chain(stdin);
            protect_inputs(&file, option, inputs.chain(self.text.words.lists()))?;
            outputs.push(file);
        }
        Ok(outputs)
    }
}

fn run(args: Args) -> Result<()> {
    let (tokenizer, options) = (args.text.words.tokenizer()?, args.text.input_options()?);
    let search = Search::new(&options).without_outputs(&args.outputs()?);
    let (sources, mut tally) = search
        .without_lists(args.text.words.lists())
        .sources(&args.paths)?;
    let mut input = Input::new(sources, options);
    let memory = args.text.memory.or_whole_machine();
    let settings = args.report.settings(b'\t', args.output.output.as_deref());
    let answer = Answer::new(settings, memory, args.output.open()?);
    let progress = start_progress(None, &input.sources, true);
    input.watcher = progress.watcher();

    let mapper = Mapper {
        input: &input,
        tokenizer: &tokenizer,
    };
    let (read, runs) = match &args.stages {
        Some(folder) => count_in_stages(&mapper, folder, answer.budget)?,
        None => {
            let runs = Runs::default();
            (
                mapper.count(answer.budget, &runs, |full| runs.spill(full))?,
                runs,
            )
        }
    };
    progress.finish();
    tally.add(read);
    warnings::check_something_was_read(&input.options, &tally)?;
    warnings::say_all(&tally);
    answer.write_merged(runs)
}

/// Each stage reads the file of the one before.
fn count_in_stages(mapper: &Mapper, folder: &Path, budget: Budget) -> Result<(Tally, Runs)> {
    fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let [map, later @ ..] = STAGES.map(|name| folder.join(name));
    let tally = write_stage(&map, |writer| mapper.list(budget.per_thread, writer))?;
    let sum = |stage: &PathBuf| {
        let options = reduce::options();
        let (sources, _) = Search::new(&options).sources(std::slice::from_ref(stage))?;
        reduce::sum(&Input::new(sources, options), Dialect::Exact(b'\t'), budget)
            .map(|(runs, _)| runs)
    };
    let mut runs = sum(&map)?;
    for stage in &later {
        write_stage(stage, |writer| runs.merge_into(budget, writer))?;
        runs = sum(stage)?;
    }
    Ok((tally, runs))
}

fn write_stage<T>(path: &Path, add: impl FnOnce(&mut dyn Sink) -> Result<T>) -> Result<T> {
    Destination::file(path)?.fill(|out| {
        let mut writer = Writer::new(out, b'\t');
        let outcome = add(&mut writer)?;
        writer.finish().map(|()| outcome)
    })
}
