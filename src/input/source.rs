//! Finds the files behind the arguments, and opens, unpacks and decodes them.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use same_file::Handle;
use walkdir::WalkDir;

use super::Reader;

pub enum Source {
    Stdin,
    File { path: PathBuf, size: Option<u64> },
}

impl Source {
    pub fn name(&self) -> String {
        match self {
            Self::Stdin => "stdin".into(),
            Self::File { path, .. } => path.display().to_string(),
        }
    }

    /// The size as stored, where it is known in advance.
    pub fn size(&self) -> Option<u64> {
        match self {
            Self::Stdin => regular_size(&Handle::stdin().ok()?.as_file().metadata().ok()?),
            Self::File { size, .. } => *size,
        }
    }

    /// The bytes as stored.
    pub fn open(&self) -> io::Result<Reader<'static>> {
        Ok(match self {
            // A chain remembers the end of its first part; a terminal would wait for more.
            Self::Stdin => Box::new(io::stdin().chain(io::empty())),
            Self::File { path, .. } => Box::new(File::open(path)?),
        })
    }

    /// Like Hadoop, goes by the suffix alone.
    pub fn unpack<'a>(&self, stored: Reader<'a>) -> io::Result<Reader<'a>> {
        let Self::File { path, .. } = self else {
            return Ok(stored);
        };
        Ok(match path.extension().and_then(OsStr::to_str) {
            Some("gz") => Box::new(flate2::read::MultiGzDecoder::new(stored)),
            Some("bz2") => Box::new(bzip2::read::MultiBzDecoder::new(stored)),
            Some("zst") => Box::new(zstd::Decoder::new(stored)?),
            _ => stored,
        })
    }
}

/// Drops a BOM and decodes by it, or else by `label`. With neither, the bytes pass unchanged.
pub fn decode<'a>(bytes: Reader<'a>, label: Option<&'static Encoding>) -> Reader<'a> {
    Box::new(
        DecodeReaderBytesBuilder::new()
            .encoding(label)
            .utf8_passthru(label.is_none())
            .bom_override(true)
            .strip_bom(true)
            .build(bytes),
    )
}

/// Decodes a stream that is not the start of a file, where a BOM would be part of a word.
pub fn decode_by_label<'a>(bytes: Reader<'a>, label: Option<&'static Encoding>) -> Reader<'a> {
    Box::new(
        DecodeReaderBytesBuilder::new()
            .encoding(label)
            .bom_sniffing(false)
            .build(bytes),
    )
}

/// Lists everything first, so that a mistyped path is reported before any work or output.
pub fn find_sources(paths: &[PathBuf]) -> Result<Vec<Source>> {
    if paths.is_empty() {
        return Ok(vec![Source::Stdin]);
    }
    let mut found = Found {
        sources: Vec::new(),
        output: Handle::stdout().ok().and_then(|handle| {
            let size = regular_size(&handle.as_file().metadata().ok()?)?;
            Some((handle, size))
        }),
    };
    for path in paths {
        if path == Path::new("-") {
            // Two readers of one stream would tear words apart.
            if !found.sources.iter().any(|s| matches!(s, Source::Stdin)) {
                found.sources.push(Source::Stdin);
            }
        } else if path.is_dir() {
            found.add_folder(path)?;
        } else {
            found.add_file(path.clone())?;
        }
    }
    Ok(found.sources)
}

struct Found {
    sources: Vec<Source>,
    /// The file that stdout goes to, and its size.
    output: Option<(Handle, u64)>,
}

impl Found {
    fn add_file(&mut self, path: PathBuf) -> Result<()> {
        let metadata = fs::metadata(&path).with_context(|| path.display().to_string())?;
        let size = regular_size(&metadata);
        // Reading what we write would count our own output, perhaps for ever.
        let is_output = self.output.as_ref().is_some_and(|(output, output_size)| {
            size == Some(*output_size) && Handle::from_path(&path).is_ok_and(|file| file == *output)
        });
        ensure!(!is_output, "{}: is both input and output", path.display());
        self.sources.push(Source::File { path, size });
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let entries = WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| !is_hidden(entry.path(), entry.depth()));
        for entry in entries {
            match entry {
                Ok(entry) if entry.file_type().is_file() => self.add_file(entry.into_path())?,
                Ok(_) => {}
                // A broken link is reported before the filter sees its name.
                Err(error) if error.path().is_some_and(|p| is_hidden(p, error.depth())) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(folder).display();
                    return Err(match error.io_error() {
                        Some(cause) => anyhow!("{path}: {cause}"),
                        None => anyhow!("{path}: symbolic links form a loop"),
                    });
                }
            }
        }
        Ok(())
    }
}

fn is_hidden(path: &Path, depth: usize) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    depth > 0 && matches!(name, [b'_' | b'.', ..])
}

fn regular_size(metadata: &fs::Metadata) -> Option<u64> {
    metadata.is_file().then_some(metadata.len())
}
