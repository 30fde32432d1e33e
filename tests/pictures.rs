//! `--format svg` and `--format cloud`, read back with an XML parser.
#![cfg(unix)]

mod common;

use common::{Sandbox, assert_same, random_numbers};
use roxmltree::{Document, Node};

const FORMATS: [&str; 2] = ["svg", "cloud"];

const SCRIPTS: [&str; 10] = [
    "WWWW",
    "illi",
    "Ünïcödé",
    "жизнь",
    "社会主义",
    "مستشفى",
    "น้ำ",
    "हिन्दी",
    "👨‍👩‍👧",
    "of the",
];

/// Left, top, right and bottom.
type Edges = [i64; 4];

/// What a picture shows of one word.
struct Shown {
    label: String,
    tooltip: String,
    font_size: i64,
    length: i64,
    /// In a bar chart: the length of the bar, and the number beside it.
    bar: Option<(i64, String)>,
}

fn counts<W: AsRef<[u8]>>(rows: impl IntoIterator<Item = (W, u64)>) -> Vec<u8> {
    let line =
        |(word, count): (W, u64)| [word.as_ref(), format!("\t{count}\n").as_bytes()].concat();
    rows.into_iter().flat_map(line).collect()
}

/// `w1` once, `w2` twice, and so on.
fn numbered_words(how_many: u64) -> Vec<u8> {
    counts((1..=how_many).map(|n| (format!("w{n}"), n)))
}

fn svg_of(counts: &[u8], options: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("counts", counts);
    let svg = sandbox.succeeds(&format!("wc-reduce --format {options} < counts"));
    svg.try_into().unwrap()
}

fn number(node: Node, attribute: &str) -> i64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

fn edges(node: Node) -> Edges {
    if let Some(anchor) = node.attribute("text-anchor") {
        // A bar's caption needs room for a font that is a quarter wider than was planned.
        let [x, y, length, size] = ["x", "y", "textLength", "font-size"].map(|n| number(node, n));
        let left = if anchor == "end" {
            x - length * 5 / 4
        } else {
            x
        };
        return [left, y - size * 9 / 10, left + length * 5 / 4, y + size / 5];
    }
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| number(node, name));
    [x, y, x + width, y + height]
}

fn contains(outer: Edges, inner: Edges) -> bool {
    outer[0] <= inner[0] && outer[1] <= inner[1] && inner[2] <= outer[2] && inner[3] <= outer[3]
}

fn overlaps(a: Edges, b: Edges) -> bool {
    a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]
}

fn named<'a>(node: Node<'a, 'a>, name: &str) -> Vec<Node<'a, 'a>> {
    node.descendants()
        .filter(|n| n.has_tag_name(name))
        .collect()
}

/// Boxes lie apart and inside the frame, and each word of a cloud is held to a box of its own.
fn check_layout(root: Node) {
    let frame = root.attribute("viewBox").unwrap().split(' ');
    let frame: Vec<i64> = frame.map(|n| n.parse().unwrap()).collect();
    assert!(frame[2] > 0 && frame[3] > 0 && number(root, "height") > 0);
    let frame = [frame[0], frame[1], frame[0] + frame[2], frame[1] + frame[3]];
    let parts = named(root, "g")
        .into_iter()
        .flat_map(|word| word.children());
    let boxes: Vec<_> = parts
        .filter(|n| !n.has_tag_name("title"))
        .map(edges)
        .collect();
    for (index, &a) in boxes.iter().enumerate() {
        assert!(contains(frame, a), "{a:?} leaves {frame:?}");
        assert_eq!(
            boxes[..index].iter().find(|&&b| overlaps(a, b)),
            None,
            "{a:?}"
        );
    }
    for text in named(root, "text") {
        let clip = text.parent().unwrap();
        let is_caption = !named(
            text.ancestors().find(|n| n.has_tag_name("g")).unwrap(),
            "rect",
        )
        .is_empty();
        assert_eq!(clip.has_tag_name("svg"), !is_caption);
        if is_caption {
            continue;
        }
        let [x, y, length, size] = ["x", "y", "textLength", "font-size"].map(|n| number(text, n));
        let letters = [
            x - length / 2,
            y - size * 9 / 10,
            x + length / 2,
            y + size / 5,
        ];
        let room = [0, 0, number(clip, "width"), number(clip, "height")];
        assert!(length > 0 && contains(room, letters), "{text:?}");
    }
}

/// The words of the picture, in order of rank, once its markup and layout have been checked.
fn draw(counts: &[u8], options: &str) -> Vec<Shown> {
    let svg = svg_of(counts, options);
    let document = Document::parse(&svg).unwrap();
    let root = document.root_element();
    assert!(root.has_tag_name(("http://www.w3.org/2000/svg", "svg")));
    for element in root.descendants().filter(Node::is_element) {
        let name = element.tag_name().name();
        assert!(
            ["svg", "title", "g", "rect", "text"].contains(&name),
            "{name}"
        );
    }
    check_layout(root);
    let content = |node: Node| node.text().unwrap().to_owned();
    let read = |word| {
        let texts = named(word, "text");
        Shown {
            label: content(texts[0]),
            tooltip: content(named(word, "title")[0]),
            font_size: number(texts[0], "font-size"),
            length: number(texts[0], "textLength"),
            bar: (named(word, "rect").first())
                .map(|&bar| (number(bar, "width"), content(texts[1]))),
        }
    };
    named(root, "g").into_iter().map(read).collect()
}

