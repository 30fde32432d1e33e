//! Messages to and from the Java adaptor. A message is the number of its fields, and then each
//! field's length and bytes.

use std::io::{self, BufRead, Read, Write};
use std::sync::Mutex;

use crate::threads::lock;

pub type Message = Vec<Vec<u8>>;

struct Ends {
    input: Box<dyn BufRead + Send>,
    output: Box<dyn Write + Send>,
}

/// Threads can share it: a request and its reply are one turn.
pub struct Channel(Mutex<Ends>);

impl Channel {
    pub fn new(input: impl BufRead + Send + 'static, output: impl Write + Send + 'static) -> Self {
        Self(Mutex::new(Ends {
            input: Box::new(input),
            output: Box::new(output),
        }))
    }

    pub fn send(&self, fields: &[&[u8]]) -> io::Result<()> {
        write_message(&mut lock(&self.0).output, fields)
    }

    pub fn receive(&self) -> io::Result<Message> {
        read_message(&mut lock(&self.0).input)
    }

    /// A reply starts with `ok`, or it gives the cause of a failure.
    pub fn ask(&self, request: &[&[u8]]) -> io::Result<Message> {
        let mut ends = lock(&self.0);
        write_message(&mut ends.output, request)?;
        let mut reply = read_message(&mut ends.input)?.into_iter();
        if reply.next().is_some_and(|first| first == b"ok") {
            return Ok(reply.collect());
        }
        Err(io::Error::other(text(&reply.next().unwrap_or_default())))
    }
}

pub fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).into()
}

pub fn write_message(out: &mut impl Write, fields: &[&[u8]]) -> io::Result<()> {
    // The message is written in one piece, or stdout would send what follows a line end by itself.
    let mut message =
        Vec::with_capacity(4 + fields.iter().map(|field| 4 + field.len()).sum::<usize>());
    message.extend((fields.len() as u32).to_be_bytes());
    for field in fields {
        message.extend((field.len() as u32).to_be_bytes());
        message.extend(*field);
    }
    out.write_all(&message).and_then(|()| out.flush())
}

fn read_message(input: &mut impl Read) -> io::Result<Message> {
    (0..read_number(input)?)
        .map(|_| read_field(input))
        .collect()
}

/// Memory is taken as the bytes arrive, so a wrong length cannot exhaust it.
fn read_field(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let len = read_number(input)?;
    let mut field = Vec::with_capacity(len.min(1 << 20));
    if input.take(len as u64).read_to_end(&mut field)? == len {
        Ok(field)
    } else {
        Err(gone())
    }
}

fn read_number(input: &mut impl Read) -> io::Result<usize> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes).map_err(|_| gone())?;
    Ok(u32::from_be_bytes(bytes) as usize)
}

fn gone() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "Hadoop has stopped answering")
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    proptest! {
        #![proptest_config(crate::properties::config(1000))]

        #[test]
        fn a_damaged_message_is_never_taken_for_the_one_sent(
            fields in vec(vec(any::<u8>(), 0..20), 0..5), at: Index, change in 1..=255u8,
        ) {
            let mut bytes = Vec::new();
            write_message(&mut bytes, &fields.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
            prop_assert_eq!(&read_message(&mut &bytes[..])?, &fields);
            let at = at.index(bytes.len());
            prop_assert!(read_message(&mut &bytes[..at]).is_err());
            bytes[at] ^= change;
            if let Ok(other) = read_message(&mut &bytes[..]) {
                prop_assert!(other != fields && other.concat().len() <= bytes.len());
            }
        }
    }
}
