//! The small files that tasks leave for `wc-hadoop` in the job's output folder: the cause of a
//! failure, and one example for each item of the tally.

use crate::input::{Example, Item, Location, Tally};

/// `Pipes.java` writes the notes to this folder.
pub const NOTES_FOLDER: &str = "_notes";

/// The name of a failure's note starts with this.
pub const FAILURE_NOTE: &str = "failure-";

/// No note is read further than this.
pub const LONGEST_NOTE: usize = 16 << 10;

fn name_of(item: Item) -> String {
    format!("example-{}", item as usize)
}

/// Yields the name and the text of a note for each example. No name or detail holds a NUL.
pub fn of_examples(tally: &Tally) -> impl Iterator<Item = (String, String)> {
    Item::ALL.iter().filter_map(|&item| {
        let Example { location, detail } = tally.example(item)?;
        Some((name_of(item), format!("{location}\0{detail}\0")))
    })
}

/// Adds the example in a note to the tally, unless the note is of another kind or cut off.
pub fn add_example(name: &[u8], text: &str, tally: &mut Tally) {
    let item = Item::ALL
        .iter()
        .find(|&&item| name_of(item).as_bytes() == name);
    if let (Some(&item), [location, detail, ""]) = (item, &Vec::from_iter(text.split('\0'))[..]) {
        tally.offer(
            item,
            Example {
                location: Location::named(*location),
                detail: detail.to_string().into(),
            },
        );
    }
}
