//! A bar chart: a row for each word, with the label, the bar and the count.

use super::Word;
use super::geometry::{Rect, Size};
use super::svg::{Svg, TextLine};

const FONT_SIZE: i64 = 16;
/// A row is high enough for a line of the tallest script.
const ROW_HEIGHT: i64 = 28;
const BASELINE: i64 = 19;
const BAR_HEIGHT: i64 = 20;
const LONGEST_BAR: u128 = 560;
const GAP: i64 = 6;

const LABEL_COLOUR: &str = "#1f2933";
const BAR_COLOUR: &str = "#2f6db5";
const COUNT_COLOUR: &str = "#52606d";

pub fn draw(words: &[Word], highest: u64) -> String {
    let mut svg = Svg::default();
    for (row, word) in (0..).zip(words) {
        let top = row * ROW_HEIGHT;
        let bar = Size {
            width: (u128::from(word.count) * LONGEST_BAR).div_ceil(highest.into()) as i64,
            height: BAR_HEIGHT,
        };
        let digits = word.count.to_string();
        let label = TextLine::new(&word.label, FONT_SIZE);
        let count = TextLine::new(&digits, FONT_SIZE);
        svg.word(word, |svg| {
            svg.caption(&label, [-GAP, top + BASELINE], true, LABEL_COLOUR);
            svg.rect(
                Rect::new(0, top + (ROW_HEIGHT - BAR_HEIGHT) / 2, bar),
                BAR_COLOUR,
            );
            svg.caption(
                &count,
                [bar.width + GAP, top + BASELINE],
                false,
                COUNT_COLOUR,
            );
        });
    }
    svg.finish("Bar chart of word counts")
}
