//! Takes a source apart, layer by layer, as `decide` says, and opens a reader for each file in it.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use bstr::{BStr, BString, ByteSlice};

use super::Input;
use super::archive::zip::Zip;
use super::archive::{Member, Visit, tar};
use super::block::BLOCK_SIZE;
use super::compression::decompress;
use super::decide::{Access, Candidate, Decision, Doubt, HEAD, decide};
use super::markers::Markers;
use super::names::{Pick, hidden_components, join, note_hidden};
use super::options::{Format, Layout, Reading};
use super::origin::{Location, Origin};
use super::peek::Peek;
use super::read::{self, Blocks, Cut, Leaf};
use super::refusal::Refusal;
use super::seekable::{RangeReader, Seekable, WHOLE};
use super::signature::{Archive, Kind, decompressed_name};
use super::source::{Content, Source};
use super::tally::{Item, Tally};
use super::watch::watched;
use crate::threads::lock;
use crate::{MAX_WORD, temporary};

/// At most so many codecs and archives may lie around a text, since a file can be made to contain
/// itself.
const DEEPEST: usize = 8;

/// An assignment is the part of a source that one thread walks.
pub struct Assignment<'a> {
    pub source: &'a Source,
    pub range: Range<u64>,
    /// It has this position in the order of all input.
    pub number: usize,
    /// How many threads may decompress it.
    pub threads: usize,
    /// If the source is a zip, its directory is read once, for all of its ranges.
    pub zip: Arc<Mutex<Option<Zip>>>,
}

/// Takes each file's reader, and reads it to its end.
pub type Consumer<'a> = &'a mut dyn FnMut(&mut dyn Blocks, &mut Tally) -> Result<()>;

pub struct Walk<'a> {
    pub input: &'a Input,
    pub cut: Cut<'a>,
    pub assignment: &'a Assignment<'a>,
    pub tally: &'a mut Tally,
    pub consume: Consumer<'a>,
    /// How many files and members have been met so far.
    pub met: u64,
}

/// A layer is a source, or something inside one.
struct Layer<'a> {
    origin: Origin,
    /// This is the name less the suffixes of the codecs that have been undone.
    plain_name: BString,
    bytes: Peek<'a>,
    /// Some readers need the same bytes in a form that can be read at any offset.
    seekable: Option<Arc<dyn Seekable>>,
    range: Range<u64>,
    /// So many codecs and archives lie around it.
    depth: usize,
    pick: Pick,
    access: Access,
    /// Whether the bytes start where the file does.
    has_head: bool,
}

impl<'a> Layer<'a> {
    fn new(origin: Origin, bytes: impl Read + 'a, depth: usize, pick: Pick) -> Self {
        Self {
            plain_name: origin.name.clone(),
            origin,
            bytes: Peek::new(bytes),
            seekable: None,
            range: WHOLE,
            depth,
            pick,
            access: Access::Bytes,
            has_head: true,
        }
    }

    /// Zip and Parquet are read from their end, so a stream goes to a temporary file first.
    fn make_seekable(&mut self) -> Result<Arc<dyn Seekable>> {
        if let Some(file) = &self.seekable {
            return Ok(file.clone());
        }
        let mut file = temporary::file()?;
        let mut buffer = vec![0; BLOCK_SIZE];
        while let read @ 1.. = self
            .bytes
            .read(&mut buffer)
            .with_context(|| self.origin.to_string())?
        {
            file.write_all(&buffer[..read])
                .map_err(temporary::failure)?;
        }
        Ok(self.seekable.insert(Arc::new(file)).clone())
    }
}

