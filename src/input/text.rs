//! The end of the chain: decodes a file's share, and cuts it into blocks of text or of records.

use anyhow::{Context, Result, bail, ensure};

use super::block::{Origin, line_ends};
use super::chain::{Chain, Layer};
use super::cut::{Cutter, whole_lines};
use super::decode::{decode, encoding_of};
use super::field::{Format, HEADER_WITHIN, Records, Table, dotted_names, first_record};
use super::kind::{HEAD, no_lines, unpacked_name};
use super::peek::Peek;
use super::source::{Source, WHOLE};
use super::stored::Section;
use super::{Cut, Reader};

/// A mere hint is not worth holding a longer first line for.
const LONGEST_HINTED: usize = 1 << 20;

const RECORDS: Cut = Cut {
    unit: "record",
    ..Cut::LINES
};

/// How much of its file a text is. Whoever reads the start makes sure that the file has the fields.
enum Extent<'a> {
    Whole,
    /// With the rest of the file, to search if need be.
    First(Reader<'a>, Origin),
    Other,
}

impl Chain<'_, '_> {
    pub(super) fn text(&mut self, mut layer: Layer) -> Result<()> {
        let (name, input) = (layer.name, self.input);
        let named = || name.to_owned();
        let head = layer.bytes.head(HEAD)?;
        let head = if input.knows_as_plain(head) {
            &[]
        } else {
            head
        };
        let encoding = encoding_of(head, input.encoding).with_context(named)?;
        let mut text = Peek::new(decode(layer.bytes, encoding)?);
        let format = (input.fields.format_of(&layer.plain_name, &mut text)).with_context(named)?;
        if name == Source::STDIN && format == Format::Text && input.fields.format.is_none() {
            self.worker.notes.stdin_is_json = first_record(&mut text, LONGEST_HINTED)
                .with_context(named)?
                .is_some();
        }
        let mut origin = Origin {
            encoding,
            ..self.origin(name)
        };
        let is_first = layer.share.start == 0;
        match format {
            // Only a reader that starts at the top knows which line ends lie within quotes.
            Format::Csv | Format::Tsv if !is_first => return Ok(()),
            Format::Csv | Format::Tsv => return self.table(text, format, origin),
            _ => origin.records = json_if(format),
        }

        // In such an encoding, the byte of LF is never part of another character.
        let is_divisible = encoding.is_none_or(|encoding| encoding.is_ascii_compatible());
        let Some(stored) = layer
            .stored
            .filter(|_| is_divisible && layer.share != WHOLE)
        else {
            return if is_first {
                self.pass_on(Box::new(text), origin, Extent::Whole)
            } else {
                Ok(())
            };
        };
        let lines = whole_lines(&stored, &layer.share).with_context(named)?;
        let skipping = |start| (start > 0).then(|| (stored.clone(), start));
        let rest = Origin {
            skipped: skipping(lines.end),
            ..origin.clone()
        };
        let rest = Extent::First(
            decode(Section::new(&stored, lines.end..u64::MAX), encoding)?,
            rest,
        );
        origin.skipped = skipping(lines.start);
        let text = decode(Section::new(&stored, lines), encoding)?;
        self.pass_on(text, origin, if is_first { rest } else { Extent::Other })
    }

    fn table(&mut self, mut text: Peek, format: Format, mut origin: Origin) -> Result<()> {
        let named = || origin.name.clone();
        let head = text.head(HEADER_WITHIN).with_context(named)?;
        let Some((table, len)) =
            Table::find(head, format, &self.input.fields).with_context(named)?
        else {
            return Ok(());
        };
        origin.header_lines = line_ends(&head[..len]);
        origin.records = Some(Records::Table(table));
        text.skip_head(len);
        self.pass_on(Box::new(text), origin, Extent::Whole)
    }

    /// No choice here depends on the text, since it may start anywhere in its file.
    pub(super) fn lines(&mut self, source: &Source, lines: Reader) -> Result<()> {
        let (name, encoding) = (&source.name, self.input.encoding);
        let Some(format) = self
            .input
            .fields
            .format_by_name(&unpacked_name(&source.file_name))
        else {
            bail!(
                "{name}: a task cannot tell what a .json file holds; add --field NAME or --from text"
            );
        };
        ensure!(
            matches!(format, Format::Text | Format::JsonLines),
            "{name}: {}",
            no_lines("a table")
        );
        let origin = Origin {
            encoding,
            records: json_if(format),
            ..self.origin(name)
        };
        self.pass_on(decode(lines, encoding)?, origin, Extent::Other)
    }

    fn pass_on(&mut self, text: Reader, origin: Origin, extent: Extent) -> Result<()> {
        let (worker, input) = (&mut *self.worker, self.input);
        let name = origin.name.clone();
        let cut = if origin.records.is_some() {
            RECORDS
        } else {
            worker.feed.cut
        };
        let is_judged =
            !matches!(extent, Extent::Other) && origin.records == Some(Records::JsonLines);
        let all = input.fields.all();
        worker.found = if is_judged { 0 } else { all };
        let mut names = None;

        let mut cutter = Cutter::new(text, origin, cut, input.block_size);
        // The first block stays here, so that of many bad lines the first is reported.
        let mut is_tied = true;
        while cutter.fill(&mut worker.block)? {
            let is_unfinished = worker.block.is_unfinished;
            worker.pass_on(!is_tied && !is_unfinished && worker.found == all)?;
            is_tied = is_unfinished;
            if worker.found != all {
                names = names.or_else(|| dotted_names(worker.block.text()));
            }
        }
        if let Extent::First(rest, origin) = extent {
            let mut cutter = Cutter::new(rest, origin, cut, input.block_size);
            while worker.found != all && cutter.fill(&mut worker.block)? {
                worker.extract()?;
                worker.feed.check()?;
                names = names.or_else(|| dotted_names(worker.block.text()));
            }
        }
        match names.filter(|_| worker.found != all) {
            Some(names) => bail!("{name}: {}", input.fields.absent(worker.found, &names)),
            None => Ok(()),
        }
    }
}

fn json_if(format: Format) -> Option<Records> {
    (format == Format::JsonLines).then_some(Records::JsonLines)
}
