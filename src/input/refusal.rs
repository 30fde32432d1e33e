//! Why a file cannot be counted, and the cure.

use std::fmt;

use super::signature::Kind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// The file is of this kind, which cannot be read, or not in the format that was asked for.
    Unreadable(Kind),
    /// The name promises this kind, and the content is something else.
    Misnamed(Kind),
    Binary,
    Utf32,
    /// The text is in some encoding other than UTF-8, and the word rule needs its characters.
    UnknownEncoding,
    /// `hadoop fs -put` is still writing the file.
    BeingCopied,
    /// Hadoop has cut the file into lines, which destroys what this describes.
    CutIntoLines(&'static str),
    /// Only the start of a `.json` file shows how it is laid out, and a task may not see that.
    JsonInLines,
}

const NOT_TEXT_CURE: &str =
    "pick the text files with --include, convert it to text, or count its bytes with --from text";

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Unreadable(Kind::OtherCodec(name)) => write!(
                f,
                "is compressed with {name}, which cannot be read; decompress it first, \
                 or leave it out with --include"
            ),
            Self::Unreadable(Kind::OtherArchive(name)) => {
                write!(
                    f,
                    "is a {name} archive, which cannot be read; extract it first"
                )
            }
            Self::Unreadable(Kind::Arrow) => f.write_str(
                "is an Arrow file, as in Hugging Face's cache, which cannot be read; \
                 export the data set with to_parquet() or to_json()",
            ),
            Self::Unreadable(Kind::LfsPointer) => f.write_str(
                "is a Git LFS pointer, not the file itself; fetch that with git lfs pull",
            ),
            Self::Unreadable(kind) => {
                write!(f, "is not text ({}); {NOT_TEXT_CURE}", kind.description())
            }
            Self::Misnamed(kind) => write!(
                f,
                "is not {}, though its name says so, or is damaged at its start; \
                 get a new copy, or if it is text, name its format with --from",
                match kind {
                    Kind::OtherCodec(name) => format!("{name} data"),
                    _ => kind.description().into(),
                }
            ),
            Self::Binary => write!(
                f,
                "is not text (binary data); {NOT_TEXT_CURE}; if it is UTF-16 without a BOM, \
                 add --encoding utf-16le or utf-16be"
            ),
            Self::Utf32 => {
                f.write_str("is UTF-32, which cannot be read; convert it: iconv -f UTF-32 -t UTF-8")
            }
            Self::UnknownEncoding => f.write_str(
                "is not valid UTF-8, so its words cannot be found; name its encoding, as in \
                 --encoding gbk, big5 or windows-1252, or count it anyway with --encoding utf-8",
            ),
            Self::BeingCopied => {
                f.write_str("is unfinished: it is still being copied; wait for that, or delete it")
            }
            Self::CutIntoLines(what) => write!(
                f,
                "the input is {what}, which does not survive Hadoop's cutting it into lines; \
                 run the job with wc-hadoop"
            ),
            Self::JsonInLines => f.write_str(
                "a task cannot tell what a .json file holds; add --field NAME or --from text",
            ),
        }
    }
}

impl std::error::Error for Refusal {}
