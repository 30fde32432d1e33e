//! Takes the text of the fields out of one JSON object, without building a tree of it.
//!
//! The visitors below follow the dotted names down through the object. At each depth they know
//! which fields can still lie ahead, and skip every value that leads to none of them.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::input::fields::FieldSet;
use crate::input::read::builder::Builder;

/// Adds the record, which starts in this `line`, to `text`. After an error, nothing of it is left.
pub fn extract(record: &[u8], line: u64, text: &mut Builder) -> serde_json::Result<()> {
    let before = text.checkpoint();
    text.start_record(line);
    let fields = text.fields;
    let mut walk = Walk {
        names: &fields.names,
        text,
        found: 0,
        with_text: 0,
    };
    let mut parser = serde_json::Deserializer::from_slice(record);
    let inside = Inside {
        walk: &mut walk,
        wanted: fields.all(),
        matched: 0,
    };
    let outcome = parser.deserialize_map(inside).and_then(|()| parser.end());
    match outcome {
        Ok(()) => walk.text.end_record(walk.found, walk.with_text),
        Err(_) => walk.text.roll_back(before),
    }
    outcome
}

/// The search through one record.
struct Walk<'a, 'b> {
    names: &'a [String],
    text: &'a mut Builder<'b>,
    found: FieldSet,
    with_text: FieldSet,
}

/// A value on the way to the `wanted` fields, whose names all start with the same `matched` bytes.
struct Inside<'w, 'a, 'b> {
    walk: &'w mut Walk<'a, 'b>,
    wanted: FieldSet,
    matched: usize,
}

impl<'de> DeserializeSeed<'de> for Inside<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! pass_over {
    ($($method:ident($($type:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $type)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Inside<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Self {
            walk,
            wanted,
            matched,
        } = self;
        let (names, mut seen) = (walk.names, 0);
        while let Some(key) = object.next_key_seed(Key {
            names,
            wanted,
            matched,
        })? {
            match key {
                Step::Elsewhere => drop(object.next_value::<IgnoredAny>()?),
                Step::Into { wanted, matched } => object.next_value_seed(Inside {
                    walk,
                    wanted,
                    matched,
                })?,
                Step::Field(field) if seen >> field & 1 == 1 => {
                    let problem = format!("the field {:?} comes twice; delete one", names[field]);
                    return Err(de::Error::custom(problem));
                }
                Step::Field(field) => {
                    seen |= 1 << field;
                    object.next_value_seed(Text { walk, field })?;
                }
            }
        }
        walk.found |= seen;
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self {
            walk,
            wanted,
            matched,
        } = self;
        while list
            .next_element_seed(Inside {
                walk,
                wanted,
                matched,
            })?
            .is_some()
        {}
        Ok(())
    }

    pass_over!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );
}

/// Where a key leads.
enum Step {
    Elsewhere,
    Into { wanted: FieldSet, matched: usize },
    Field(usize),
}

struct Key<'a> {
    names: &'a [String],
    wanted: FieldSet,
    matched: usize,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = Step;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Step, D::Error> {
        parser.deserialize_bytes(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = Step;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    /// A key may hold dots of its own.
    fn visit_bytes<E>(self, key: &[u8]) -> Result<Step, E> {
        let mut wanted = 0;
        let names = self.names.iter().enumerate();
        for (field, name) in names.filter(|(field, _)| self.wanted >> field & 1 == 1) {
            match name.as_bytes()[self.matched..].strip_prefix(key) {
                Some([]) => return Ok(Step::Field(field)),
                Some([b'.', ..]) => wanted |= 1 << field,
                _ => {}
            }
        }
        let matched = self.matched + key.len() + 1;
        Ok(if wanted == 0 {
            Step::Elsewhere
        } else {
            Step::Into { wanted, matched }
        })
    }
}

/// A field's value: a string, null, or a list of such.
struct Text<'w, 'a, 'b> {
    walk: &'w mut Walk<'a, 'b>,
    field: usize,
}

impl<'de> DeserializeSeed<'de> for Text<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for Text<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.walk.names[self.field];
        write!(f, "text in {name:?}; name a field of strings with --field")
    }

    /// As bytes, because a `str` cannot hold a lone surrogate or a stray byte.
    fn visit_some<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_bytes(self)
    }

    fn visit_bytes<E>(self, text: &[u8]) -> Result<(), E> {
        self.walk.text.push(text);
        self.walk.with_text |= 1 << self.field;
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self { walk, field } = self;
        while list.next_element_seed(Text { walk, field })?.is_some() {}
        Ok(())
    }

    pass_over!(visit_none());
}
