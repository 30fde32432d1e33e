//! A bar chart for the terminal.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use unicode_width::UnicodeWidthStr;

use super::label::label;
use super::rank::Held;
use super::row::parts;
use crate::record::{Sink, WRITE_FAILED};

const NARROWEST_BAR: usize = 10;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub struct Chart<W> {
    out: W,
    columns: usize,
    has_groups: bool,
    rows: Held,
}

impl<W: Write> Chart<W> {
    pub fn new(out: W, columns: usize, has_groups: bool, budget: usize) -> Self {
        Self {
            out,
            has_groups,
            columns,
            rows: Held::new(budget),
        }
    }

    fn draw(&mut self) -> Result<()> {
        // A group stands in a column of its own, before the word.
        let labels = |key| {
            parts(key, self.has_groups).map(|(word, group)| {
                (
                    group.map_or(String::new(), |group| label(group) + "  "),
                    label(word),
                )
            })
        };
        let (mut group_width, mut word_width, mut highest) = (0, 0, 1);
        for (key, count) in self.rows.iter() {
            let (group, word) = labels(key)?;
            (group_width, word_width) =
                (group.width().max(group_width), word.width().max(word_width));
            highest = count.max(highest);
        }
        let digits = highest.to_string().len();
        let bar_width = self
            .columns
            .saturating_sub(group_width + word_width + digits + 3);
        let full_bar = 8 * bar_width.max(NARROWEST_BAR) as u128;
        let padded =
            |label: String, width: usize| label.clone() + &" ".repeat(width - label.width());
        for (key, count) in self.rows.iter() {
            let (group, word) = labels(key)?;
            let (group, word) = (padded(group, group_width), padded(word, word_width));
            let eighths = (u128::from(count) * full_bar).div_ceil(highest.into()) as usize;
            let (blocks, tip) = ("█".repeat(eighths / 8), EIGHTHS[eighths % 8]);
            writeln!(self.out, "{group}{word}  {count:>digits$} {blocks}{tip}")
                .context(WRITE_FAILED)?;
        }
        self.out.flush().context(WRITE_FAILED)
    }
}

impl<W: Write + Send> Sink for Chart<W> {
    fn add(&mut self, word: &[u8], count: u64) -> Result<()> {
        ensure!(
            !self.rows.is_full(),
            "too many words to chart within --memory; ask for fewer with --top or --min-count"
        );
        self.rows.push(word, count)
    }

    fn finish(&mut self) -> Result<()> {
        self.draw()
    }
}
