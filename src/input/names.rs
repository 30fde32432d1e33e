//! Which names within folders and archives are read: the hidden ones are not, and `--include` picks
//! among the rest.

use std::sync::Arc;

use super::origin::Location;
use super::signature::decompressed_name;
use super::tally::{Item, Tally};

/// Hidden names that start like this hold no text, so nobody misses them.
const MARKERS: [&str; 14] = [
    "_SUCCESS",
    "_temporary",
    "_logs",
    "_metadata",
    "_common_metadata",
    "_committed_",
    "_started_",
    "_spark_metadata",
    "__MACOSX",
    "._",
    ".DS_Store",
    ".gitkeep",
    ".keep",
    ".gitattributes",
];

/// As in Hadoop, such names mark logs, checksums and unfinished output.
pub fn is_hidden(name: &[u8]) -> bool {
    matches!(name, [b'_' | b'.', ..]) && !matches!(name, b"." | b"..")
}

/// As in Spark, `_column=value` is a partition of a table, and not hidden.
pub fn is_hidden_folder(name: &[u8]) -> bool {
    is_hidden(name) && !(name.starts_with(b"_") && name.contains(&b'='))
}

/// Yields the hidden components of a file's path, each with the length of the path up to its end.
pub fn hidden_components(path: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    let mut start = 0;
    path.split(|&byte| byte == b'/').filter_map(move |name| {
        let end = start + name.len();
        start = end + 1;
        let is_it = if end == path.len() {
            is_hidden(name)
        } else {
            is_hidden_folder(name)
        };
        is_it.then_some((name, end))
    })
}

/// Records that the file or folder with this last component was passed over as hidden.
pub fn note_hidden(component: &[u8], location: Location, tally: &mut Tally) {
    let is_marker = MARKERS
        .iter()
        .any(|marker| component.starts_with(marker.as_bytes()));
    if is_marker || component.ends_with(b".crc") {
        return;
    }
    if component.starts_with(b"_") {
        tally.note(Item::Underscored, location.clone(), "");
    }
    tally.note(Item::Hidden, location, "");
}

/// This says what `--include` makes of a file that is not hidden.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    /// The user has named the file, or there is no pattern. An archive's members are picked one by one.
    Default,
    /// A pattern matches the file. An archive is picked whole.
    Matched,
    /// No pattern matches the file, but if it is an archive, one may match a member.
    Unmatched,
}

/// A pattern of `--include` that has a `/` also names the folders just above the file.
#[derive(Clone)]
pub struct Pattern(String);

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, fast_glob::Error> {
        fast_glob::validate(pattern)?;
        Ok(Self(format!("**/{}", pattern.trim_start_matches("./"))))
    }

    fn matches(&self, name: &[u8]) -> bool {
        matches_with_or_without_codec(&self.0, name)
    }

    /// As in a shell, a hidden name is matched only by a component that spells out its first character.
    fn reaches(&self, hidden: &[u8]) -> bool {
        self.0.split('/').any(|component| {
            component.as_bytes().first() == hidden.first()
                && matches_with_or_without_codec(component, hidden)
        })
    }
}

fn matches_with_or_without_codec(glob: &str, name: &[u8]) -> bool {
    fast_glob::glob_match(glob, name) || fast_glob::glob_match(glob, decompressed_name(name))
}

#[derive(Clone, Default)]
pub struct Include(pub Arc<[Pattern]>);

impl Include {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a hidden folder of this name has to be entered.
    pub fn reaches(&self, folder: &[u8]) -> bool {
        self.0.iter().any(|pattern| pattern.reaches(folder))
    }

    /// Judges the file `name`, whose path below its input or archive starts at `below`. `None` is a
    /// file that is hidden.
    pub fn pick(&self, name: &[u8], below: usize) -> Option<Pick> {
        let hidden = || hidden_components(&name[below..]);
        let is_match = |pattern: &Pattern| {
            pattern.matches(name) && hidden().all(|(name, _)| pattern.reaches(name))
        };
        if self.0.iter().any(is_match) {
            Some(Pick::Matched)
        } else if hidden().next().is_some() {
            None
        } else if self.is_empty() {
            Some(Pick::Default)
        } else {
            Some(Pick::Unmatched)
        }
    }
}

/// Appends a component to a name, with one `/` between them.
pub fn join(folder: &[u8], component: &[u8]) -> bstr::BString {
    let has_separator = folder
        .last()
        .is_some_and(|&last| std::path::is_separator(last.into()));
    [folder, if has_separator { b"" } else { b"/" }, component]
        .concat()
        .into()
}
