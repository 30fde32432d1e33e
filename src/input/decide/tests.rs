//! The table of names, heads and options.

use encoding_rs::{Encoding, GBK, UTF_8, UTF_16LE};

use super::Decision::{Decompress, DecompressForeign, Enter, Pass, PassClosed, Refuse};
use super::Refusal::{
    BeingCopied, Binary, CutIntoLines, JsonInLines, Misnamed, UnknownEncoding, Unreadable, Utf32,
};
use super::*;
use crate::input::fields::Fields;

const GZIP: &[u8] = b"\x1f\x8b\x08\0\0\0\0\0";
const ZIP: &[u8] = b"PK\x03\x04\x14\0";
const PARQUET: &[u8] = b"PAR1\x15\x04\x15";
const SEVEN_ZIP: &[u8] = b"7z\xbc\xaf\x27\x1c\0\x04";
const HADOOP_SNAPPY: &[u8] = b"\0\0\0\x04\0\0\0\x06\x04\x0cred\n";
const NOISE: &[u8] = b"\x9c\x02\xe1\x17x\xf3\x05\x88\x1c\xd0";
const GBK_TEXT: &[u8] = b"\xce\xd2\xc3\xc7\xb5\xc4\xc5\xf3\xd3\xd1\xd4\xda\xb1\xb1\xbe\xa9\n";
const RECORD: &[u8] = b"{\"text\": \"red\"}\n";
const WET: &[u8] = b"WARC/1.0\r\nWARC-Type: warcinfo\r\n";
const LFS: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d\n";

const fn read(
    layout: Layout,
    encoding: Option<&'static Encoding>,
    is_splittable: bool,
    doubt: Option<Doubt>,
) -> Decision {
    Decision::Read(
        Reading {
            layout,
            encoding,
            is_splittable,
        },
        doubt,
    )
}

const fn doubted(doubt: Doubt) -> Decision {
    read(Layout::Text, None, true, Some(doubt))
}

const TEXT: Decision = read(Layout::Text, None, true, None);
const JSON_LINES: Decision = read(Layout::JsonLines, None, true, None);
const JSON_STREAM: Decision = read(Layout::JsonStream, None, false, None);
const CSV: Decision = read(Layout::Table { has_quotes: true }, None, false, None);
const TSV: Decision = read(Layout::Table { has_quotes: false }, None, false, None);
const COLUMNS: Decision = read(Layout::Parquet, None, true, None);

/// Decides for a file under `words`, each of which stands for an option or a circumstance.
fn decide_under(name: &str, head: &[u8], words: &str) -> Decision {
    let mut file = Candidate {
        name: name.as_bytes(),
        head,
        is_picked: true,
        access: Access::Bytes,
    };
    let mut options = Options::default();
    for word in words.split_whitespace() {
        match word {
            "text" => options.format = Some(Format::Text),
            "json" => options.format = Some(Format::Json),
            "csv" => options.format = Some(Format::Csv),
            "parquet" => options.format = Some(Format::Parquet),
            "counts" => options.format = Some(Format::Counts),
            "field" => options.fields = Fields::new(&["body".into()], None),
            "segmenting" => options.needs_characters = true,
            "no-header" => options.table.lacks_header = true,
            "hive" => options.table.delimiter = Some(1),
            "lines" => options.format = Some(Format::Lines),
            "documents" => options.once_per_document = true,
            "skip" => options.deletes_patterns = true,
            "unpicked" => file.is_picked = false,
            "hadoop-codec" => file.access = Access::WithForeignCodec,
            "hadoop-lines" => file.access = Access::Lines,
            label => options.encoding = Some(Encoding::for_label(label.as_bytes()).unwrap()),
        }
    }
    decide(&file, &options)
}

