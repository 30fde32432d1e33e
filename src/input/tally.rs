//! What a count has read, passed over and noticed. Each thread and each Hadoop task keeps a tally,
//! and their sum decides what the program has to say.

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
    /// This is the sum of all counts.
    Words = "Words",
    /// Members of archives count as files.
    Files = "Files",
    Documents = "Documents",
    /// Text is measured after decompressing, decoding and choosing fields.
    TextBytes = "Bytes of text",
    /// These files held plain text.
    TextFiles = "Files of plain text",
    /// These files held records.
    RecordFiles = "Files of records",
    /// A pattern of `--include` matched these files and archives.
    Matched = "Files that match --include",
    /// These names were passed over as hidden. Markers are not among them.
    Hidden = "Hidden names",
    /// These hidden names start with `_`, and people do not expect them to be hidden.
    Underscored = "Names that start with _",
    OwnLists = "Word lists among the input",
    /// These files might hold what `--include` asks for, but could not be looked into.
    Closed = "Closed archives",
    Links = "Links in archives",
    Devices = "Pipes and devices in folders",
    /// These files were counted as plain text, though they look like something else.
    Ambiguous = "Ambiguous files",
    /// These files were decoded by `--encoding`, though they are valid UTF-8.
    Mislabelled = "Files that look like UTF-8",
    LackingField = "Records without the field",
    BadRecords = "Bad records",
    /// These rows have a cell that is `\N`, and was counted as that word.
    NullMarks = "Rows with a null mark",
    Nuls = "Blocks with a NUL",
    Undecoded = "Undecoded pieces",
}

/// A warning shows the first case of an item as its example.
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