#[test]
fn a_picture_shows_the_top_words() {
    for (options, expected) in [
        ("svg", 20),
        ("cloud", 100),
        ("svg --top 3", 3),
        ("cloud --top 120", 120),
        ("cloud --top all", 150),
        ("cloud --min-count 141", 10),
    ] {
        let shown = draw(&numbered_words(150), options);
        let shown: Vec<_> = shown.into_iter().map(|word| word.tooltip).collect();
        let top = (1..=150).rev().take(expected);
        let top: Vec<_> = top.map(|n| format!("w{n}: {n}")).collect();
        assert_eq!(shown, top, "{options}");
    }
}

#[test]
fn no_words_give_a_blank_picture() {
    for format in FORMATS {
        assert!(draw(b"", format).is_empty());
    }
}

#[test]
fn bars_and_letters_grow_with_the_count() {
    for unit in [1, u64::MAX / 16] {
        let totals = [16 * unit, 4 * unit, unit, 0];
        let rows = counts(["a", "b", "c", "d"].into_iter().zip(totals));
        let bars = draw(&rows, "svg").into_iter().map(|word| word.bar.unwrap());
        let (lengths, numbers): (Vec<_>, Vec<_>) = bars.unzip();
        assert_eq!(lengths, [560, 140, 35, 0]);
        assert_eq!(numbers, totals.map(|total| total.to_string()));
        let sizes: Vec<_> = draw(&rows, "cloud")
            .iter()
            .map(|word| word.font_size)
            .collect();
        assert_eq!(sizes, [120, 60, 30, 16]);
    }
}

#[test]
fn words_stay_text() {
    let long = "W".repeat(100_000);
    let cut = format!("{}…", &long[..29]);
    let cases: [(&[u8], &str); 14] = [
        (b"<script>alert(1)</script>", "<script>alert(1)</script>"),
        (b"&", "&"),
        (b"&amp;", "&amp;"),
        (b"]]>", "]]>"),
        (b"\"'<!--", "\"'<!--"),
        (b"a\x00\x1b\x7f", r"a\u{0}\u{1b}\u{7f}"),
        (b"a\tb", r"a\tb"),
        (b"caf\xe9\xed\xa0\x80", r"caf\xe9\xed\xa0\x80"),
        ("\u{fffe}\u{ffff}".as_bytes(), r"\u{fffe}\u{ffff}"),
        ("\u{202e}abc".as_bytes(), r"\u{202e}abc"),
        (b"of  the", "of  the"),
        (b"", r#""""#),
        ("\u{200d}".as_bytes(), r#""\u{200d}""#),
        (long.as_bytes(), &cut),
    ];
    let rows = counts(cases.iter().map(|case| case.0).zip((1..100).rev()));
    for format in FORMATS {
        let labels: Vec<_> = draw(&rows, format)
            .into_iter()
            .map(|word| word.label)
            .collect();
        assert_eq!(labels, cases.map(|case| case.1));
    }
}

#[test]
fn words_get_about_the_width_that_fonts_give_them() {
    // In Chromium, with Liberation Sans and the Noto fonts at 120 pixels.
    let measured = [453, 107, 447, 331, 480, 475, 122, 225, 150, 300];
    let shown = draw(&counts(SCRIPTS.map(|word| (word, 1))), "cloud");
    for (word, width) in SCRIPTS.into_iter().zip(measured) {
        let given = shown
            .iter()
            .find(|shown| shown.label == word)
            .unwrap()
            .length;
        assert!((given - width).abs() * 100 <= width * 15, "{word}: {given}");
    }
}

#[test]
fn nothing_overlaps_or_leaves_the_frame() {
    let mut random = random_numbers();
    let mut below = |bound: u64| random.next().unwrap() % bound;
    let spreads: [fn(u64) -> u64; 4] =
        [|_| 0, |_| 7, |n| 10_000 / (n + 1), |n| u64::MAX >> (n % 64)];
    for words in [1, 2, 7, 200] {
        for count_of in spreads {
            let rows = counts((0..words).map(|n| {
                let stem = SCRIPTS[below(SCRIPTS.len() as u64) as usize];
                (
                    format!("{n}{}", stem.repeat(1 << below(5) >> 1)),
                    count_of(n),
                )
            }));
            for format in FORMATS {
                let shown = draw(&rows, &format!("{format} --top all"));
                assert_eq!(shown.len() as u64, words);
            }
        }
    }
}

#[test]
fn the_order_of_the_input_does_not_matter() {
    let rows = || (0..300).map(|n| (format!("w{n}"), n / 7));
    for format in FORMATS {
        assert_eq!(
            svg_of(&counts(rows()), format),
            svg_of(&counts(rows().rev()), format)
        );
    }
}

#[test]
fn a_picture_holds_a_thousand_words_and_no_more() {
    let sandbox = Sandbox::new();
    sandbox.write("counts", numbered_words(1001));
    for format in FORMATS {
        let shown = draw(&numbered_words(1000), &format!("{format} --top all"));
        assert_eq!(shown.len(), 1000);
        for top in ["1001", "all"] {
            let command = format!("wc-reduce --format {format} --top {top} counts > picture");
            sandbox.fails(&command, 1, "a picture holds at most 1000 words");
            sandbox.succeeds("test ! -s picture");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for format in FORMATS {
        let command = format!("wc-reduce --format {format} > /dev/full");
        Sandbox::new().fails(&command, 1, "No space left");
    }
}

/// Run on another platform, this also shows that the bytes are the same there.
#[test]
fn the_cloud_in_the_manual_is_what_its_counts_give() {
    let published = include_str!("../docs/cloud.svg");
    let document = Document::parse(published).unwrap();
    let words = named(document.root_element(), "g").into_iter();
    let tooltips = words.map(|word| named(word, "title")[0].text().unwrap());
    let rows: String = tooltips.map(|tip| tip.replace(": ", "\t") + "\n").collect();
    let drawn = svg_of(rows.as_bytes(), "cloud");
    assert_same(drawn.as_bytes(), published.as_bytes(), "docs/cloud.svg");
}