#[test]
fn each_row_gets_its_decision() {
    let (gzip, zip, snappy) = (
        Kind::Compressed(Codec::Gzip),
        Kind::Archive(Archive::Zip),
        Kind::OtherCodec("snappy"),
    );
    let brotli = Kind::OtherCodec("Brotli");
    #[rustfmt::skip]
    let rows: &[(&str, &[u8], &str, Decision)] = &[
        // Text stays text.
        ("a", b"", "", TEXT),
        ("a", b"BM is a car", "", TEXT),
        ("a", b"MZ\x01Mozambique\x01258\n", "", TEXT),
        ("a", b"BZh91AY&SY is text", "", TEXT),
        ("a", b"GIF89a \xce\xd2\xc3\xc7", "", TEXT),
        ("a", b"%PDF-1.4 is a header", "", TEXT),
        ("a", b"PAR1 and WARC/1.0", "", TEXT),
        ("a", b"a\0b\x02\x03\x04\x05\x06\x0e\x0f", "", TEXT),
        ("a", b"caf\xe9\x01na\xefve\x01\x01\x01\n", "", TEXT),
        ("a", b"[INFO] {braces}", "", TEXT),
        // A signature wins over a name.
        ("a.txt", GZIP, "", Decompress(Codec::Gzip)),
        ("a.xz", GZIP, "json", Decompress(Codec::Gzip)),
        ("a.parquet.gz", GZIP, "parquet", Decompress(Codec::Gzip)),
        ("a", b"\x28\xb5\x2f\xfd\x04\0see %PDF-1.4", "", Decompress(Codec::Zstd)),
        ("a.json", ZIP, "text", Enter(Archive::Zip)),
        ("a", PARQUET, "field", COLUMNS),
        ("a.parquet.gz", PARQUET, "", COLUMNS),
        ("a.parquet.snappy", PARQUET, "hadoop-codec", COLUMNS),
        ("a.parquet", PARQUET, "csv", Refuse(Unreadable(Kind::Parquet))),
        ("a", WET, "gbk", read(Layout::Wet, None, false, None)),
        ("a.wet", WET, "text", TEXT),
        ("a", b"WARC/1.0\nis a format", "", TEXT),
        ("a", WET, "hadoop-lines", Refuse(CutIntoLines("a WET file"))),
        // These names promise what the content is not.
        ("a.gz", b"red", "", Refuse(Misnamed(gzip))),
        ("a.gz", b"", "text", Refuse(Misnamed(gzip))),
        ("a.gz", NOISE, "text", Refuse(Misnamed(gzip))),
        ("a.zip", b"red", "", Refuse(Misnamed(zip))),
        ("a.zip", NOISE, "", Enter(Archive::Zip)),
        ("a.deflate", NOISE, "", Decompress(Codec::Zlib)),
        ("globo.com.br", b"red", "", Refuse(Misnamed(brotli))),
        ("globo.com.br", b"red", "text", TEXT),
        ("globo.com.br", RECORD, "json", JSON_LINES),
        ("a.br", NOISE, "text", Refuse(Unreadable(brotli))),
        // Codecs that only Hadoop has
        ("a.snappy", HADOOP_SNAPPY, "", Refuse(Unreadable(snappy))),
        ("a.snappy", HADOOP_SNAPPY, "hadoop-codec", DecompressForeign),
        ("a.4mc", NOISE, "hadoop-codec", DecompressForeign),
        ("a.snappy", b"1\n2\n3\n", "hadoop-codec", Refuse(Misnamed(snappy))),
        ("a.lz4", b"\x04\x22\x4d\x18\x64\x40", "hadoop-codec", Refuse(Unreadable(Kind::OtherCodec("lz4")))),
        ("a.gz", NOISE, "hadoop-codec", Refuse(Misnamed(gzip))),
        // What is no text
        ("a.arrow", b"\xff\xff\xff\xff\x78\0\0\0", "", Refuse(Unreadable(Kind::Arrow))),
        ("a.parquet", LFS, "", Refuse(Unreadable(Kind::LfsPointer))),
        ("a.jsonl.gz", LFS, "field", Refuse(Unreadable(Kind::LfsPointer))),
        ("a.txt", b"{\\rtf1\\ansi red}", "", Refuse(Unreadable(Kind::Other("rtf")))),
        ("a", b"\x80\x04\x95\x10 and then text", "", Refuse(Unreadable(Kind::Other("pickle")))),
        ("a", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "windows-1252", Refuse(Unreadable(Kind::Other("png")))),
        ("a", NOISE, "", Refuse(Binary)),
        ("a", NOISE, "gbk", Refuse(Binary)),
        ("a", NOISE, "windows-1252", Refuse(Binary)),
        ("a", NOISE, "text", TEXT),
        ("a.7z", SEVEN_ZIP, "text", Refuse(Unreadable(Kind::OtherArchive("7z")))),
        ("a.txt._COPYING_", b"red", "", Refuse(BeingCopied)),
        ("a.gz._COPYING_", GZIP, "", Refuse(BeingCopied)),
        // These files are left out by --include.
        ("a.gz", GZIP, "unpicked", Decompress(Codec::Gzip)),
        ("a", ZIP, "unpicked", Enter(Archive::Zip)),
        ("a.7z", SEVEN_ZIP, "unpicked", PassClosed("7z")),
        ("a.gz", b"red", "unpicked", Pass),
        ("a", NOISE, "unpicked", Pass),
        // Formats by name
        ("a.json", b"{\"content\": \"red\"}", "", JSON_LINES),
        ("a.JSONL", b"red", "", JSON_LINES),
        ("a.ndjson", RECORD, "", JSON_LINES),
        ("a.jl", RECORD, "", JSON_LINES),
        ("a.jsonlines", RECORD, "", JSON_LINES),
        ("a.json", RECORD, "text", TEXT),
        ("part-00000", RECORD, "field", JSON_LINES),
        ("a.csv", b"id,body", "field", CSV),
        ("a.tsv", b"id\tbody", "field", TSV),
        ("part-00000", b"1,red", "field no-header", CSV),
        ("000000_0", b"1\x01red", "field no-header hive", TSV),
        // JSON is read as lines or as a stream.
        ("a.json", b" [\n{\"text\": \"red\"}]", "", JSON_STREAM),
        ("a.jsonl", b"{\n  \"text\": red\n}", "", JSON_STREAM),
        ("a.json", b"{}\n{\"text\":\n\"red\", \"n\": NaN}", "", JSON_STREAM),
        ("a.json", b"{\"rows\": [\n{\"text\": \"goes on past the he", "", JSON_STREAM),
        ("a.json", b"{\"text\": \"a\"}\0{\"text\": \"b\"}{\"te", "", JSON_STREAM),
        ("a.json", b"{\"text\": \"goes on past the he", "", JSON_LINES),
        ("a.jsonl", b"{\"text\": \"cut\n{\"text\": \"red\"}\n", "", JSON_LINES),
        ("a.jsonl", b"{\"text\":\n{\"text\": \"red\"}\n", "", JSON_LINES),
        ("a.jsonl", b"{\n{\"text\": \"red\"}\n", "", JSON_LINES),
        ("a.jsonl", b"[INFO] started\n{\"text\": \"red\"}\n", "", JSON_LINES),
        ("a.jsonl", b"{}{}\n{}\n", "", JSON_LINES),
        // What may be meant as plain text
        ("data", b"[{\"text\": NaN}]", "", doubted(Doubt::Json)),
        ("part-00000", RECORD, "", doubted(Doubt::Json)),
        ("part-00000", b"{\"text\": \"goes on past the he", "", doubted(Doubt::Json)),
        ("part-00000", RECORD, "text", TEXT),
        ("a.csv", b"id,body", "", doubted(Doubt::Table)),
        ("a.htm", b"<p>red", "", doubted(Doubt::Html)),
        ("index", b"\n<!DOCTYPE HTML>", "", doubted(Doubt::Html)),
        ("a.html", b"<p>red", "skip", TEXT),
        // A document that is a whole file cannot be split.
        ("a", b"red", "documents", read(Layout::Text, None, false, None)),
        ("a", b"red", "documents lines", TEXT),
        ("a.jsonl", RECORD, "documents hadoop-lines", JSON_LINES),
        // Encodings
        ("a", GBK_TEXT, "", TEXT),
        ("a", GBK_TEXT, "segmenting", Refuse(UnknownEncoding)),
        ("a", GBK_TEXT, "segmenting text", Refuse(UnknownEncoding)),
        ("a", GBK_TEXT, "segmenting gbk", read(Layout::Text, Some(GBK), true, None)),
        ("a", GBK_TEXT, "segmenting utf-8", read(Layout::Text, Some(UTF_8), true, None)),
        ("a", b"caf\xe9 na\xefve", "segmenting", TEXT),
        ("a", "我们".as_bytes(), "gbk", read(Layout::Text, Some(GBK), true, Some(Doubt::Utf8))),
        ("a", "\u{feff}我们".as_bytes(), "gbk", read(Layout::Text, Some(UTF_8), true, None)),
        ("a", b"\xff\xfer\0\xe9\0d\0", "segmenting", read(Layout::Text, Some(UTF_16LE), false, None)),
        ("a", b"r\0\xe9\0d\0", "utf-16le", read(Layout::Text, Some(UTF_16LE), false, None)),
        ("a", b"r\0\xe9\0d\0", "", Refuse(Binary)),
        ("a", b"\xff\xfe\0\0r\0\0\0", "", Refuse(Utf32)),
        // Counts may hold any bytes, under any name.
        ("x.json", b"red\t1\n", "counts", TEXT),
        ("x.gz", b"red\t1\n", "counts", TEXT),
        ("x.zip", b"\x1f\x8b\x08\t1\n", "counts", TEXT),
        ("x", b"\xff\xfe\0\0\t1\n", "counts", TEXT),
        ("x", b"PK\x03\x04\t1\n", "counts", TEXT),
        ("x", b"\x28\xb5\x2f\xfd\x04\0red\t1\n\x99\x3a\x01\x7f", "counts", Decompress(Codec::Zstd)),
        ("x", GZIP, "counts", Decompress(Codec::Gzip)),
        // These are lines that Hadoop has made of a file.
        ("a.jsonl", b"", "hadoop-lines", JSON_LINES),
        ("a.json", b"", "hadoop-lines", Refuse(JsonInLines)),
        ("a.json", RECORD, "hadoop-lines field", JSON_LINES),
        ("a.tar", b"", "hadoop-lines", Refuse(CutIntoLines("a tar archive"))),
        ("a.csv", b"", "hadoop-lines field", Refuse(CutIntoLines("a table"))),
        ("a", PARQUET, "hadoop-lines", Refuse(CutIntoLines("Parquet"))),
        ("a", b"\xff\xfer\0", "hadoop-lines", Refuse(CutIntoLines("UTF-16"))),
    ];
    for &(name, head, words, expected) in rows {
        assert_eq!(
            decide_under(name, head, words),
            expected,
            "{name} {} {words}",
            head.escape_ascii()
        );
    }
}

#[test]
fn a_tar_is_known_whatever_its_first_member_is_called() {
    for member in ["MZ", "BZh91AY&SY", "%PDF-1.4", "{\\rtf"] {
        let (mut tar, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
        header.set_size(20_000);
        tar.append_data(&mut header, member, &b"a\t1\n".repeat(5000)[..])
            .unwrap();
        let head = &tar.into_inner().unwrap()[..HEAD];
        assert_eq!(decide_under("a", head, ""), Enter(Archive::Tar));
        assert_eq!(decide_under("a", head, "counts"), Enter(Archive::Tar));
    }
    let text = format!("{}mustard", " ".repeat(256));
    assert_eq!(decide_under("a", text.as_bytes(), ""), TEXT);
}
