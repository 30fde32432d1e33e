//! What a word is in each script, and what finding the words may cost.
#![cfg(all(unix, feature = "dictionaries"))]

mod common;

use bstr::{BString, ByteSlice};
use common::{Sandbox, assert_same, naive_totals, random_numbers};

/// The lists that the options in `ROWS` name.
const LISTS: &[(&str, &str)] = &[
    ("stop", "fu\u{308}r\ndon’t\nE.g.\nwo\u{ad}rd\n，\n"),
    (
        "names",
        "哈利·波特\nＡＢ型\n词频统计,100,n\n雲端硬碟\t99999999999\tNz\n",
    ),
    ("cased", "Ａb型\nwi-fi热点\n"),
    ("removed", "李白 0\n"),
    ("skip", "cafe\u{301}\n[0-9]\n"),
    ("copied", "ﬁrst\n⽂件\n_ＡＩ_\nİki\n"),
    ("radicals", "⽂⼼\n"),
    ("lower", "xxx\niki\n"),
];

/// Options, one line of text, and its words in order. A word that is left out is written `-`.
/// In the text and the words, `%` and two hex digits are a byte.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str)] = &[
    // One spelling
    ("--split unicode", "caf\u{e9} cafe\u{301}", "caf\u{e9} caf\u{e9}"),
    ("--split chinese", "\u{d55c} \u{1112}\u{1161}\u{11ab}", "\u{d55c} \u{d55c}"),
    ("--split unicode --lowercase", "J\u{30c} \u{1f0}", "\u{1f0} \u{1f0}"),
    ("--split unicode", "don't don’t ‘so’ пʼять", "don't don't so п'ять"),
    ("--split unicode", "gar\u{ad}den \u{200f}שלום\u{200e} a\u{2060}b \u{2067}c\u{2069}", "garden שלום ab c"),
    ("--split unicode", "e\u{ad}\u{301} Auf\u{200c}lage x\u{200d} a\u{200b}b", "\u{e9} Auflage x a b"),
    ("--split unicode", "می\u{200c}خواهم کتاب\u{200c} क्\u{200d}ष ന്\u{200d}", "می\u{200c}خواهم کتاب क्\u{200d}ष ന്\u{200d}"),
    ("--split chinese", "北\u{ad}京 北\u{fe00}京", "北京 北京"),
    ("--split unicode", "oui\u{202f}! «\u{202f}non\u{202f}» 10\u{202f}000", "oui non 10\u{202f}000"),
    ("--lowercase", "Cafe\u{301} don’t gar\u{ad}den oui\u{202f}!", "cafe\u{301} don’t gar\u{ad}den oui\u{202f}!"),
    // Look-alikes
    ("--split chinese", "⽂件 文件 ⻓江 ⺟ ⻤ ⻳", "文件 文件 长江 母 鬼 龟"),
    ("--split characters", "⽂⺁⺙⺛⺀ﬁ", "文 厂 攵 旡 f i"),
    ("--split unicode", "ﬁrst oﬃce ĳs ＡＩ ２０ ﾃｽﾄ ﾃﾞｰﾀ", "first office ijs AI 20 テスト データ"),
    ("--split unicode", "\u{feb3}\u{fefc}\u{fee1} \u{fdfa}", "سلام \u{fdfa}"),
    ("--split unicode", "x² Java™ 5\u{fdfc}", "x ² Java 5"),
    (r"--pattern '\w+'", "ﬁrst ＡＩ _a_", "first AI _a_"),
    ("--lowercase", "⽂ ﬁ Ａ _a_ a:b İ", "⽂ ﬁ ａ _a_ a:b i\u{307}"),
    // Underscores, colons and the dotted İ
    ("--split unicode", "_very_ __init__, snake_case ___ ＿é＿ _1_2", "very init snake_case é 1_2"),
    ("--split chinese", "_very_好 Tom：hello", "very 好 Tom hello"),
    ("--split unicode", "Tom：hello note:this é﹕é 12:30 e.g example.org", "Tom hello note this é é 12 30 e.g example.org"),
    ("--split unicode", "note:th%ffis:too", "note th%ffis too"),
    ("--split unicode --lowercase", "İki iki i\u{307}ki DİL", "iki iki iki dil"),
    ("--split chinese --lowercase --skip lower", "穿T恤 穿XxXT恤 ẞİKİ穿Ｔ恤", "穿 t恤 穿 t恤 ß 穿 t恤"),
    // Scripts without spaces
    ("--split unicode", "さくらが咲く。東京のさくら", "さくら が 咲く 東京 の さくら"),
    ("--split unicode", "人々とLinuxのファイル", "人々 と Linux の ファイル"),
    ("--split unicode", "น้ำ ข้าว ฉันกินข้าว", "น้ำ ข้าว ฉัน กิน ข้าว"),
    ("--split chinese", "北京ฉันกินข้าว", "北京 ฉัน กิน ข้าว"),
    ("--split unicode", "ຂ້ອຍຮັກເຈົ້າ", "ຂ້ອຍ ຮັກ ເຈົ້າ"),
    ("--split unicode", "ខ្ញុំស្រឡាញ់អ្នក។", "ខ្ញុំ ស្រឡាញ់ អ្នក"),
    ("--split unicode", "ကျောင်းကိုသွား။", "ကျောင်း ကို သွား"),
    ("--split unicode", "我们学习中文", "我们 学习 中文"),
    ("--split characters", "中文，ab1 e\u{301}!", "中 文 a b 1 \u{e9}"),
    // Traditional characters
    ("--split chinese", "臺灣的社會主義 台湾的社会主义", "臺灣 的 社會主義 台湾 的 社会主义"),
    ("--split chinese", "乾隆是著名的皇帝 乾隆與著名的學者", "乾隆 是 著名 的 皇帝 乾隆 與 著名 的 學者"),
    // Bad bytes
    ("--split chinese", "我们的朋友%ff在北京。", "我们 的 朋友 %ff 在 北京"),
    ("--split unicode", "東京%e3%81のさくら", "東京 %e3%81 の さくら"),
    ("--split unicode --lowercase", "One,T%ffo,Three a,b%ff (caf%e9)", "one T%ffo three a b%ff caf%e9"),
    ("--split characters", "ab%ffc中", "a b %ff c 中"),
    ("--split chinese --skip skip", "我们1的朋友%ff在2北京", "我们 的 朋友 %ff 在 北京"),
    ("--lowercase", "One,T%ffo", "One,T%ffo"),
    // Words that are left out
    ("--split unicode --no-numbers", "in 1984 3.75 ２０ Ⅳ mp3 一 ٣", "in - - - - mp3 一 -"),
    ("--no-numbers", "a 12:30 -- b2", "a - - b2"),
    ("--split unicode --min-length 2", "के कल é a%ff", "- कल - a%ff"),
    ("--min-length 2", "के é", "के -"),
    // Patterns
    (r"--pattern '\w+(-\w+)*'", "an x-ray, (cafe\u{301}) a--b", "an x-ray caf\u{e9} a b"),
    (r"--pattern '#[a-z]+' --lowercase", "#Red#fox no b%ffd #b%ffd", "#red #fox"),
    (r"--pattern '\w\w+' --lowercase", "A Red don’t b%ffd", "red don b%ffd"),
    (r"--pattern '\p{Emoji_Presentation}|x*'", "a😀😀b", "😀 😀"),
    (r"--pattern '.+' --stop-words stop", "a\u{3000}b don’t c\u{a0}d", "a b - c d"),
    ("--split unicode", "a\u{202f}\u{93f}", "a \u{93f}"),
    // Lists
    ("--split unicode --lowercase --stop-words stop", "a f\u{fc}r Fu\u{308}r don't don’t e.g., word b", "a - - - - - - b"),
    ("--split unicode --skip skip", "a caf\u{e9} cafe\u{301} b", "a b"),
    ("--split chinese --dict names", "我看哈利·波特的ＡＢ型词频统计", "我 看 哈利·波特 的 AB型 词频统计"),
    ("--split chinese --lowercase --stop-words copied", "a first 文件 ai iki b", "a - - - - b"),
    ("--split unicode --skip copied", "a first ﬁrst 文件 b", "a b"),
    ("--split chinese --dict radicals", "文心", "文心"),
    ("--split chinese --join-lines", "⽂\n件", "文件"),
    ("--split chinese --dict names", "詞頻統計和云端硬碟", "詞頻統計 和 云端硬碟"),
    ("--split chinese --dict cased --lowercase", "ＡB型和Wi-Fi热点", "ab型 和 wi-fi热点"),
    ("--split chinese --dict removed", "李白是诗人", "李 白 是 诗人"),
];

