//! A grouped key is `word TAB group`. To everything that sums, it is an ordinary key.

use std::borrow::Cow;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;

/// Appends a TAB and the group. The group is spelled so that it holds no TAB or line end, and
/// nothing that the repair of edited files would take away.
pub fn append_group(group: &[u8], key: &mut Vec<u8>) {
    let mut group = Cow::from(group);
    // Dropping one U+FEFF can bring the bytes of another together.
    while group.contains_str("\u{feff}") {
        group = group.replace("\u{feff}", "").into();
    }
    key.push(b'\t');
    for (at, &byte) in group.iter().enumerate() {
        match byte {
            b'\t' => key.extend(b"\\t"),
            b'\n' => key.extend(b"\\n"),
            b'\r' => key.extend(b"\\r"),
            b'\\' => key.extend(b"\\\\"),
            b' ' if at == 0 || at + 1 == group.len() => key.extend(b"\\x20"),
            _ => key.push(byte),
        }
    }
}

/// Returns the word and the group.
pub fn split_group(key: &[u8]) -> Result<(&[u8], &[u8])> {
    let no_group = || {
        anyhow!(
            "the row of {:?} has no group; leave out --grouped",
            crate::excerpt(key)
        )
    };
    let tab = key.rfind_byte(b'\t').ok_or_else(no_group)?;
    Ok((&key[..tab], &key[tab + 1..]))
}
