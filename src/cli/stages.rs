//! `wc-local --stages`: writes what each stage of a job would, as the tutorials draw them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::destination::Destination;
use crate::budget::Budget;
use crate::input::{Input, Search, Tally};
use crate::map::Mapper;
use crate::record::{Dialect, Sink, Writer};
use crate::reduce;
use crate::sum::Runs;
use crate::table::Table;

pub fn files(folder: &Path) -> [PathBuf; 4] {
    ["map.tsv", "sort.tsv", "combine.tsv", "reduce.tsv"].map(|name| folder.join(name))
}

/// Returns the runs of the totals.
pub fn count(mapper: &Mapper, folder: &Path, budget: Budget) -> Result<(Runs, Tally)> {
    fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let [map, sort, combine, reduce] = files(folder);
    // One half is for the totals of a file, and the other for the keys of a document.
    let half = budget.threads * budget.per_thread / 2;
    let tally = write(&map, |ones| {
        write(&combine, |totals| {
            let mut combiner = Combiner {
                ones,
                totals,
                table: Table::new(half)?,
                spilled: Runs::default(),
                memory: half,
            };
            let tally = mapper.list(half, &mut combiner)?;
            combiner.end_file().map(|()| tally)
        })
    })?;
    write(&reduce, |out| {
        sum(&combine, budget)?.merge_into(budget, out)
    })?;
    write(&sort, |out| {
        sum(&reduce, budget)?.merge_into(budget, &mut Ones(out))
    })?;
    Ok((sum(&reduce, budget)?, tally))
}

fn sum(stage: &Path, budget: Budget) -> Result<Runs> {
    let options = reduce::options();
    let (sources, _) = Search::new(&options).sources(&[stage.into()])?;
    Ok(reduce::sum(&Input::new(sources, options), Dialect::Exact(b'\t'), budget)?.0)
}

fn write<T>(path: &Path, add: impl FnOnce(&mut dyn Sink) -> Result<T>) -> Result<T> {
    Destination::file(path)?.fill(|out| {
        let mut writer = Writer::new(out, b'\t');
        let outcome = add(&mut writer)?;
        writer.finish().map(|()| outcome)
    })
}

/// Passes the mapper's records on to `ones`, and each file's sums to `totals`.
struct Combiner<'a> {
    ones: &'a mut dyn Sink,
    totals: &'a mut dyn Sink,
    table: Table,
    spilled: Runs,
    memory: usize,
}

impl Sink for Combiner<'_> {
    fn add(&mut self, key: &[u8], count: u64) -> Result<()> {
        self.ones.add(key, count)?;
        self.table
            .add(key, count, &mut |full| self.spilled.spill(full))
    }

    fn end_file(&mut self) -> Result<()> {
        let runs = std::mem::take(&mut self.spilled);
        runs.keep(std::mem::replace(&mut self.table, Table::new(self.memory)?));
        runs.merge_into(Budget::new(self.memory, 1), self.totals)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Spells each total out as that many ones, which is what sorting the mapper's records gives.
struct Ones<'a>(&'a mut dyn Sink);

impl Sink for Ones<'_> {
    fn add(&mut self, key: &[u8], count: u64) -> Result<()> {
        (0..count).try_for_each(|_| self.0.add(key, 1))
    }

    fn finish(&mut self) -> Result<()> {
        self.0.finish()
    }
}
