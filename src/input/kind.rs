//! What a file is, by its first bytes and its name.

use bstr::ByteSlice;
use encoding_rs::Encoding;
use infer::MatcherType;

/// How many bytes it takes to tell.
pub const HEAD: usize = 4 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Codec {
    Gzip,
    Bzip2,
    Zstd,
    Xz,
    /// Hadoop's default codec, which no signature gives away.
    Zlib,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Packed(Codec),
    Tar,
    Zip,
    Parquet,
    /// Recognised as no text. Holds the usual suffix of such files.
    Other(&'static str),
}

/// What data engineers meet and `infer` does not know.
const SIGNATURES: [(&[u8], Kind); 9] = [
    (b"PAR1", Kind::Parquet),
    (b"PARE", Kind::Other("encrypted Parquet")),
    (b"SEQ", Kind::Other("SequenceFile")),
    (b"Obj\x01", Kind::Other("Avro")),
    (b"ORC", Kind::Other("ORC")),
    (b"ARROW1", Kind::Other("Arrow")),
    (b"\x89LZO", Kind::Other("lzo")),
    (b"\xff\x06\0\0sNaPpY", Kind::Other("snappy")),
    (b"]\0\0", Kind::Other("lzma")),
];

impl Kind {
    pub fn of_content(head: &[u8]) -> Self {
        // A PDF can go on in ASCII for any length.
        if head.starts_with(b"%PDF-") && head.contains_str(" 0 obj") {
            return Self::Other("pdf");
        }
        // Most signatures are short enough for a text to start with one.
        if Encoding::for_bom(head).is_some()
            || (reads_as_text(head) && !infer::archive::is_zst(head))
        {
            return Self::Text;
        }
        let known = infer::get(head).filter(|known| known.matcher_type() != MatcherType::Text);
        match known.map(|known| known.extension()) {
            Some("gz") => Self::Packed(Codec::Gzip),
            Some("zst") => Self::Packed(Codec::Zstd),
            Some("xz") => Self::Packed(Codec::Xz),
            // These two start with a member's name, which can look like anything.
            _ if infer::archive::is_tar(head) => Self::Tar,
            _ if infer::archive::is_zip(head) => Self::Zip,
            Some("bz2") => Self::Packed(Codec::Bzip2),
            Some(other) => Self::Other(other),
            None => (SIGNATURES.iter())
                .find(|(signature, _)| head.starts_with(signature))
                .map_or(Self::Text, |&(_, kind)| kind),
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Packed(Codec::Gzip) => "gzip data",
            Self::Packed(Codec::Bzip2) => "bzip2 data",
            Self::Packed(Codec::Zstd) => "zstd data",
            Self::Packed(Codec::Xz) => "xz data",
            Self::Packed(Codec::Zlib) => "deflate data",
            Self::Tar => "a tar archive",
            Self::Zip => "a zip archive",
            Self::Parquet => "Parquet",
            Self::Other(what) => what,
        }
    }

    /// What the name's last suffix promises.
    pub fn of_name(name: &str) -> Self {
        match &*suffix(name) {
            "gz" | "tgz" => Self::Packed(Codec::Gzip),
            "bz2" | "tbz2" | "tbz" => Self::Packed(Codec::Bzip2),
            "zst" | "zstd" | "tzst" => Self::Packed(Codec::Zstd),
            "xz" | "txz" => Self::Packed(Codec::Xz),
            "deflate" => Self::Packed(Codec::Zlib),
            "tar" => Self::Tar,
            "zip" => Self::Zip,
            "parquet" => Self::Parquet,
            "snappy" => Self::Other("snappy"),
            "lz4" => Self::Other("lz4"),
            "lzo" | "lzo_deflate" => Self::Other("lzo"),
            "br" => Self::Other("Brotli"),
            _ => Self::Text,
        }
    }
}

/// Binary formats have control bytes in their header, or all through their data.
fn reads_as_text(head: &[u8]) -> bool {
    let controls = |bytes: &[u8]| -> u16 {
        let is_control = |&byte: &u8| u16::from(matches!(byte, 0..=6 | 14..=26 | 28..=31));
        bytes.iter().map(is_control).sum()
    };
    let head = &head[..head.len().min(HEAD)];
    controls(&head[..head.len().min(32)]) == 0 && usize::from(controls(head)) * 100 <= head.len()
}

/// In lower case, without the dot.
pub fn suffix(name: &str) -> String {
    let suffix = name.rsplit_once('.').map_or("", |(_, suffix)| suffix);
    suffix.to_ascii_lowercase()
}

/// The name of what comes out when the file is unpacked.
pub fn unpacked_name(name: &str) -> String {
    match (Kind::of_name(name), name.rsplit_once('.')) {
        (Kind::Packed(_), Some((stem, _))) if suffix(name).starts_with('t') => {
            format!("{stem}.tar")
        }
        (Kind::Packed(_) | Kind::Other(_), Some((stem, _))) => stem.into(),
        _ => name.into(),
    }
}

/// Whether the name's suffix belongs to a format that is not text.
pub fn names_binary_file(name: &str) -> bool {
    match &*suffix(name) {
        "html" | "xml" | "sh" | "pem" => false,
        "jpeg" | "tiff" | "xlsm" | "arrow" | "avro" | "orc" | "feather" | "pkl" | "npy" => true,
        other => infer::is_supported(other) || Kind::of_name(name) != Kind::Text,
    }
}

pub fn no_text(what: &str) -> String {
    format!(
        "is not text ({what}); pick the text files with --include, convert it to text, \
         or count its bytes with --from text"
    )
}

pub fn no_lines(what: &str) -> String {
    format!(
        "the input is {what}, which does not survive Hadoop's cutting it into lines; \
         run the job with wc-hadoop"
    )
}
