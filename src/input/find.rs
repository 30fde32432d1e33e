//! Finds the files behind the arguments, on any file system.
//!
//! Everything is listed before anything is read, so that a mistyped path is reported before any
//! work or output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bstr::{BStr, BString, ByteSlice};

use super::folder::{Entry, EntryKind, FileSystem};
use super::local::Local;
use super::markers::Markers;
use super::names::{Pick, is_hidden, is_hidden_folder, join, note_hidden};
use super::options::{Format, Options};
use super::origin::Location;
use super::source::Source;
use super::tally::{Item, Tally};
use crate::identity::Identity;

pub struct Found<Address> {
    pub name: BString,
    pub address: Address,
    /// A pipe or a device has no size.
    pub size: Option<u64>,
    pub pick: Pick,
}

pub struct Search<'a> {
    options: &'a Options,
    /// Reading the file that stdout goes to would count our own output, perhaps for ever.
    stdout: Option<Identity>,
    /// The program also writes these files and folders.
    outputs: Vec<Identity>,
    /// The program reads these files as word lists.
    lists: Vec<Identity>,
    /// These folders lead from an input down to the one that is being listed.
    ancestors: Vec<(Option<Identity>, Markers)>,
    /// This folder above an input was the last that was found to be no table.
    checked_parent: BString,
    pub tally: Tally,
}

