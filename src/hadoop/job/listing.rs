//! Hadoop's file systems, as the search for files takes them. Local folders are listed without the
//! JVM, which is quicker, and right for names that are not UTF-8.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::{BString, ByteSlice};

use super::client::Client;
use super::paths::{absolute_uri, encode_argument};
use crate::hadoop::file_range::{FileRange, percent_decoded};
use crate::input::{Entry, EntryKind, FileSystem, Found, Local, Search, WHOLE};

const GLOB_CHARACTERS: &[u8] = b"*?[{\\";

pub enum Address {
    Local(PathBuf),
    Remote { uri: String, blocks: Vec<HdfsBlock> },
}

/// Says which nodes hold a block of a file on HDFS.
#[derive(Clone, Debug)]
pub struct HdfsBlock {
    pub start: u64,
    pub hosts: Vec<String>,
}

pub struct InputFile {
    pub whole: FileRange,
    pub blocks: Vec<HdfsBlock>,
}

pub struct Listing<'a> {
    client: &'a Client,
    /// Relative paths start at these: the URI of Hadoop's working folder, and this process's own.
    default_folder: String,
    here: PathBuf,
    /// Hadoop has a codec for each of these suffixes.
    codecs: Vec<String>,
}

impl<'a> Listing<'a> {
    pub fn new(client: &'a Client, default_folder: String) -> Result<Self> {
        let here = std::env::current_dir().context("the current folder")?;
        Ok(Self {
            client,
            default_folder,
            here,
            codecs: client.ask(&["codecs"])?,
        })
    }

    /// Returns the files behind a path, a glob or a URI. One that exists is no glob.
    pub fn find(&self, search: &mut Search, input: &Path) -> Result<Vec<InputFile>> {
        let mut found = Vec::new();
        let name = BString::from(input.as_os_str().as_encoded_bytes());
        match self.stat(input)? {
            Some(entry) => {
                search.add_input(self, Entry { name, ..entry }, &mut |file| found.push(file))?
            }
            None => search.add_matches(self, name.as_ref(), self.glob(input)?, &mut |file| {
                found.push(file)
            })?,
        }
        found.into_iter().map(|file| self.describe(file)).collect()
    }

    /// Returns the files that lie directly in a folder, hidden or not. There are none if it does not
    /// exist.
    pub fn files_in(&self, folder: &Path) -> Result<Vec<FileRange>> {
        let entries = match self.stat(folder)? {
            Some(folder) => self.list(&folder.address)?,
            None => Vec::new(),
        };
        let files = entries.into_iter().filter_map(
            |Entry {
                 name,
                 address,
                 kind,
             }| match kind {
                EntryKind::File { size } => Some(Found {
                    name,
                    address,
                    size: Some(size),
                    pick: crate::input::Pick::Default,
                }),
                _ => None,
            },
        );
        files.map(|file| Ok(self.describe(file)?.whole)).collect()
    }

    fn describe(&self, file: Found<Address>) -> Result<InputFile> {
        let size = file.size.with_context(|| {
            format!(
                "{}: is a pipe or a device, which a task cannot read",
                file.name
            )
        })?;
        let (uri, blocks) = match file.address {
            Address::Local(path) => (
                format!("file://{}", encode_argument(path.as_os_str())),
                Vec::new(),
            ),
            Address::Remote { uri, blocks } => (uri, blocks),
        };
        let has_codec = self
            .codecs
            .iter()
            .any(|suffix| file.name.ends_with_str(suffix));
        let whole = FileRange {
            uri,
            name: file.name,
            size,
            pick: file.pick,
            has_codec,
            range: WHOLE,
        };
        Ok(InputFile { whole, blocks })
    }

    fn uri(&self, path: &Path) -> BString {
        let uri = absolute_uri(path, &self.default_folder, &self.here);
        percent_decoded(uri.as_bytes()).into_encoded_bytes().into()
    }

    fn stat(&self, path: &Path) -> Result<Option<Entry<Address>>> {
        let uri = self.uri(path);
        match local_path(&uri) {
            Some(path) => Ok(path.symlink_metadata().is_ok().then(|| local_entry(path))),
            None => Ok(self.ask("stat", &uri.to_str_lossy())?.pop()),
        }
    }

