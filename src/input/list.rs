//! Word lists: one entry a line.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use encoding_rs::UTF_8;

/// Calls `visit` with each line that is not blank, less its trailing spaces.
pub fn for_each_entry(paths: &[PathBuf], mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
    for path in paths {
        let name = path.display();
        let bytes = fs::read(path).with_context(|| name.to_string())?;
        let (text, _, malformed) = UTF_8.decode(&bytes);
        // UTF-16 without a BOM can pass for UTF-8, but for its NULs.
        anyhow::ensure!(
            !malformed && !text.contains('\0'),
            "{name}: a word list must be UTF-8, or UTF-16 with a BOM; \
             save it as UTF-8, or convert it, as in: iconv -f GBK -t UTF-8"
        );
        let lines = text.lines().flat_map(|line| line.split('\r'));
        for (number, line) in (1..).zip(lines) {
            // Lists joined with `cat` have a BOM at the start of each part.
            let entry = line.trim_start_matches('\u{feff}').trim_end();
            if !entry.is_empty() {
                visit(entry).with_context(|| format!("{name}:{number}"))?;
            }
        }
    }
    Ok(())
}
