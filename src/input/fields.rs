//! The fields of a record whose text is counted.

/// The field that public corpora keep their text in.
pub const USUAL_FIELD: &str = "text";

/// A set of fields has one bit for each, by its position in [`Fields::names`].
pub type FieldSet = u64;

pub const MOST_FIELDS: usize = FieldSet::BITS as usize;

#[derive(Clone)]
pub struct Fields {
    /// Whether the user has named them.
    pub are_named: bool,
    pub names: Vec<String>,
    /// For each field, those that lie within it or around it, and itself. A value cannot be both
    /// text and an object, so text in one of them is enough for all.
    pub alternatives: Vec<FieldSet>,
}

impl Default for Fields {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl Fields {
    /// Takes at most [`MOST_FIELDS`] names.
    pub fn new(named: &[String]) -> Self {
        let are_named = !named.is_empty();
        let mut names = if are_named {
            named.to_vec()
        } else {
            vec![USUAL_FIELD.into()]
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
        Self {
            are_named,
            alternatives: names.iter().map(alternatives_of).collect(),
            names,
        }
    }

    pub fn all(&self) -> FieldSet {
        FieldSet::MAX >> (MOST_FIELDS - self.names.len())
    }

    /// The error for a file that has only the `found` ones of these fields, and these `others`.
    pub fn absent(&self, found: FieldSet, others: &[String]) -> String {
        const MOST_SHOWN: usize = 30;
        let name = &self.names[found.trailing_ones() as usize];
        let shown = others
            .iter()
            .take(MOST_SHOWN)
            .map(|other| format!("{:?}", crate::excerpt(other.as_bytes())));
        let more = (others.len() > MOST_SHOWN).then(|| "...".into());
        let list = shown.chain(more).collect::<Vec<_>>().join(", ");
        let list = if list.is_empty() { "none" } else { &list };
        format!(
            "no record has the field {name:?}; pick other files with --include, \
             or name one of its fields with --field: {list}"
        )
    }
}
