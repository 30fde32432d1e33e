//! Takes the text of the fields out of one JSON object, without building a tree of it.
//!
//! The visitors below follow the dotted names down through the object. At each depth they know
//! which fields can still lie ahead, and skip every value that leads to none of them.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::input::fields::FieldSet;
use crate::input::read::builder::Builder;

/// Adds the record, which starts in this `line`, to `text`. After an error, nothing of it is left.
pub fn extract(record: &[u8], line: u64, text: &mut Builder) -> serde_json::Result<()> {
    let before = text.checkpoint();
    text.start_record(line);
    let ahead = Ahead {
        fields: text.fields.all(),
        matched: 0,
        is_in_list: false,
    };
    let mut search = RecordSearch {
        text,
        found: 0,
        with_text: 0,
    };
    let mut parser = serde_json::Deserializer::from_slice(record);
    let outcome = parser
        .deserialize_map(Inside(&mut search, ahead))
        .and_then(|()| parser.end());
    match outcome {
        Ok(()) => search.text.end_record(search.found, search.with_text),
        Err(_) => search.text.roll_back(before),
    }
    outcome
}

/// Searches one record for the fields.
struct RecordSearch<'a, 'b> {
    text: &'a mut Builder<'b>,
    found: FieldSet,
    with_text: FieldSet,
}

impl RecordSearch<'_, '_> {
    /// Takes the value of a field that is more than text: the group, or the way to further fields.
    fn special(&mut self, value: &RawValue, field: usize, ahead: Ahead) -> serde_json::Result<()> {
        let fields = self.text.fields;
        if fields.group == Some(field) {
            let parser = &mut serde_json::Deserializer::from_slice(value.get().as_bytes());
            match value.get().as_bytes() {
                _ if ahead.is_in_list || value.get().starts_with(['[', '{']) => {
                    let problem = format!(
                        "{:?} is a list or an object, or lies in a list; name one value with --by",
                        fields.names[field]
                    );
                    return Err(de::Error::custom(problem));
                }
                b"null" => {}
                [b'"', ..] => parser.deserialize_bytes(Appended(self.text.group()))?,
                as_written => self.text.group().extend_from_slice(as_written),
            }
        }
        if fields.is_text(field) {
            self.text_or_object(value, field, ahead)
        } else {
            Ok(())
        }
    }

    /// Takes a value that is a field if it is text, and leads to further fields if it is an object.
    fn text_or_object(
        &mut self,
        value: &RawValue,
        field: usize,
        mut ahead: Ahead,
    ) -> serde_json::Result<()> {
        ahead.is_in_list |= value.get().starts_with('[');
        let items = if value.get().starts_with('[') {
            serde_json::from_str(value.get())?
        } else {
            vec![value]
        };
        items.into_iter().try_for_each(|item: &RawValue| {
            let parser = &mut serde_json::Deserializer::from_slice(item.get().as_bytes());
            if item.get().starts_with('{') {
                Inside(self, ahead).deserialize(parser)
            } else {
                FieldValue(self, field).deserialize(parser)
            }
        })
    }
}

/// Says which fields can lie within a value. Their names all start with the same `matched` bytes.
#[derive(Clone, Copy)]
struct Ahead {
    fields: FieldSet,
    matched: usize,
    is_in_list: bool,
}

/// Visits a value on the way to some fields.
struct Inside<'w, 'a, 'b>(&'w mut RecordSearch<'a, 'b>, Ahead);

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
        let Self(search, ahead) = self;
        let (names, mut seen) = (&search.text.fields.names, 0);
        while let Some((field, further)) = object.next_key_seed(ObjectKey(names, ahead))? {
            let Some(field) = field else {
                match further.fields {
                    0 => drop(object.next_value::<IgnoredAny>()?),
                    _ => object.next_value_seed(Inside(search, further))?,
                }
                continue;
            };
            // Two keys can lead to one field, as `a.b` and the `b` in `a` do, but a record has one group.
            let is_second_group =
                search.text.fields.group == Some(field) && search.found >> field & 1 == 1;
            if seen >> field & 1 == 1 || is_second_group {
                return Err(de::Error::custom(format!(
                    "the field {:?} comes twice; delete one",
                    names[field]
                )));
            }
            seen |= 1 << field;
            search.found |= seen;
            if further.fields == 0 && search.text.fields.group != Some(field) {
                object.next_value_seed(FieldValue(search, field))?;
            } else {
                search
                    .special(object.next_value()?, field, further)
                    .map_err(de::Error::custom)?;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let ahead = Ahead {
            is_in_list: true,
            ..self.1
        };
        while list.next_element_seed(Inside(self.0, ahead))?.is_some() {}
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

/// Compares an object's key with these names. It yields the field that the key completes, and the
/// fields that lie further in.
struct ObjectKey<'a>(&'a [String], Ahead);

impl<'de> DeserializeSeed<'de> for ObjectKey<'_> {
    type Value = (Option<usize>, Ahead);

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_bytes(self)
    }
}

impl Visitor<'_> for ObjectKey<'_> {
    type Value = (Option<usize>, Ahead);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    /// A key may hold dots of its own.
    fn visit_bytes<E>(self, key: &[u8]) -> Result<Self::Value, E> {
        let Self(
            names,
            Ahead {
                fields,
                matched,
                is_in_list,
            },
        ) = self;
        let (mut completed, mut further) = (
            None,
            Ahead {
                fields: 0,
                matched: matched + key.len() + 1,
                is_in_list,
            },
        );
        for (field, name) in names
            .iter()
            .enumerate()
            .filter(|(field, _)| fields >> field & 1 == 1)
        {
            match name.as_bytes()[matched..].strip_prefix(key) {
                Some([]) => completed = Some(field),
                Some([b'.', ..]) => further.fields |= 1 << field,
                _ => {}
            }
        }
        Ok((completed, further))
    }
}

/// Visits the value of the field with this number, which is a string, null, or a list of such.
struct FieldValue<'w, 'a, 'b>(&'w mut RecordSearch<'a, 'b>, usize);

impl<'de> DeserializeSeed<'de> for FieldValue<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for FieldValue<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.0.text.fields.names[self.1];
        write!(f, "text in {name:?}; name a field of strings with --field")
    }

    /// The text is taken as bytes, because a `str` cannot hold a lone surrogate or a stray byte.
    fn visit_some<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_bytes(self)
    }

    fn visit_bytes<E>(self, text: &[u8]) -> Result<(), E> {
        let Self(search, field) = self;
        search.text.push(text);
        search.with_text |= search.text.fields.alternatives[field];
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list
            .next_element_seed(FieldValue(self.0, self.1))?
            .is_some()
        {}
        Ok(())
    }

    pass_over!(visit_none());
}

/// Appends the bytes of a string to this buffer.
struct Appended<'a>(&'a mut Vec<u8>);

impl Visitor<'_> for Appended<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, text: &[u8]) -> Result<(), E> {
        self.0.extend_from_slice(text);
        Ok(())
    }
}
