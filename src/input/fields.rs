//! The fields of a record that are read: those whose text is counted, and the one to group by.

/// Public corpora keep their text in this field.
pub const USUAL_FIELD: &str = "text";

/// A set of fields has one bit for each, by its position in [`Fields::names`].
pub type FieldSet = u64;

pub const MOST_FIELDS: usize = FieldSet::BITS as usize;

#[derive(Clone)]
pub struct Fields {
    /// Whether the user has named any of them.
    pub are_named: bool,
    pub names: Vec<String>,
    /// The text of these fields is counted.
    pub texts: FieldSet,
    /// The field to group by has this position. It may also be one of the texts.
    pub group: Option<usize>,
    /// For each of the texts, this has those that lie within it or around it, and itself. A value
    /// cannot be both text and an object, so text in one of them is enough for all.
    pub alternatives: Vec<FieldSet>,
}

impl Default for Fields {
    fn default() -> Self {
        Self::new(&[], None)
    }
}

impl Fields {
    /// Takes at most [`MOST_FIELDS`] names in all.
    pub fn new(texts: &[String], group: Option<&str>) -> Self {
        let mut names = if texts.is_empty() {
            vec![USUAL_FIELD.into()]
        } else {
            texts.to_vec()
        };
        names.sort();
        names.dedup();
        let contains = |outer: &str, inner: &str| {
            inner
                .strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let alternatives_of = |name: &String| {
            let bit = |(field, other): (usize, &String)| {
                u64::from(contains(name, other) || contains(other, name)) << field
            };
            names.iter().enumerate().map(bit).sum()
        };
        let mut fields = Self {
            are_named: !texts.is_empty() || group.is_some(),
            texts: FieldSet::MAX >> (MOST_FIELDS - names.len()),
            group: group.map(|group| {
                names
                    .iter()
                    .position(|name| name == group)
                    .unwrap_or(names.len())
            }),
            alternatives: names.iter().map(alternatives_of).collect(),
            names,
        };
        if fields.group == Some(fields.names.len()) {
            fields.names.extend(group.map(String::from));
        }
        fields
    }

    pub fn is_text(&self, field: usize) -> bool {
        self.texts >> field & 1 == 1
    }

    pub fn all(&self) -> FieldSet {
        FieldSet::MAX >> (MOST_FIELDS - self.names.len())
    }

    /// Returns the error for a file that has only the `found` ones of these fields, and these `others`.
    pub fn absent(&self, found: FieldSet, others: &[String]) -> String {
        const MOST_SHOWN: usize = 30;
        let field = found.trailing_ones() as usize;
        let (name, option) = (
            &self.names[field],
            if self.is_text(field) {
                "--field"
            } else {
                "--by"
            },
        );
        let shown = others
            .iter()
            .take(MOST_SHOWN)
            .map(|other| format!("{:?}", crate::excerpt(other.as_bytes())));
        let more = (others.len() > MOST_SHOWN).then(|| "...".into());
        let list = shown.chain(more).collect::<Vec<_>>().join(", ");
        let list = if list.is_empty() { "none" } else { &list };
        format!(
            "no record has the field {name:?}; pick other files with --include, \
             or name one of its fields with {option}: {list}"
        )
    }
}
