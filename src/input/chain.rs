//! Takes a source apart, layer by layer, down to blocks of text.

use std::io::{Read, Write};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::block::Origin;
use super::field::Format;
use super::kind::{Codec, HEAD, Kind, no_text, unpacked_name};
use super::peek::Peek;
use super::source::{Content, Source, WHOLE};
use super::stored::{Section, Stored};
use super::unpack::unpack;
use super::worker::Worker;
use super::{BLOCK_SIZE, Input, Reader, archive};
use crate::temporary;

/// The most codecs and archives around a text. A file can be made to contain itself.
const DEEPEST: usize = 8;

/// A source, or something inside one.
pub struct Layer<'a> {
    /// For messages.
    pub name: &'a str,
    /// The name less the suffixes of the codecs that have been undone.
    pub plain_name: String,
    pub bytes: Peek<'a>,
    /// The same bytes, if they can be read at any offset.
    pub stored: Option<Arc<dyn Stored>>,
    pub share: Range<u64>,
    pub depth: usize,
    /// False if `--include` leaves it out, so that it is opened only in case it is an archive.
    pub is_picked: bool,
}

impl<'a> Layer<'a> {
    fn new(name: &'a str, bytes: impl Read + 'a, depth: usize, is_picked: bool) -> Self {
        Self {
            name,
            plain_name: name.into(),
            bytes: Peek::new(bytes),
            stored: None,
            share: WHOLE,
            depth,
            is_picked,
        }
    }

    /// For the formats that are read from their end: a stream goes to a temporary file first.
    fn into_stored(mut self) -> Result<Arc<dyn Stored>> {
        if let Some(stored) = self.stored {
            return Ok(stored);
        }
        let mut file = temporary::file()?;
        let mut buffer = vec![0; BLOCK_SIZE];
        while let read @ 1.. = self
            .bytes
            .read(&mut buffer)
            .with_context(|| self.name.to_owned())?
        {
            file.write_all(&buffer[..read])
                .map_err(temporary::failure)?;
        }
        Ok(Arc::new(file))
    }
}

pub struct Chain<'w, 'a> {
    pub worker: &'w mut Worker<'a>,
    pub input: &'a Input,
    /// That of the next text.
    rank: (usize, u64),
    /// How many may unpack this source.
    threads: usize,
}

impl<'w, 'a> Chain<'w, 'a> {
    /// Reads the share with this `number`.
    pub fn read(
        worker: &'w mut Worker<'a>,
        number: usize,
        source: &Source,
        share: Range<u64>,
    ) -> Result<()> {
        let input = worker.feed.input;
        let mut chain = Self {
            threads: worker.feed.threads_for(source),
            worker,
            input,
            rank: (number, 0),
        };
        let name = &*source.name;
        let is_picked = chain.picks(&source.file_name) || !source.is_found;
        let content = match (source.open)() {
            Err(_) if !is_picked && !is_named_as_archive(name) => return Ok(()),
            content => content.with_context(|| name.to_owned())?,
        };
        let file_name = source.file_name.clone();
        let (bytes, stored, plain_name) = match content.watched(input.watcher.clone()) {
            Content::Stored(stored) => (
                Box::new(Section::new(&stored, WHOLE)) as Reader,
                Some(stored),
                file_name,
            ),
            Content::Stream(bytes) => (bytes, None, file_name),
            Content::Unpacked(bytes) => (bytes, None, unpacked_name(&file_name)),
            Content::Lines(_) if !is_picked => return Ok(()),
            Content::Lines(lines) => return chain.lines(source, lines),
        };
        let share = if stored.is_some() { share } else { WHOLE };
        chain.open(Layer {
            plain_name,
            stored,
            share,
            ..Layer::new(name, bytes, 0, is_picked)
        })
    }

    fn picks(&mut self, name: &str) -> bool {
        let patterns = &self.input.include;
        let is_picked = patterns.is_empty() || patterns.iter().any(|glob| glob.matches(name));
        self.worker.notes.has_picked |= is_picked;
        is_picked
    }