fn bytes(text: &str) -> BString {
    percent_encoding::percent_decode_str(text).collect()
}

#[test]
fn each_row_gives_its_words() {
    let sandbox = Sandbox::new();
    for (name, list) in LISTS {
        sandbox.write(name, list);
    }
    for &(options, text, words) in ROWS {
        sandbox.write("text", bytes(text));
        let kept = words.split(' ').filter(|&word| word != "-");
        let expected = bytes(&kept.map(|word| format!("{word}\t1\n")).collect::<String>());
        let each = sandbox.succeeds(&format!("wc-map {options} text"));
        assert_eq!(each, expected, "{options}: {text}");
        let combined = sandbox.succeeds(&format!("wc-map --combine {options} text"));
        let totals = naive_totals(&expected.replace("\t1", ""));
        assert_eq!(combined, totals.as_bstr(), "--combine {options}: {text}");

        let words: Vec<_> = words.split(' ').collect();
        let pairs = words.windows(2).filter(|pair| !pair.contains(&"-"));
        let expected = bytes(
            &pairs
                .map(|pair| pair.join(" ") + "\t1\n")
                .collect::<String>(),
        );
        let each = sandbox.succeeds(&format!("wc-map --ngram 2 {options} text"));
        assert_eq!(each, expected, "--ngram 2 {options}: {text}");
    }
}

