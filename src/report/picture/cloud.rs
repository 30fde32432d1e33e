//! A word cloud: the commonest words are the largest, and nearest to the middle.

use super::Word;
use super::packing::Packing;
use super::svg::{Svg, TextLine};

const LARGEST_FONT: u128 = 120;
const SMALLEST_FONT: u128 = 16;

/// They only tell neighbours apart. Each is dark enough to read on white.
const COLOURS: [&str; 6] = [
    "#1d4e89", "#b5442e", "#1b7a6e", "#6b4596", "#9a6410", "#3e4c59",
];

pub fn draw(words: &[Word], highest: u64) -> String {
    let (mut svg, mut packing) = (Svg::default(), Packing::default());
    for (word, colour) in words.iter().zip(COLOURS.iter().cycle()) {
        let text = TextLine::new(&word.label, font_size(word.count, highest));
        let place = packing.place(text.size);
        svg.word(word, |svg| svg.text(&text, place.left, place.top, colour));
    }
    svg.finish("Word cloud")
}

/// The area of a letter is in proportion to the count, down to the smallest font.
fn font_size(count: u64, highest: u64) -> i64 {
    let area = LARGEST_FONT.pow(2) * u128::from(count) / u128::from(highest);
    area.isqrt().max(SMALLEST_FONT) as i64
}