impl Walk<'_> {
    pub fn source(&mut self) -> Result<()> {
        let Assignment { source, range, .. } = self.assignment;
        let origin = Origin {
            label: source.label.clone(),
            ..self.origin(source.name.clone())
        };
        let content = match (source.open)() {
            Ok(content) => content.watched(self.input.watcher.clone()),
            Err(error) => return self.cannot_look(origin, source.pick, range, error.into()),
        };
        let mut layer = match content {
            Content::Seekable(file) => Layer {
                range: range.clone(),
                seekable: Some(file.clone()),
                ..Layer::new(origin, RangeReader::new(&file, WHOLE), 0, source.pick)
            },
            Content::Stream(bytes) => Layer::new(origin, bytes, 0, source.pick),
            Content::Lines { lines, is_start } => Layer {
                plain_name: decompressed_name(&source.name),
                access: Access::Lines,
                has_head: is_start,
                ..Layer::new(origin, lines, 0, source.pick)
            },
        };
        if source.open_decompressed.is_some() {
            layer.access = Access::WithForeignCodec;
        }
        self.layer(layer)
    }

    fn origin(&mut self, name: BString) -> Origin {
        self.met += 1;
        Origin {
            name,
            rank: (self.assignment.number, self.met),
            ..Origin::default()
        }
    }

    /// A file that is not picked may be an archive, so failing to look at it is worth a warning.
    fn cannot_look(
        &mut self,
        origin: Origin,
        pick: Pick,
        range: &Range<u64>,
        error: anyhow::Error,
    ) -> Result<()> {
        let is_named_as_archive = matches!(
            Kind::of_name(&decompressed_name(&origin.name)),
            Some(Kind::Archive(_))
        );
        if pick != Pick::Unmatched || is_named_as_archive {
            return Err(error.context(origin.to_string()));
        }
        if range.start == 0 {
            self.tally.note(
                Item::Closed,
                Location::of_file(&origin.into()),
                format!("{error:#}"),
            );
        }
        Ok(())
    }

    fn layer(&mut self, mut layer: Layer) -> Result<()> {
        let decision = match self.decide(&mut layer) {
            Ok(decision) => decision,
            Err(error) => return self.cannot_look(layer.origin, layer.pick, &layer.range, error),
        };
        if !decision.is_splittable() && layer.range.start > 0 {
            return Ok(());
        }
        let goes_deeper = matches!(decision, Decision::Decompress(_) | Decision::Enter(_));
        ensure!(
            !goes_deeper || layer.depth < DEEPEST,
            "{}: lies inside more than {DEEPEST} archives and codecs; extract it first",
            layer.origin
        );
        let decompressed = match decision {
            // Hadoop fails a task that leaves its lines unread.
            Decision::Pass if layer.access == Access::Lines => {
                return Ok(io::copy(&mut layer.bytes, &mut io::sink()).map(drop)?);
            }
            Decision::Pass => return Ok(()),
            Decision::PassClosed(format) => {
                let location = Location::of_file(&layer.origin.into());
                self.tally
                    .note(Item::Closed, location, format!("a {format} archive"));
                return Ok(());
            }
            Decision::Refuse(refusal) => return Err(refusal).context(layer.origin.to_string()),
            Decision::Enter(archive) => return self.enter(archive, layer),
            Decision::Read(reading, doubt) => return self.read(layer, reading, doubt),
            Decision::Decompress(codec) => decompress(
                codec,
                layer.bytes,
                self.input.window,
                self.assignment.threads,
            ),
            Decision::DecompressForeign => {
                let open = self.assignment.source.open_decompressed.as_ref();
                open.context("no codec")
                    .and_then(|open| Ok(watched(open()?, &self.input.watcher)))
            }
        };
        match decompressed {
            Ok(bytes) => self.layer(Layer {
                plain_name: decompressed_name(&layer.plain_name),
                ..Layer::new(layer.origin, bytes, layer.depth + 1, layer.pick)
            }),
            Err(error) => self.cannot_look(layer.origin, layer.pick, &layer.range, error),
        }
    }

    fn decide(&self, layer: &mut Layer) -> Result<Decision> {
        let options = &self.input.options;
        let mut len = if layer.has_head { HEAD } else { 0 };
        // Counts are known by their first line, whose word may be longer than a head.
        while options.format == Some(Format::Counts) && (1..=MAX_WORD).contains(&len) {
            let head = layer.bytes.head(len)?;
            if head.len() < len || head.contains(&b'\n') {
                break;
            }
            len *= 2;
        }
        let file = Candidate {
            name: &layer.plain_name,
            head: layer.bytes.head(len)?,
            is_picked: layer.pick != Pick::Unmatched,
            access: layer.access,
        };
        Ok(decide(&file, options))
    }

    fn read(&mut self, mut layer: Layer, reading: Reading, doubt: Option<Doubt>) -> Result<()> {
        layer.origin.encoding = reading.encoding;
        layer.origin.lines_are_documents = self.input.options.lines_are_documents();
        if layer.range.start == 0 {
            let is_empty = layer.has_head && layer.bytes.head(1)?.is_empty();
            self.tally.count(Item::Files, 1);
            let is_one_document =
                reading.layout == Layout::Text && !layer.origin.lines_are_documents;
            self.tally.count(Item::Documents, is_one_document.into());
            if !is_empty {
                self.note_format(
                    Location::of_file(&layer.origin.clone().into()),
                    reading.layout,
                    doubt,
                );
            }
        }
        if reading.layout == Layout::Parquet {
            layer.make_seekable()?;
        }
        let leaf = Leaf {
            origin: layer.origin,
            bytes: layer.bytes,
            seekable: layer.seekable,
            range: layer.range,
            is_whole_file: layer.access != Access::Lines,
        };
        let mut blocks = read::open(
            leaf,
            reading,
            &self.input.options,
            self.cut,
            self.input.block_size,
        )?;
        (self.consume)(&mut *blocks, self.tally)
    }

    fn note_format(&mut self, location: Location, layout: Layout, doubt: Option<Doubt>) {
        match doubt {
            Some(Doubt::Utf8) => self.tally.note(Item::Mislabelled, location.clone(), ""),
            Some(doubt) => self
                .tally
                .note(Item::Ambiguous, location.clone(), doubt.description()),
            None => {}
        }
        let item = if layout == Layout::Text {
            Item::TextFiles
        } else {
            Item::RecordFiles
        };
        self.tally.note(item, location, "");
    }

    fn enter(&mut self, archive: Archive, mut layer: Layer) -> Result<()> {
        let name = layer.origin.name.clone();
        let (depth, pick) = (layer.depth + 1, layer.pick);
        if archive == Archive::Tar {
            return self.members(name.as_ref(), depth, pick, |visit| {
                tar::for_each_member(name.as_ref(), layer.bytes, visit)
            });
        }
        let file = layer.make_seekable()?;
        let zip = match layer.depth {
            0 => self.shared_zip(&file),
            _ => Zip::open(&file),
        };
        let zip = match zip {
            Ok(zip) => zip,
            Err(error) => return self.cannot_look(layer.origin, pick, &layer.range, error.into()),
        };
        let options = &self.input.options;
        if zip.is_document() && !options.is_all_text() {
            let refusal = Refusal::Unreadable(Kind::Other("an office document or e-book"));
            return if pick == Pick::Unmatched {
                Ok(())
            } else {
                Err(refusal).context(name)
            };
        }
        self.members(name.as_ref(), depth, pick, |visit| {
            zip.for_each_member(&layer.range, options.encoding, visit)
        })
    }

    fn shared_zip(&self, file: &Arc<dyn Seekable>) -> io::Result<Zip> {
        let mut shared = lock(&self.assignment.zip);
        match &*shared {
            Some(zip) => Ok(zip.clone()),
            None => Ok(shared.insert(Zip::open(file)?).clone()),
        }
    }

    /// Reads an archive as a folder. `list` visits its members.
    fn members(
        &mut self,
        archive: &BStr,
        depth: usize,
        pick: Pick,
        list: impl FnOnce(Visit) -> Result<()>,
    ) -> Result<()> {
        let below = join(archive, b"").len();
        let mut folders = BTreeMap::<BString, Markers>::new();
        // The members of a hidden folder follow each other, and together they are one hidden name.
        let mut last_hidden = BString::default();
        list(&mut |path, member| {
            let components = path
                .split_str("/")
                .filter(|name| !matches!(*name, b"" | b"."));
            let mut name = join(archive, &bstr::join("/", components));
            if matches!(member, Member::Folder) || path.ends_with(b"/") {
                name.push(b'/');
            }
            let own_pick = self.input.options.include.pick(&name, below);
            if let Some((component, end)) = hidden_components(&name[below..]).next() {
                let hidden = &name[..below + end];
                let folder = &hidden[..hidden.len() - component.len() - 1];
                folders.entry(folder.into()).or_default().see(component);
                if own_pick.is_none() && !name.ends_with(b"/") && last_hidden != hidden {
                    last_hidden = hidden.into();
                    if !matches!(member, Member::Elsewhere) {
                        let origin = self.origin(hidden.into());
                        note_hidden(component, Location::of_file(&origin.into()), self.tally);
                    }
                }
            }
            match own_pick {
                Some(_) if pick == Pick::Matched => self.member(name, member, depth, pick),
                Some(own_pick) => self.member(name, member, depth, own_pick),
                None => Ok(()),
            }
        })?;
        folders
            .iter()
            .try_for_each(|(folder, markers)| markers.check(folder.as_ref()))
    }

    fn member(&mut self, name: BString, member: Member, depth: usize, pick: Pick) -> Result<()> {
        let origin = self.origin(name);
        match member {
            Member::File(open) => {
                self.tally
                    .count(Item::Matched, (pick == Pick::Matched).into());
                match open() {
                    Ok(bytes) => self.layer(Layer::new(origin, bytes, depth, pick)),
                    Err(error) => self.cannot_look(origin, pick, &WHOLE, error.into()),
                }
            }
            Member::Link if pick != Pick::Unmatched => {
                self.tally
                    .note(Item::Links, Location::of_file(&origin.into()), "");
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
