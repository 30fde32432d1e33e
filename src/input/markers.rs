//! Refuses the folders whose markers show that their files are not the whole truth.

use anyhow::{Result, ensure};
use bstr::BStr;

use super::names::is_hidden;

/// Gathers the markers that one folder holds, on disk or in an archive.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Markers {
    /// If the log of a table lies here, this names the table's format.
    table: Option<&'static str>,
    has_temporary: bool,
    pub has_success: bool,
    has_parts: bool,
    has_visible: bool,
}

impl Markers {
    /// Takes the name of a file or folder that lies directly in the folder.
    pub fn see(&mut self, name: &[u8]) {
        match name {
            b"_delta_log" => self.table = Some("Delta"),
            b".hoodie" => self.table = Some("Hudi"),
            b"_temporary" => self.has_temporary = true,
            b"_SUCCESS" => self.has_success = true,
            _ => {
                self.has_visible |= !is_hidden(name);
                self.has_parts |= is_part_file(name);
            }
        }
    }

    /// The files of such a table still hold the rows that its log has deleted or replaced.
    pub fn refuse_table(self, folder: &BStr) -> Result<()> {
        ensure!(
            self.table.is_none(),
            "{folder}: is a {} table, whose files also hold deleted rows; export it as plain Parquet, \
             as in spark.read.format(...).load(...).write.parquet(...), and count that",
            self.table.unwrap_or_default()
        );
        Ok(())
    }

    /// Hadoop moves part files out of `_temporary` one by one, and then writes `_SUCCESS`. A job
    /// that ends sooner leaves some of them.
    pub fn check(self, folder: &BStr) -> Result<()> {
        self.refuse_table(folder)?;
        ensure!(
            self.has_success || !self.has_temporary,
            unfinished(folder, "holds _temporary")
        );
        Ok(())
    }

    /// Checks a folder of counts. A job that has only just started has written nothing to the folder
    /// that the user `is_naming`, and one that fails leaves the parts of the reducers that had finished.
    pub fn check_output(self, folder: &BStr, is_naming: bool) -> Result<()> {
        ensure!(
            self.has_success || self.has_visible || !is_naming,
            unfinished(folder, "is empty")
        );
        ensure!(
            self.has_success || !self.has_parts,
            unfinished(folder, "holds part files")
        );
        Ok(())
    }
}

/// Whether the name is one that Hadoop gives, such as `part-00000` or `part-r-00000.gz`.
fn is_part_file(name: &[u8]) -> bool {
    let mut numbers = ["part-", "part-m-", "part-r-"]
        .iter()
        .filter_map(|start| name.strip_prefix(start.as_bytes()));
    numbers.any(|number| {
        number
            .first_chunk::<5>()
            .is_some_and(|digits| digits.iter().all(u8::is_ascii_digit))
    })
}

fn unfinished(folder: &BStr, sign: &str) -> String {
    format!(
        "{folder}: {sign} and has no _SUCCESS, so its job is unfinished; \
         wait for it, run it again, or name the files to read"
    )
}
