//! Finds the records in JSON that is not laid out as one object a line: the elements of a top-level
//! array, and top-level objects. It only matches brackets and quotes. Each record is checked when
//! it is parsed, which any thread can do.

use std::ops::Range;

use super::syntax::{is_blank, value_len};
use crate::input::decode::BOM;
use crate::input::read::cut::Fault;

/// This says what came last at the top level of the JSON.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    OutsideArray,
    ArrayStart,
    Element,
    Comma,
}

#[derive(Default)]
pub struct Stream {
    state: State,
    /// These records have been found in the current block.
    pub records: Vec<Range<usize>>,
}

impl Stream {
    /// Finds the whole records at the start of `text`, and returns how many bytes it is done with.
    pub fn scan(&mut self, text: &[u8]) -> Result<usize, Fault> {
        let mut at = 0;
        while let rest @ [byte, ..] = &text[at..] {
            let (len, state) = match (self.state, byte) {
                (state, _) if is_blank(*byte) => (1, state),
                (State::OutsideArray, _) if rest.starts_with(BOM) => {
                    (BOM.len(), State::OutsideArray)
                }
                (State::OutsideArray, _) if BOM.starts_with(rest) => break,
                (State::OutsideArray, b'[') => (1, State::ArrayStart),
                (State::ArrayStart | State::Element, b']') => (1, State::OutsideArray),
                (State::Element, b',') => (1, State::Comma),
                (State::Element, _) => return Err(broken(at, "expected `,` or `]`")),
                (State::OutsideArray, _) if *byte != b'{' => {
                    return Err(broken(at, "expected an object or an array"));
                }
                (_, b',' | b']' | b'}') => return Err(broken(at, "expected a value")),
                (state, _) => {
                    let Some(len) = value_len(rest) else { break };
                    self.records.push(at..at + len);
                    (
                        len,
                        if state == State::OutsideArray {
                            state
                        } else {
                            State::Element
                        },
                    )
                }
            };
            (at, self.state) = (at + len, state);
        }
        Ok(at)
    }

    /// Finds the records in the last of the text, which must close all that is open.
    pub fn finish(&mut self, rest: &[u8]) -> Result<(), Fault> {
        match self.scan(rest)? {
            len if len == rest.len() && self.state == State::OutsideArray => Ok(()),
            len => Err(broken(
                len,
                "it is cut off, or a bracket or a quote never closes",
            )),
        }
    }
}

fn broken(offset: usize, cause: &str) -> Fault {
    Fault(offset, format!("broken JSON ({cause}); mend it"))
}