    fn open(&mut self, mut layer: Layer) -> Result<()> {
        let (name, depth) = (layer.name, layer.depth + 1);
        let is_wanted = layer.is_picked || is_named_as_archive(name);
        let kind = match self.kind_of(&mut layer) {
            Err(_) if !is_wanted => return Ok(()),
            kind => kind.with_context(|| name.to_owned())?,
        };
        ensure!(
            depth <= DEEPEST || !matches!(kind, Kind::Packed(_) | Kind::Tar | Kind::Zip),
            "{name}: lies inside more than {DEEPEST} archives and codecs; unpack it first"
        );
        let format = self.input.fields.format;
        let takes_any = format == Some(Format::Text);
        match kind {
            Kind::Packed(_) | Kind::Tar if layer.share.start > 0 => Ok(()),
            Kind::Packed(codec) => {
                match unpack(codec, layer.bytes, self.input.window, self.threads) {
                    Err(_) if !is_wanted => Ok(()),
                    unpacked => self.open(Layer {
                        plain_name: unpacked_name(&layer.plain_name),
                        ..Layer::new(
                            name,
                            unpacked.with_context(|| name.to_owned())?,
                            depth,
                            layer.is_picked,
                        )
                    }),
                }
            }
            Kind::Tar => archive::for_each_in_tar(name, layer.bytes, &mut self.members(depth)),
            Kind::Zip => {
                let share = layer.share.clone();
                let stored = layer.into_stored()?;
                let mut members = self.members(depth);
                match archive::for_each_in_zip(name, &stored, share, takes_any, &mut members) {
                    Err(error) if !is_wanted && error.is::<archive::Document>() => Ok(()),
                    result => result,
                }
            }
            _ if !layer.is_picked => Ok(()),
            _ if format == Some(Format::Parquet) || (format.is_none() && kind == Kind::Parquet) => {
                self.parquet(layer)
            }
            _ if kind == Kind::Text || takes_any => self.text(layer),
            _ => bail!("{name}: {}", no_text(kind.description())),
        }
    }

    /// The content decides. The name adds what has no signature, and exposes a file that has lost it.
    fn kind_of(&self, layer: &mut Layer) -> Result<Kind> {
        let head = layer.bytes.head(HEAD)?;
        let found = if self.input.knows_as_plain(head) {
            Kind::Text
        } else {
            Kind::of_content(head)
        };
        Ok(match (found, Kind::of_name(&layer.plain_name)) {
            (packed @ Kind::Packed(_), _) | (_, packed @ Kind::Packed(Codec::Zlib)) => packed,
            (_, Kind::Packed(_)) => bail!(
                "is not packed, or is damaged at its start, though its name says packed; \
                 rename it, or get a new copy"
            ),
            (_, Kind::Other(codec)) => bail!(
                "is packed with {codec}, which cannot be read; unpack it first, \
                 or leave it out with --include"
            ),
            (Kind::Text, Kind::Parquet) if self.input.fields.format.is_some() => Kind::Text,
            (Kind::Text, promised) => promised,
            (found, _) => found,
        })
    }

    #[cfg(feature = "parquet")]
    fn parquet(&mut self, layer: Layer) -> Result<()> {
        let (origin, share) = (self.origin(layer.name), layer.share.clone());
        super::field::parquet::read(self.worker, layer.into_stored()?, share, origin)
    }

    #[cfg(not(feature = "parquet"))]
    fn parquet(&mut self, layer: Layer) -> Result<()> {
        Err(crate::missing_feature("parquet").context(layer.name.to_owned()))
    }

    fn members(&mut self, depth: usize) -> impl FnMut(&str, Option<Reader>) -> Result<()> {
        move |name, bytes| {
            let is_picked = self.picks(name);
            self.worker.notes.links += u64::from(is_picked && bytes.is_none());
            bytes.map_or(Ok(()), |bytes| {
                self.open(Layer::new(name, bytes, depth, is_picked))
            })
        }
    }

    pub fn origin(&mut self, name: &str) -> Origin {
        self.rank.1 += 1;
        Origin {
            name: name.into(),
            rank: self.rank,
            ..Origin::default()
        }
    }
}

fn is_named_as_archive(name: &str) -> bool {
    matches!(Kind::of_name(&unpacked_name(name)), Kind::Tar | Kind::Zip)
}
