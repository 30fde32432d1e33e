//! A reader for each format. A reader yields the blocks of one file, or of one byte range of it,
//! and knows nothing of threads or of where the file lies.

mod builder;
mod cut;
mod cutter;
mod json;
mod line_range;
#[cfg(feature = "parquet")]
mod parquet;
mod parser;
mod records;
mod table;
mod wet;

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::block::Block;
use super::decode::decode;
use super::options::{Layout, Options, Reading};
use super::origin::Origin;
use super::peek::Peek;
use super::seekable::{Seekable, WHOLE};
use super::source::Reader;
use super::tally::Tally;
pub use cut::{Breaker, Cut, Ends};
use cutter::Cutter;
pub use json::{is_json_stream, starts_like_json};
use line_range::LineRange;
pub use parser::{Blocks, Next, Parser};
use records::{Framer, Records};
use table::Table;

/// A leaf is a file that is neither compressed nor an archive.
pub struct Leaf<'a> {
    pub origin: Origin,
    pub bytes: Peek<'a>,
    /// Parquet needs the same bytes in a form that can be read at any offset.
    pub seekable: Option<Arc<dyn Seekable>>,
    pub range: Range<u64>,
    /// Whether the rest of the file is within reach, and not only the lines of one split.
    pub is_whole_file: bool,
}

/// Plain text is cut into blocks as `cut` says.
pub fn open<'a>(
    leaf: Leaf<'a>,
    reading: Reading,
    options: &'a Options,
    cut: Cut<'a>,
    block_size: usize,
) -> Result<Box<dyn Blocks + 'a>> {
    let name = leaf.origin.to_string();
    let open = || -> Result<Box<dyn Blocks + 'a>> {
        Ok(match reading.layout {
            Layout::Text => Box::new(PlainText(leaf.into_cutter(reading, block_size)?, cut)),
            Layout::JsonLines => Box::new(json_lines(leaf, reading, options, block_size)?),
            Layout::JsonStream => {
                let framer = Framer::JsonStream(Default::default());
                Box::new(Records::new(
                    leaf.into_cutter(reading, block_size)?,
                    framer,
                    options,
                    true,
                    None,
                ))
            }
            Layout::Wet => {
                wet::check_fields(&options.fields)?;
                Box::new(Records::new(
                    leaf.into_cutter(reading, block_size)?,
                    Framer::Wet,
                    options,
                    true,
                    None,
                ))
            }
            Layout::Table { has_quotes } => table(leaf, has_quotes, options, block_size)?,
            #[cfg(feature = "parquet")]
            Layout::Parquet => Box::new(parquet::Parquet::open(
                leaf.origin,
                leaf.seekable,
                leaf.range,
                options,
                block_size,
            )?),
            #[cfg(not(feature = "parquet"))]
            Layout::Parquet => return Err(crate::missing_feature("parquet")),
        })
    };
    open().context(name)
}

impl<'a> Leaf<'a> {
    /// Returns the file, if only a byte range of it is to be read.
    fn split_file(&self, reading: Reading) -> Option<&Arc<dyn Seekable>> {
        self.seekable
            .as_ref()
            .filter(|_| reading.is_splittable && self.range != WHOLE)
    }

    fn into_cutter(self, reading: Reading, block_size: usize) -> Result<Cutter<'a>> {
        match self.split_file(reading) {
            Some(file) => cut_range(file, self.range.clone(), self.origin.clone(), block_size),
            None => Ok(Cutter::new(
                decode(self.bytes, reading.encoding)?,
                self.origin,
                1,
                block_size,
            )),
        }
    }
}

fn cut_range<'a>(
    file: &Arc<dyn Seekable>,
    range: Range<u64>,
    mut origin: Origin,
    block_size: usize,
) -> Result<Cutter<'a>> {
    let (lines, start) = LineRange::new(file, range)?;
    origin.skipped = (start > 0).then(|| (file.clone(), start));
    Ok(Cutter::new(
        decode(lines, origin.encoding)?,
        origin,
        1,
        block_size,
    ))
}

struct PlainText<'a>(Cutter<'a>, Cut<'a>);

impl Blocks for PlainText<'_> {
    fn next(&mut self, block: &mut Block, _: &mut Tally) -> Result<Next> {
        Ok(if self.0.fill(block, &mut self.1)? {
            Next::Text
        } else {
            Next::End
        })
    }
}

/// Whoever reads the start of a file makes sure that the file has the fields.
fn json_lines<'a>(
    leaf: Leaf<'a>,
    reading: Reading,
    options: &'a Options,
    block_size: usize,
) -> Result<Records<'a>> {
    let checks_fields = leaf.is_whole_file && leaf.range.start == 0;
    let rest = leaf
        .split_file(reading)
        .filter(|_| checks_fields && leaf.range.end < WHOLE.end)
        .map(|file| {
            let (file, rest, origin) =
                (file.clone(), leaf.range.end..WHOLE.end, leaf.origin.clone());
            Box::new(move || cut_range(&file, rest, origin, block_size)) as _
        });
    let cutter = leaf.into_cutter(reading, block_size)?;
    Ok(Records::new(
        cutter,
        Framer::JsonLines,
        options,
        checks_fields,
        rest,
    ))
}

fn table<'a>(
    leaf: Leaf<'a>,
    has_quotes: bool,
    options: &'a Options,
    block_size: usize,
) -> Result<Box<dyn Blocks + 'a>> {
    let mut text = Peek::new(decode(leaf.bytes, leaf.origin.encoding)?);
    let Some((table, first_line)) = Table::open(&mut text, has_quotes, options)? else {
        return Ok(Box::new(Empty));
    };
    let cutter = Cutter::new(
        Box::new(text) as Reader,
        leaf.origin,
        first_line,
        block_size,
    );
    Ok(Box::new(Records::new(
        cutter,
        Framer::Table(table.into()),
        options,
        true,
        None,
    )))
}

/// Reads a table without any text, not even a header.
struct Empty;

impl Blocks for Empty {
    fn next(&mut self, _: &mut Block, _: &mut Tally) -> Result<Next> {
        Ok(Next::End)
    }
}
