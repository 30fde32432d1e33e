//! From bytes in some encoding to UTF-8.

use std::io::Read;

use anyhow::Result;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::block::BLOCK_SIZE;
use super::source::Reader;

pub const BOM: &[u8] = "\u{feff}".as_bytes();

pub fn decode<'a>(
    bytes: impl Read + 'a,
    encoding: Option<&'static Encoding>,
) -> Result<Reader<'a>> {
    if encoding.is_none() {
        return Ok(Box::new(bytes));
    }
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(encoding).bom_sniffing(false);
    Ok(Box::new(
        builder.build_with_buffer(bytes, vec![0; BLOCK_SIZE / 2])?,
    ))
}

/// Takes out every U+FEFF, and returns the new length. Files joined with `cat` have them anywhere.
pub fn drop_boms(text: &mut [u8]) -> usize {
    let Some(first) = memchr::memmem::find(text, BOM) else {
        return text.len();
    };
    let mut len = first;
    for at in first..text.len() {
        text[len] = text[at];
        len += 1;
        if text[..len].ends_with(BOM) {
            len -= BOM.len();
            // A CR and an LF that were two line ends must not become one.
            if text[..len].ends_with(b"\r") && text.get(at + 1) == Some(&b'\n') {
                text[len - 1] = b'\n';
            }
        }
    }
    len
}
