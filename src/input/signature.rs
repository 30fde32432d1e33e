//! The signatures and suffixes of the formats that are not plain text.

use bstr::{BString, ByteSlice};
use infer::MatcherType;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Codec {
    Gzip,
    Bzip2,
    Zstd,
    Xz,
    /// This is Hadoop's default codec, which no signature gives away.
    Zlib,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Archive {
    Tar,
    Zip,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Compressed(Codec),
    Archive(Archive),
    Parquet,
    Warc,
    Arrow,
    LfsPointer,
    /// We cannot decompress the codec of this name.
    OtherCodec(&'static str),
    /// We cannot enter the archive of this name.
    OtherArchive(&'static str),
    /// This is any other format that is not text.
    Other(&'static str),
}

/// No text starts like this, so these hold even if the rest of the head could be text.
const SIGNATURES: [(&[u8], Kind); 20] = [
    (b"PK\x03\x04", Kind::Archive(Archive::Zip)),
    (b"PK\x05\x06", Kind::Archive(Archive::Zip)),
    (b"PK\x07\x08", Kind::OtherArchive("split zip")),
    (b"7z\xbc\xaf\x27\x1c", Kind::OtherArchive("7z")),
    (b"Rar!\x1a\x07", Kind::OtherArchive("rar")),
    (b"\x04\x22\x4d\x18", Kind::OtherCodec("lz4")),
    (b"\x89LZO\0", Kind::OtherCodec("lzo")),
    (b"\xff\x06\0\0sNaPpY", Kind::OtherCodec("snappy")),
    (b"]\0\0", Kind::OtherCodec("lzma")),
    (b"PAR1\x15", Kind::Parquet),
    (b"ARROW1\0\0", Kind::Arrow),
    (b"\xff\xff\xff\xff", Kind::Arrow),
    (
        b"version https://git-lfs.github.com/spec/",
        Kind::LfsPointer,
    ),
    (b"SEQ\x06", Kind::Other("SequenceFile")),
    (b"\x93NUMPY", Kind::Other("NumPy")),
    (b"\x80\x02", Kind::Other("pickle")),
    (b"\x80\x03", Kind::Other("pickle")),
    (b"\x80\x04", Kind::Other("pickle")),
    (b"\x80\x05", Kind::Other("pickle")),
    (b"{\\rtf", Kind::Other("rtf")),
];

/// A text can start like this, as it can like most of what `infer` knows.
const WEAK_SIGNATURES: [(&[u8], Kind); 4] = [
    (b"PAR1", Kind::Parquet),
    (b"PARE", Kind::Other("encrypted Parquet")),
    (b"Obj\x01", Kind::Other("Avro")),
    (b"ORC", Kind::Other("ORC")),
];

/// A binary format shows itself within this many bytes, even if it goes on with text.
const HEADER: usize = 32;

const TAR_HEADER: usize = 512;

impl Kind {
    pub fn of_content(head: &[u8]) -> Option<Self> {
        // A tar starts with a member's name, which can look like any other signature.
        if infer::archive::is_tar(head) && head.iter().take(TAR_HEADER).any(|&byte| byte == 0) {
            return Some(Self::Archive(Archive::Tar));
        }
        let by_start = |signatures: &[(&[u8], Self)]| {
            let found = signatures.iter().find(|(start, _)| head.starts_with(start));
            found.map(|&(_, kind)| kind)
        };
        if let Some(kind) = Codec::of_content(head)
            .map(Self::Compressed)
            .or_else(|| by_start(&SIGNATURES))
        {
            return Some(kind);
        }
        let mut lines = head.lines();
        if lines.next().is_some_and(|version| {
            version.starts_with(b"WARC/") && version.len() <= "WARC/0.18".len()
        }) && lines
            .take_while(|line| !line.is_empty())
            .any(|line| line.to_ascii_lowercase().starts_with(b"warc-type:"))
        {
            return Some(Self::Warc);
        }
        // A PDF can go on in ASCII for any length.
        if head.starts_with(b"%PDF-") && head.contains_str(" 0 obj") {
            return Some(Self::Other("pdf"));
        }
        if !has_binary_header(head) {
            return None;
        }
        by_start(&WEAK_SIGNATURES).or_else(|| {
            let known =
                infer::get(head).filter(|known| known.matcher_type() != MatcherType::Text)?;
            // `infer` takes `%PDF` anywhere in the first KiB for a PDF.
            (known.extension() != "pdf" || head.starts_with(b"%PDF"))
                .then(|| Self::Other(known.extension()))
        })
    }

    /// Returns what the name's last suffix promises.
    pub fn of_name(name: &[u8]) -> Option<Self> {
        Some(match &*suffix(name) {
            "gz" | "tgz" => Self::Compressed(Codec::Gzip),
            "bz2" | "tbz2" | "tbz" => Self::Compressed(Codec::Bzip2),
            "zst" | "zstd" | "tzst" => Self::Compressed(Codec::Zstd),
            "xz" | "txz" => Self::Compressed(Codec::Xz),
            "deflate" => Self::Compressed(Codec::Zlib),
            "tar" => Self::Archive(Archive::Tar),
            "zip" => Self::Archive(Archive::Zip),
            "parquet" => Self::Parquet,
            "snappy" => Self::OtherCodec("snappy"),
            "lz4" => Self::OtherCodec("lz4"),
            "lzo" | "lzo_deflate" => Self::OtherCodec("lzo"),
            "br" => Self::OtherCodec("Brotli"),
            _ => return None,
        })
    }

    pub fn is_codec(self) -> bool {
        matches!(self, Self::Compressed(_) | Self::OtherCodec(_))
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Compressed(codec) => codec.description(),
            Self::Archive(Archive::Tar) => "a tar archive",
            Self::Archive(Archive::Zip) => "a zip archive",
            Self::Parquet => "Parquet",
            Self::Warc => "a WARC or WET file",
            Self::Arrow => "Arrow",
            Self::LfsPointer => "a Git LFS pointer",
            Self::OtherCodec(name) | Self::OtherArchive(name) | Self::Other(name) => name,
        }
    }
}

impl Codec {
    fn of_content(head: &[u8]) -> Option<Self> {
        use infer::archive::{is_bz2, is_gz, is_xz, is_zst};
        [
            (is_gz(head), Self::Gzip),
            (is_zst(head), Self::Zstd),
            (is_xz(head), Self::Xz),
            (is_bz2(head) && has_binary_header(head), Self::Bzip2),
        ]
        .into_iter()
        .find_map(|(is_it, codec)| is_it.then_some(codec))
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Gzip => "gzip data",
            Self::Bzip2 => "bzip2 data",
            Self::Zstd => "zstd data",
            Self::Xz => "xz data",
            Self::Zlib => "deflate data",
        }
    }
}

/// Text has no such byte. That leaves out those that format it, the escape of a terminal's
/// colours, and 0x01, which is Hive's delimiter.
pub fn is_control(byte: u8) -> bool {
    matches!(byte, 0 | 2..=6 | 14..=26 | 28..=31)
}

/// How many of the bytes are not UTF-8. A head may end inside a character, which does not count.
pub fn invalid_bytes(head: &[u8]) -> usize {
    match simdutf8::compat::from_utf8(head) {
        Err(error) if error.error_len().is_some() => {
            head.utf8_chunks().map(|chunk| chunk.invalid().len()).sum()
        }
        _ => 0,
    }
}

/// Whether the head starts with a NUL among its first bytes, or has control bytes and is not UTF-8.
pub fn has_binary_header(head: &[u8]) -> bool {
    head.iter().take(HEADER).any(|&byte| byte == 0)
        || (invalid_bytes(head) > 0 && head.iter().take(TAR_HEADER).any(|&byte| is_control(byte)))
}

/// Whether the head starts with a tar header whose checksum is right.
pub fn is_sound_tar(head: &[u8]) -> bool {
    head.get(..TAR_HEADER).is_some_and(|bytes| {
        let mut header = tar::Header::from_byte_slice(bytes).clone();
        let stated = header.cksum().ok();
        header.set_cksum();
        stated == header.cksum().ok()
    })
}

/// Returns the name's last suffix in lower case, without the dot.
pub fn suffix(name: &[u8]) -> String {
    let suffix = name
        .rsplit_once_str(".")
        .map_or(&[][..], |(_, suffix)| suffix);
    suffix.to_str_lossy().to_ascii_lowercase()
}

/// The name of what comes out when the file is decompressed.
pub fn decompressed_name(name: &[u8]) -> BString {
    match name.rsplit_once_str(".") {
        Some((stem, _)) if Kind::of_name(name).is_some_and(Kind::is_codec) => {
            let tar = if suffix(name).starts_with('t') {
                ".tar"
            } else {
                ""
            };
            [stem, tar.as_bytes()].concat().into()
        }
        _ => name.into(),
    }
}

/// Whether the name's suffix belongs to a format that is not text.
pub fn names_binary_file(name: &[u8]) -> bool {
    match &*suffix(name) {
        "html" | "xml" | "sh" | "pem" => false,
        "jpeg" | "tiff" | "xlsm" | "arrow" | "avro" | "orc" | "feather" | "pkl" | "npy" => true,
        other => infer::is_supported(other) || Kind::of_name(name).is_some(),
    }
}
