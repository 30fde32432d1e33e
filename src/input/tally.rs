//! What a run has read, passed over and noticed. Each thread and each Hadoop task keeps a tally,
//! and their sum decides what the run has to say.

use std::borrow::Cow;

use super::origin::Location;

macro_rules! items {
    ($($(#[$doc:meta])* $item:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Item {
            $($(#[$doc])* $item,)*
        }

        impl Item {
            pub const ALL: &[Self] = &[$(Self::$item),*];

            /// The name of the item's counter in a Hadoop job.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$item => $name,)*
                }
            }
        }
    };
}

items! {
    /// The sum of all counts.
    Words = "Words",
    /// Files and members of archives that were read.
    Files = "Files",
    Documents = "Documents",
    /// The bytes of text after decompressing, decoding and choosing fields.
    TextBytes = "Bytes of text",
    /// Those of the files that held plain text.
    TextFiles = "Files of plain text",
    /// Those of the files that held records.
    RecordFiles = "Files of records",
    /// Files and archives that a pattern of `--include` matched.
    Matched = "Files that match --include",
    /// Names that were passed over as hidden, markers aside.
    Hidden = "Hidden names",
    /// Those of the hidden names that start with `_`, which people do not expect to be hidden.
    Underscored = "Names that start with _",
    OwnLists = "Word lists among the input",
    /// Files that might hold what `--include` asks for, but could not be looked into.
    Closed = "Closed archives",
    Links = "Links in archives",
    Devices = "Pipes and devices in folders",
    /// Files that were counted as plain text, though they look like something else.
    Ambiguous = "Ambiguous files",
    /// Files that were decoded by `--encoding`, though they are valid UTF-8.
    Mislabelled = "Files that look like UTF-8",
    LackingField = "Records without the field",
    BadRecords = "Bad records",
    /// Rows with a cell that is `\N`, and was counted as that word.
    NullMarks = "Rows with a null mark",
    Nuls = "Blocks with a NUL",
    Undecoded = "Undecoded pieces",
}

/// The first case of an item.
#[derive(Clone)]
pub struct Example {
    pub location: Location,
    /// What the item's message has to say about this case alone.
    pub detail: Cow<'static, str>,
}

#[derive(Clone, Default)]
pub struct Tally {
    counts: [u64; Item::ALL.len()],
    examples: [Option<Example>; Item::ALL.len()],
}

impl Tally {
    pub fn get(&self, item: Item) -> u64 {
        self.counts[item as usize]
    }

    pub fn example(&self, item: Item) -> Option<&Example> {
        self.examples[item as usize].as_ref()
    }

    pub fn count(&mut self, item: Item, count: u64) {
        self.counts[item as usize] += count;
    }

    /// Counts one case, and keeps it as the example if it is the earliest.
    pub fn note(&mut self, item: Item, location: Location, detail: impl Into<Cow<'static, str>>) {
        self.count(item, 1);
        self.offer(
            item,
            Example {
                location,
                detail: detail.into(),
            },
        );
    }

    /// Keeps the example if it is the earliest of its item.
    pub fn offer(&mut self, item: Item, example: Example) {
        let kept = &mut self.examples[item as usize];
        if kept
            .as_ref()
            .is_none_or(|kept| example.location.is_before(&kept.location))
        {
            *kept = Some(example);
        }
    }

    pub fn add(&mut self, other: Self) {
        for (&item, example) in Item::ALL.iter().zip(other.examples) {
            self.count(item, other.counts[item as usize]);
            if let Some(example) = example {
                self.offer(item, example);
            }
        }
    }
}