    /// Each match is named as a shell would name it: the glob up to its first pattern, and then the rest.
    fn glob(&self, glob: &Path) -> Result<Vec<Entry<Address>>> {
        let (spelled, uri) = (glob.as_os_str().as_encoded_bytes(), self.uri(glob));
        let first_pattern = spelled
            .find_byteset(GLOB_CHARACTERS)
            .unwrap_or(spelled.len());
        let start = &spelled[..spelled[..first_pattern]
            .rfind_byte(b'/')
            .map_or(0, |at| at + 1)];
        let rest = spelled[start.len()..].to_str_lossy();
        let folder = uri
            .strip_suffix(rest.as_bytes())
            .unwrap_or_default()
            .to_str_lossy();
        let Some(folder) = self.ask("stat", &folder)?.pop() else {
            anyhow::bail!("Input path does not exist: {uri}");
        };
        let folder = folder.address.to_uri();
        let folder = folder.trim_end_matches('/');
        let mut matches = self.ask(
            "glob",
            &format!("{}/{rest}", super::paths::escape_glob(folder)),
        )?;
        ensure!(!matches.is_empty(), "Input path does not exist: {uri}");
        for entry in &mut matches {
            let its_uri = entry.address.to_uri();
            let below = its_uri
                .strip_prefix(folder)
                .unwrap_or(&its_uri)
                .trim_start_matches('/');
            entry.name = [start, below.as_bytes()].concat().into();
        }
        Ok(matches)
    }

    /// The adaptor answers with three fields for each entry.
    fn ask(&self, verb: &str, uri: &str) -> Result<Vec<Entry<Address>>> {
        let fields = self.client.ask(&[verb, uri])?;
        let entry = |[uri, size, blocks]: &[String; 3]| match local_path(uri.as_bytes()) {
            Some(path) => local_entry(path),
            None => Entry {
                name: uri.rsplit('/').next().unwrap_or_default().into(),
                address: Address::Remote {
                    uri: uri.clone(),
                    blocks: blocks.lines().filter_map(stored_block).collect(),
                },
                kind: size
                    .parse()
                    .map_or(EntryKind::Folder, |size| EntryKind::File { size }),
            },
        };
        Ok(fields.as_chunks().0.iter().map(entry).collect())
    }
}

impl Address {
    fn to_uri(&self) -> String {
        match self {
            Self::Local(path) => format!("file:{}", path.display()),
            Self::Remote { uri, .. } => uri.clone(),
        }
    }
}

/// Returns the path in a `file:` URI, with or without a host.
fn local_path(uri: &[u8]) -> Option<PathBuf> {
    let rest = uri.strip_prefix(b"file:")?;
    let path = rest.strip_prefix(b"//").map_or(rest, |host| {
        &host[host.find_byte(b'/').unwrap_or(host.len())..]
    });
    Some(path.to_path_lossy().into())
}

fn local_entry(path: PathBuf) -> Entry<Address> {
    Entry {
        name: path
            .file_name()
            .unwrap_or_default()
            .as_encoded_bytes()
            .into(),
        kind: Local::kind_of(&path),
        address: Address::Local(path),
    }
}

fn stored_block(line: &str) -> Option<HdfsBlock> {
    let mut fields = line.split_whitespace();
    let start = fields.next()?.parse().ok()?;
    // An object store says that every block lies on the machine that asks.
    let hosts = fields
        .filter(|&host| host != "localhost")
        .map(String::from)
        .collect();
    Some(HdfsBlock { start, hosts })
}

impl FileSystem for Listing<'_> {
    type Address = Address;

    fn list(&self, folder: &Address) -> Result<Vec<Entry<Address>>> {
        match folder {
            Address::Remote { uri, .. } => self.ask("list", uri),
            Address::Local(path) => {
                let wrap = |Entry {
                                name,
                                address,
                                kind,
                            }| Entry {
                    name,
                    address: Address::Local(address),
                    kind,
                };
                Ok(Local.list(path)?.into_iter().map(wrap).collect())
            }
        }
    }

    fn parent(&self, folder: &Address) -> Option<(Address, BString)> {
        match folder {
            Address::Local(path) => Local
                .parent(path)
                .map(|(parent, name)| (Address::Local(parent), name)),
            Address::Remote { uri, .. } => {
                let (parent, name) = uri.trim_end_matches('/').rsplit_once('/')?;
                Some((
                    Address::Remote {
                        uri: format!("{parent}/"),
                        blocks: Vec::new(),
                    },
                    name.into(),
                ))
            }
        }
    }

    fn local_path<'p>(&self, address: &'p Address) -> Option<&'p Path> {
        match address {
            Address::Local(path) => Some(path),
            Address::Remote { .. } => None,
        }
    }
}
