//! What a count has to say about its input once it has read all of it, on one machine or as a job.

use anyhow::{Result, bail, ensure};

use super::say;
use crate::input::{Item, Options, Tally};

/// Fails if nothing was read although there was something, since an empty result would then mislead.
pub fn check_something_was_read(options: &Options, tally: &Tally) -> Result<()> {
    let closed = warning(Item::Closed, tally).map(|closed| format!(" ({closed})"));
    ensure!(
        options.include.is_empty() || tally.get(Item::Matched) > 0,
        "--include matches no file; it takes a pattern for names, in quotes, such as '*.txt'{}",
        closed.unwrap_or_default()
    );
    if tally.get(Item::Files) > 0 {
        return Ok(());
    }
    for (item, reason) in [
        (
            Item::Hidden,
            "is hidden, as are all names that start with _ or a dot; name it, or add --include '_*' or '.*'",
        ),
        (Item::OwnLists, "is one of the word lists"),
        (Item::Links, "is a link in an archive"),
        (Item::Devices, "is not a regular file; to read it, name it"),
    ] {
        if tally.get(item) > 0 {
            let first = tally
                .example(item)
                .map_or("one".into(), |first| first.location.to_string());
            bail!("no file was read: {first} {reason}");
        }
    }
    Ok(())
}

pub fn say_all(tally: &Tally) {
    let warnings = Item::ALL.iter().filter_map(|&item| warning(item, tally));
    warnings.for_each(|warning| say(&warning));
}

fn warning(item: Item, tally: &Tally) -> Option<String> {
    let count = tally.get(item);
    let example = tally.example(item);
    let detail = example.map_or("", |example| &example.detail);
    let others = if count > 1 {
        format!(" (one of {count} such files)")
    } else {
        String::new()
    };
    let text = match item {
        _ if count == 0 => return None,
        Item::Words
        | Item::Files
        | Item::Documents
        | Item::TextBytes
        | Item::RecordFiles
        | Item::Matched
        | Item::Hidden => {
            return None;
        }
        Item::TextFiles if tally.get(Item::RecordFiles) == 0 || tally.get(Item::Ambiguous) > 0 => {
            return None;
        }
        Item::TextFiles => format!(
            "counted as plain text among files of records{others}; to leave it out, pick the others with --include",
        ),
        Item::Ambiguous => format!(
            "counted as plain text{others}, though it {detail}; if plain text is meant, add --from text"
        ),
        Item::Mislabelled => {
            format!("decoded by --encoding, though it is valid UTF-8{others}; leave the option out")
        }
        Item::Underscored => format!(
            "passed over as hidden; {count} name(s) in all start with _; to read them, add --include '_*' --include '*'"
        ),
        Item::OwnLists => format!("not counted, since it is one of the word lists{others}"),
        Item::Closed => format!(
            "--include cannot look inside it: {detail}{others}; if it holds files to count, extract it first"
        ),
        Item::Links => format!("{count} link(s) in archives were not followed"),
        Item::Devices => {
            format!("passed over, since it is not a regular file{others}; to read it, name it")
        }
        Item::LackingField => format!("a field is missing or null in {count} record(s)"),
        Item::BadRecords => format!("{detail}; {count} bad record(s) in all were passed over"),
        Item::NullMarks => {
            format!("\\N is counted as a word in {count} row(s); if it is a null, add --backslash")
        }
        Item::Nuls => {
            "a NUL is counted as part of a word; the likely cause is UTF-16 without a BOM, \
             which --encoding utf-16le or utf-16be reads, or UTF-32, which iconv converts"
                .into()
        }
        Item::Undecoded => {
            let (problem, treatment) = detail
                .split_once(';')
                .unwrap_or(("not valid text", " could not be decoded"));
            format!(
                "{problem}; {count} piece(s) of text in all{treatment}; if it is in another encoding, name that with --encoding"
            )
        }
    };
    Some(match example {
        Some(example) => format!("{}: warning: {text}", example.location),
        None => format!("warning: {text}"),
    })
}