impl<'a> Search<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            stdout: Identity::of_stdout(),
            outputs: Vec::new(),
            lists: Vec::new(),
            ancestors: Vec::new(),
            checked_parent: BString::default(),
            tally: Tally::default(),
        }
    }

    /// Makes the search pass over these files and folders where it finds them in a folder.
    pub fn without_outputs(mut self, outputs: &[PathBuf]) -> Self {
        self.outputs
            .extend(outputs.iter().filter_map(|path| Identity::of(path)));
        self
    }

    /// Makes the search pass over these files even where they are named, as by `*.txt`.
    pub fn without_lists<'p>(mut self, lists: impl Iterator<Item = &'p Path>) -> Self {
        self.lists.extend(lists.filter_map(Identity::of));
        self
    }

    /// Finds the sources on this machine. No path, or `-`, is stdin.
    pub fn sources(mut self, paths: &[PathBuf]) -> Result<(Vec<Source>, Tally)> {
        let stdin = [PathBuf::from("-")];
        let (mut sources, mut has_stdin) = (Vec::new(), false);
        for path in if paths.is_empty() { &stdin } else { paths } {
            if *path != stdin[0] {
                let name = path.as_os_str().as_encoded_bytes().into();
                let input = Entry {
                    name,
                    address: path.clone(),
                    kind: Local::kind_of(path),
                };
                self.add_input(&Local, input, &mut |file| {
                    sources.push(Source {
                        pick: file.pick,
                        ..Source::file(file.name, file.address, file.size)
                    });
                })?;
            } else if !has_stdin {
                // Stdin is read only once, since two readers of one stream would tear words apart.
                has_stdin = true;
                let file = Identity::of_stdin();
                ensure!(
                    file.is_none() || file != self.stdout,
                    "stdin: is both input and output"
                );
                sources.push(Source::stdin(file.and_then(|file| file.size)));
            }
        }
        Ok((sources, self.tally))
    }

    /// Calls `found` with each file behind an input, whose name is as the user spelled it.
    pub fn add_input<F: FileSystem>(
        &mut self,
        system: &F,
        Entry {
            name,
            address,
            kind,
        }: Entry<F::Address>,
        found: &mut dyn FnMut(Found<F::Address>),
    ) -> Result<()> {
        let size = match kind {
            EntryKind::Unreadable(error) => return Err(error).context(name),
            EntryKind::Folder => {
                self.check_parents(system, &address, name.as_ref())?;
                let below = join(&name, b"").len();
                return self.add_folder(system, &address, name.as_ref(), below, found);
            }
            EntryKind::File { size } => Some(size),
            EntryKind::Device => None,
        };
        let path = system.local_path(&address).filter(|_| size.is_some());
        ensure!(
            !is_among(&self.stdout, path, size),
            "{name}: is both input and output"
        );
        // A named file is read whatever the patterns say, but one may still pick it whole.
        let pick = match self.options.include.pick(&name, name.len()) {
            Some(Pick::Matched) => Pick::Matched,
            _ => Pick::Default,
        };
        self.add_file(
            system,
            Found {
                name,
                address,
                size,
                pick,
            },
            found,
        );
        Ok(())
    }

    /// Calls `found` with each file behind the matches of a glob. As in a folder, hidden names are
    /// passed over, unless the glob spells out their first character.
    pub fn add_matches<F: FileSystem>(
        &mut self,
        system: &F,
        glob: &BStr,
        matches: Vec<Entry<F::Address>>,
        found: &mut dyn FnMut(Found<F::Address>),
    ) -> Result<()> {
        let last = |name: &[u8]| {
            name.trim_end_with(|c| c == '/')
                .rsplit_str("/")
                .next()
                .unwrap_or_default()
                .to_vec()
        };
        let mut folders = BTreeMap::<BString, Markers>::new();
        for entry in matches {
            let name = last(&entry.name);
            let folder = entry.name.strip_suffix(&name[..]).unwrap_or_default();
            folders.entry(folder.into()).or_default().see(&name);
            let is_it_hidden = if matches!(entry.kind, EntryKind::Folder) {
                is_hidden_folder
            } else {
                is_hidden
            };
            if is_it_hidden(&name) && name.first() != last(glob).first() {
                note_hidden(&name, Location::named(entry.name), &mut self.tally);
            } else {
                self.add_input(system, entry, found)?;
            }
        }
        folders
            .iter()
            .try_for_each(|(folder, markers)| markers.check(folder.as_ref()))
    }

    fn add_file<F: FileSystem>(
        &mut self,
        system: &F,
        file: Found<F::Address>,
        found: &mut dyn FnMut(Found<F::Address>),
    ) {
        let path = system
            .local_path(&file.address)
            .filter(|_| file.size.is_some());
        if !is_among(&self.lists, path, file.size) {
            self.tally
                .count(Item::Matched, (file.pick == Pick::Matched).into());
            found(file);
        } else if file.pick != Pick::Unmatched {
            self.tally
                .note(Item::OwnLists, Location::named(file.name), "");
        }
    }

    /// In the names of the folder's files, the path below the input starts at `below`.
    fn add_folder<F: FileSystem>(
        &mut self,
        system: &F,
        folder: &F::Address,
        name: &BStr,
        below: usize,
        found: &mut dyn FnMut(Found<F::Address>),
    ) -> Result<()> {
        let identity = system.local_path(folder).and_then(Identity::of);
        ensure!(
            identity.is_none()
                || self
                    .ancestors
                    .iter()
                    .all(|(ancestor, _)| *ancestor != identity),
            "{name}: symbolic links form a loop"
        );
        let mut entries = system.list(folder).with_context(|| name.to_owned())?;
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        let markers = markers_of(&entries);
        markers.check(name)?;
        // A job with several outputs has one marker, above all of them.
        let is_in_finished_job = self
            .ancestors
            .iter()
            .any(|(_, markers)| markers.has_success);
        if self.options.format == Some(Format::Counts) && !is_in_finished_job {
            markers.check_output(name, self.ancestors.is_empty())?;
        }
        self.ancestors.push((identity, markers));
        for entry in entries {
            self.add_entry(system, join(name, &entry.name), entry, below, found)?;
        }
        self.ancestors.pop();
        Ok(())
    }

    fn add_entry<F: FileSystem>(
        &mut self,
        system: &F,
        name: BString,
        entry: Entry<F::Address>,
        below: usize,
        found: &mut dyn FnMut(Found<F::Address>),
    ) -> Result<()> {
        let (include, path) = (&self.options.include, system.local_path(&entry.address));
        match (entry.kind, include.pick(&name, below)) {
            (EntryKind::Folder, _) if is_among(&self.outputs, path, None) => {}
            (EntryKind::Folder, _)
                if !is_hidden_folder(&entry.name) || include.reaches(&entry.name) =>
            {
                self.add_folder(system, &entry.address, name.as_ref(), below, found)?;
            }
            (EntryKind::File { size }, _)
                if is_among(self.outputs.iter().chain(&self.stdout), path, Some(size)) => {}
            (EntryKind::File { size }, Some(pick)) => {
                let file = Found {
                    name,
                    address: entry.address,
                    size: Some(size),
                    pick,
                };
                self.add_file(system, file, found);
            }
            (EntryKind::Unreadable(error), Some(_)) => bail!("{name}: {error}"),
            (EntryKind::Device, Some(Pick::Unmatched)) => {}
            (EntryKind::Device, Some(_)) => {
                self.tally.note(Item::Devices, Location::named(name), "")
            }
            _ if is_hidden(&entry.name) => {
                note_hidden(&entry.name, Location::named(name), &mut self.tally)
            }
            // It lies in a hidden folder that a pattern reaches, and that pattern does not match it.
            _ => {}
        }
        Ok(())
    }

    /// A folder such as `year=2026` is a partition, and the log of its table lies further up.
    fn check_parents<F: FileSystem>(
        &mut self,
        system: &F,
        folder: &F::Address,
        name: &BStr,
    ) -> Result<()> {
        let Some((parent, own_name)) = system
            .parent(folder)
            .filter(|(_, name)| name.contains(&b'='))
        else {
            return Ok(());
        };
        // A glob names many partitions of one table, which is listed only once.
        let spelled_parent = name.strip_suffix(&own_name[..]).unwrap_or(name);
        if !spelled_parent.is_empty() && self.checked_parent == spelled_parent {
            return Ok(());
        }
        // A folder that the user may not list is none of our business.
        markers_of(&system.list(&parent).unwrap_or_default()).refuse_table(name)?;
        self.check_parents(system, &parent, name)?;
        self.checked_parent = spelled_parent.into();
        Ok(())
    }
}

fn markers_of<Address>(entries: &[Entry<Address>]) -> Markers {
    let mut markers = Markers::default();
    entries.iter().for_each(|entry| markers.see(&entry.name));
    markers
}

/// Comparing the sizes first spares most files from being opened. A folder has no `size`.
fn is_among<'a>(
    files: impl IntoIterator<Item = &'a Identity>,
    path: Option<&Path>,
    size: Option<u64>,
) -> bool {
    path.is_some_and(|path| {
        files
            .into_iter()
            .any(|file| file.size == size && file.is_at(path))
    })
}
