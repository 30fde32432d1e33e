//! What the user wants of a job.

#[derive(Clone, Default)]
pub struct Request {
    /// The inputs as `-input` takes them, if an input format of the user's is to find the files.
    pub inputs: Vec<String>,
    pub output: String,
    pub reducers: Option<usize>,
    /// The user's own settings win over ours.
    pub settings: Vec<(String, String)>,
    /// These are the programs and the jar, as absolute paths that Hadoop can take.
    pub mapper: String,
    pub reducer: String,
    pub adaptor: String,
    /// The mapper gets these options as they are. Those in `lists` name a file, which has to be
    /// shipped.
    pub options: Vec<String>,
    pub lists: Vec<(String, String)>,
    pub count: Count,
}

/// Describes the kind of count, as far as it changes how much is shuffled.
#[derive(Clone, Copy, Default)]
pub struct Count {
    /// How many words an n-gram has. Up to 1, it is single words.
    pub ngram: u64,
    pub has_groups: bool,
    /// Whether only listed words and phrases are counted.
    pub is_listed: bool,
}

impl Request {
    pub fn setting(&self, key: &str) -> Option<&str> {
        let found = self.settings.iter().rfind(|(its_key, _)| its_key == key);
        found.map(|(_, value)| &**value)
    }

    /// With an input format of the user's, Hadoop reads the files and makes lines of them.
    pub fn input_format(&self) -> Option<&str> {
        self.setting("mapred.input.format.class")
    }
}
