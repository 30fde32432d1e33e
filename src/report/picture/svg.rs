//! Writes SVG in which text keeps to its box, whatever font the viewer has.

use super::Word;
use super::extent::{Extent, FONTS};
use super::geometry::{Rect, Size};

const MARGIN: i64 = 16;

/// A larger picture asks to be shown scaled down to this.
const WIDEST_SHOWN: i64 = 960;

/// Glyphs may reach past the ends of the text, by this many hundredths of the font size.
const OVERHANG: i64 = 12;

/// A common fallback font, such as DejaVu Sans, is up to this many percent as wide as Arial.
const WIDEST_FONT: i64 = 130;

/// Holds a line of text, and its measures in pixels.
pub struct TextLine<'a> {
    content: &'a str,
    font_size: i64,
    length: i64,
    baseline: i64,
    pub size: Size,
}

impl<'a> TextLine<'a> {
    pub fn new(content: &'a str, font_size: i64) -> Self {
        let pixels = |hundredths: i64| (hundredths * font_size + 50) / 100;
        let extent = Extent::of(content);
        let (length, baseline) = (pixels(extent.width), pixels(extent.above_baseline));
        Self {
            content,
            font_size,
            length,
            baseline,
            size: Size {
                width: length + 2 * pixels(OVERHANG),
                height: baseline + pixels(extent.below_baseline),
            },
        }
    }

    fn element(&self, [x, y]: [i64; 2], colour: &str, last_attribute: &str) -> String {
        let (font_size, length, content) = (self.font_size, self.length, escape(self.content));
        format!(
            "<text x=\"{x}\" y=\"{y}\" font-size=\"{font_size}\" fill=\"{colour}\" textLength=\"{length}\" \
             lengthAdjust=\"spacingAndGlyphs\" xml:space=\"preserve\" {last_attribute}>{content}</text>"
        )
    }
}

/// The frame of a picture grows around the origin and all that is drawn.
#[derive(Default)]
pub struct Svg {
    body: String,
    bounds: Rect,
}

impl Svg {
    /// Groups what `draw` draws under a tooltip.
    pub fn word(&mut self, word: &Word, draw: impl FnOnce(&mut Self)) {
        self.body += &format!("<g><title>{}: {}</title>", escape(&word.label), word.count);
        draw(self);
        self.body += "</g>\n";
    }

    pub fn rect(&mut self, rect: Rect, colour: &str) {
        let place = self.claim(rect);
        self.body += &format!(r#"<rect {place} fill="{colour}"/>"#);
    }

    /// `textLength` fits any font to the box, by scaling: spacing the letters would break joined
    /// scripts. The inner `svg` clips what is left, such as a tower of accents.
    pub fn text(&mut self, text: &TextLine, left: i64, top: i64, colour: &str) {
        let place = self.claim(Rect::new(left, top, text.size));
        let element = text.element(
            [text.size.width / 2, text.baseline],
            colour,
            "style=\"unicode-bidi:plaintext\"",
        );
        self.body += &format!("<svg {place}>{element}</svg>");
    }

    /// Writes text that ends at `x` if it `ends_there`, and otherwise starts there. Nothing clips it,
    /// and the frame leaves room for a viewer that has a wider font and ignores `textLength`.
    pub fn caption(
        &mut self,
        text: &TextLine,
        [x, baseline]: [i64; 2],
        ends_there: bool,
        colour: &str,
    ) {
        let width = text.size.width * WIDEST_FONT / 100;
        let (left, anchor) = if ends_there {
            (x - width, "end")
        } else {
            (x, "start")
        };
        self.claim(Rect::new(
            left,
            baseline - text.baseline,
            Size { width, ..text.size },
        ));
        self.body += &text.element([x, baseline], colour, &format!("text-anchor=\"{anchor}\""));
    }

    pub fn finish(mut self, title: &str) -> String {
        let frame = self.bounds.with_margin(MARGIN);
        let (Rect { left, top, .. }, Size { width, height }) = (frame, frame.size());
        let shown_width = width.min(WIDEST_SHOWN);
        let shown_height = height * shown_width / width;
        let (background, body) = (self.claim(frame), self.body);
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{shown_width}\" \
             height=\"{shown_height}\" viewBox=\"{left} {top} {width} {height}\" \
             font-family=\"{FONTS}\" text-anchor=\"middle\">\n\
             <title>{title}</title>\n<rect {background} fill=\"#fff\"/>\n{body}</svg>\n"
        )
    }

    /// Brings `rect` inside the frame, and returns the attributes that place an element there.
    fn claim(&mut self, rect: Rect) -> String {
        self.bounds = self.bounds.union(rect);
        let (Rect { left, top, .. }, Size { width, height }) = (rect, rect.size());
        format!(r#"x="{left}" y="{top}" width="{width}" height="{height}""#)
    }
}

fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;")
}
