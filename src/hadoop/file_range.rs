//! A byte range of a file, as the planner describes it to a task.

use std::ffi::OsString;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bstr::{BString, ByteVec};
use percent_encoding::percent_decode;

use super::channel::{Channel, Message, text};
use super::remote::{Decompressed, RemoteFile};
use crate::input::{Content, Pick, Reader, Source};

/// So many fields of a message describe one range.
const FIELDS: usize = 7;

#[derive(Clone, Debug, PartialEq)]
pub struct FileRange {
    /// The URI of a local file is percent-encoded, since its name can be any bytes.
    pub uri: String,
    /// The file has the name that `wc-local` would give it.
    pub name: BString,
    pub size: u64,
    pub pick: Pick,
    /// Whether Hadoop has a codec for the name's suffix.
    pub has_codec: bool,
    pub range: Range<u64>,
}

impl FileRange {
    pub fn to_fields(&self) -> [Vec<u8>; FIELDS] {
        let number = |number: u64| number.to_string().into_bytes();
        [
            self.uri.clone().into(),
            self.name.to_vec(),
            number(self.size),
            number(self.pick as u64),
            number(self.has_codec.into()),
            number(self.range.start),
            number(self.range.end),
        ]
    }

    pub fn all_in(message: &Message) -> Result<Vec<Self>> {
        const MISMATCH: &str = "this program is of another version than wc-hadoop";
        let number = |field: &[u8]| text(field).parse::<u64>().context(MISMATCH);
        let parse = |[uri, name, size, pick, has_codec, start, end]: &[Vec<u8>; FIELDS]| {
            let pick = number(pick)?;
            let picks = [Pick::Default, Pick::Matched, Pick::Unmatched];
            Ok(Self {
                uri: text(uri),
                name: name.clone().into(),
                size: number(size)?,
                pick: picks
                    .into_iter()
                    .find(|&known| known as u64 == pick)
                    .context(MISMATCH)?,
                has_codec: number(has_codec)? > 0,
                range: number(start)?..number(end)?,
            })
        };
        let (ranges, rest) = message.as_chunks();
        ensure!(rest.is_empty(), MISMATCH);
        ranges.iter().map(parse).collect()
    }

    /// Returns the range as a source, whose bytes come through `channel` unless they lie on this
    /// machine.
    pub fn into_source(self, channel: &Arc<Channel>) -> Source {
        let Self {
            uri,
            name,
            size,
            pick,
            has_codec,
            range,
        } = self;
        let source = match uri.strip_prefix("file://") {
            Some(path) => Source::file(name, percent_decoded(path.as_bytes()).into(), Some(size)),
            None => {
                let (channel, uri) = (channel.clone(), uri.clone());
                let open = move || {
                    Ok(Content::Seekable(Arc::new(RemoteFile::new(
                        &channel, &uri, size,
                    ))))
                };
                Source {
                    is_seekable: true,
                    ..Source::new(name, Some(size), open)
                }
            }
        };
        let channel = channel.clone();
        let open = move || Ok(Box::new(Decompressed::new(&channel, &uri)) as Reader);
        let open_decompressed = has_codec.then(|| Box::new(open) as _);
        Source {
            range,
            pick,
            open_decompressed,
            ..source
        }
    }
}

pub fn percent_decoded(encoded: &[u8]) -> OsString {
    let bytes: Vec<u8> = percent_decode(encoded).collect();
    bytes.into_os_string_lossy()
}