#[test]
fn the_table_of_languages_in_the_manual_is_true() {
    let (_, table) = include_str!("../docs/words.md")
        .split_once("## What depends on the language")
        .unwrap();
    let rows = table
        .lines()
        .skip_while(|line| !line.starts_with("|--"))
        .skip(1);
    let rows = Vec::from_iter(rows.take_while(|line| line.starts_with('|')));
    assert_eq!(rows.len(), 6);
    let sandbox = Sandbox::new();
    for row in rows {
        let row = row.replace("\\|", "|");
        let cells = Vec::from_iter(row.split(" | "));
        let [text, usual, cure, cured] =
            [0, 1, 2, 3].map(|at| cells[at].rsplit('`').nth(1).unwrap());
        let rule = if cure == "--dict" {
            "--split chinese"
        } else {
            "--split unicode --lowercase"
        };
        sandbox.write("text", text);
        sandbox.write("list", cells[2].split('`').nth(1).unwrap());
        let command = match cure {
            "--skip" | "--dict" => format!("wc-map {rule} {cure} list text"),
            _ if cure.starts_with("--pattern") => format!("wc-map {cure} --lowercase text"),
            _ => format!("{cure} text | wc-map {rule}"),
        };
        let words =
            |command| sandbox.succeeds(&format!("{command} | cut -f 1 | paste -s -d ' ' -"));
        assert_eq!(words(format!("wc-map {rule} text")), format!("{usual}\n"));
        assert_eq!(words(command), format!("{cured}\n"));
    }
}

/// The shell's limit on data makes an allocation fail that would pass `mib`.
fn within(mib: usize, command: &str) -> String {
    if cfg!(target_os = "linux") {
        format!("ulimit -d {}; {command}", mib << 10)
    } else {
        command.into()
    }
}

/// The words in random order, joined by `glue`, and their totals.
fn one_line(words: &[&str], glue: &str, len: usize) -> (Vec<u8>, Vec<u8>) {
    let chosen = random_numbers().map(|n| words[n as usize % words.len()]);
    let chosen: Vec<_> = chosen.take(len / (words[0].len() + glue.len())).collect();
    (
        chosen.join(glue).into(),
        naive_totals(chosen.join(" ").as_bytes()),
    )
}

#[test]
fn a_long_line_without_punctuation_keeps_its_words_in_little_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("dict", "词频统计");
    sandbox.write("skip", "x");
    let chinese = ["我们", "喜欢", "朋友", "已经", "社會主義"];
    for (options, words, glue, mb, mib) in [
        ("--split chinese", &chinese[..], "", 21, 160),
        ("--split chinese --skip skip", &chinese, "", 12, 160),
        (
            "--split chinese --dict dict",
            &["词频统计", "喜欢"],
            "",
            8,
            160,
        ),
        ("--split unicode", &["ฉัน", "โรงเรียน", "หนังสือ"], "", 8, 80),
        ("--split unicode", &["abc", "it's", "3.75"], "/", 8, 80),
    ] {
        let (line, totals) = one_line(words, glue, mb * 1_000_000);
        sandbox.write("line", line);
        let command = format!("wc-map --combine --threads 1 --memory 48M {options} line");
        let counts = sandbox.succeeds(&format!("({}) | wc-reduce", within(mib, &command)));
        assert_same(&counts, &totals, options);
    }
}

#[test]
fn a_bad_byte_does_not_keep_a_long_stretch_whole() {
    let sandbox = Sandbox::new();
    // Longer than any word may be.
    let stretch = format!("{},", "w".repeat(99)).repeat(700_000);
    sandbox.write("line", [b"a\xffb,", stretch.as_bytes()].concat());
    let counts = sandbox.succeeds("wc-map --combine --split unicode line | cut -f 2");
    assert_eq!(counts, "1\n700000\n");
}

#[test]
fn skip_does_not_read_a_line_again_for_every_match() {
    let sandbox = Sandbox::new();
    sandbox.write("line", "x<3 ".repeat(500_000));
    sandbox.write("tags", "<[^>]*>|[[:punct:]]");
    let counts = sandbox.succeeds("wc-map --combine --skip tags line");
    assert_eq!(counts, "x3\t500000\n");

    sandbox.write("linear", r"\bx\w*<");
    let counts = sandbox.succeeds("wc-map --combine --skip linear line");
    assert_eq!(counts, "3\t500000\n");

    for quadratic in [r"<[^>]*>\b|[[:punct:]]", r"\Bx|<[^>]*>|[[:punct:]]"] {
        sandbox.write("slow", quadratic);
        sandbox.fails("wc-map --skip slow line", 1, "again for every match");
    }
}
