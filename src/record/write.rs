//! Writes records.

use std::io::Write;

use anyhow::{Context, Result};

use super::{Sink, TAIL};
use crate::batch::Batch;

/// Every failure to write is reported with these words.
pub const WRITE_FAILED: &str = "cannot write the output";

const BUFFER: usize = 128 << 10;

/// Words up to this long are copied with one move of this width.
const WIDE_COPY: usize = 32;

pub struct Writer<W> {
    out: W,
    separator: u8,
    buffer: Box<[u8]>,
    len: usize,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, separator: u8) -> Self {
        Self {
            out,
            separator,
            buffer: vec![0; BUFFER].into(),
            len: 0,
        }
    }
}

impl<W: Write + Send> Sink for Writer<W> {
    #[inline]
    fn add(&mut self, mut word: &[u8], count: u64) -> Result<()> {
        if self.len + word.len() + TAIL > BUFFER {
            self.finish()?;
            if word.len() + TAIL > BUFFER {
                let word = std::mem::take(&mut word);
                self.out.write_all(word).context(WRITE_FAILED)?;
            }
        }
        let room = &mut self.buffer[self.len..][..word.len() + TAIL];
        let (room_for_word, tail) = room.split_at_mut(word.len());
        room_for_word.copy_from_slice(word);
        tail[0] = self.separator;
        let mut digits = 1;
        if count < 10 {
            tail[1] = b'0' + count as u8;
        } else {
            let mut text = itoa::Buffer::new();
            let text = text.format(count).as_bytes();
            digits = text.len();
            tail[1..=digits].copy_from_slice(text);
        }
        tail[digits + 1] = b'\n';
        self.len += word.len() + digits + 2;
        Ok(())
    }

    fn add_ones(&mut self, batch: Batch) -> Result<()> {
        let tail = [self.separator, b'1', b'\n', 0];
        let mut spans = batch.spans;
        loop {
            let (buffer, mut len, mut done) = (&mut *self.buffer, self.len, 0);
            for &[start, end] in spans {
                let (start, word_len) = (start as usize, (end - start) as usize);
                let room = buffer.get_mut(len..len + WIDE_COPY + tail.len());
                let (Some(room), ..=WIDE_COPY) = (room, word_len) else {
                    break;
                };
                room[..WIDE_COPY].copy_from_slice(&batch.padded[start..start + WIDE_COPY]);
                room[word_len..word_len + tail.len()].copy_from_slice(&tail);
                len += word_len + 3;
                done += 1;
            }
            self.len = len;
            let [awkward, rest @ ..] = &spans[done..] else {
                return Ok(());
            };
            self.add(batch.piece(*awkward), 1)?;
            spans = rest;
        }
    }

    fn finish(&mut self) -> Result<()> {
        let pending = &self.buffer[..std::mem::take(&mut self.len)];
        let written = self.out.write_all(pending);
        written
            .and_then(|()| self.out.flush())
            .context(WRITE_FAILED)
    }
}
