//! Word lists: one entry a line.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs::UTF_8;

pub struct List {
    pub name: String,
    text: String,
}

impl List {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let bytes = fs::read(path).with_context(|| name.clone())?;
        let (text, _, malformed) = UTF_8.decode(&bytes);
        // UTF-16 without a BOM can pass for UTF-8, but for its NULs.
        anyhow::ensure!(
            !malformed && !text.contains('\0'),
            "{name}: a word list must be UTF-8, or UTF-16 with a BOM; \
             save it as UTF-8, or convert it, as in: iconv -f GBK -t UTF-8"
        );
        // Lists joined with `cat` have a BOM at the start of each part.
        let text = text.replace('\u{feff}', "");
        Ok(Self { name, text })
    }

    /// Yields the number and the text of each line that is not blank, less its trailing spaces.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &str)> {
        let lines = self.text.lines().flat_map(|line| line.split('\r'));
        let entries = (1..).zip(lines.map(str::trim_end));
        entries.filter(|(_, entry)| !entry.is_empty())
    }

    /// Calls `visit` with each entry. If it answers that some cannot take effect, and why not, the
    /// result is one warning for all of those.
    pub fn for_each_entry(
        &self,
        mut visit: impl FnMut(&str) -> Result<Option<&'static str>>,
    ) -> Result<Option<String>> {
        let name = &self.name;
        let (mut first, mut count) = (None, 0);
        for (line, entry) in self.entries() {
            if let Some(problem) = visit(entry).with_context(|| format!("{name}:{line}"))? {
                first.get_or_insert((line, problem));
                count += 1;
            }
        }
        let more = match count {
            ..=1 => String::new(),
            _ => format!(" (the first of {count} such entries)"),
        };
        Ok(first.map(|(line, problem)| format!("{name}:{line}: warning: {problem}{more}")))
    }
}

/// Whether the entry looks like a list of its own: `the,a,of` or `的、了`, but not `1,000`.
pub fn is_enumeration(entry: &str) -> bool {
    let items = entry.split([',', ';', '，', '；', '、']);
    let mut words = items.filter(|item| item.contains(char::is_alphabetic));
    words.nth(1).is_some()
}
