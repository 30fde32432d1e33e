//! Decompresses gzip, zlib, bzip2, xz and zstd.

mod bzip;

use std::io::{self, BufRead, BufReader, Read};

use anyhow::Result;
use flate2::bufread::{GzDecoder, ZlibDecoder};

use super::block::BLOCK_SIZE;
use super::damage::Explained;
use super::signature::Codec;
use super::source::Reader;

/// No window in zstd's format or in xz's is larger than this.
pub const LARGEST_WINDOW: usize = 1 << 31;

/// An xz file whose blocks need more than this for each thread is decompressed by one.
#[cfg(feature = "liblzma")]
const XZ_PER_THREAD: usize = 64 << 20;

/// Decompresses all members, on up to `threads` threads where the format allows it. One that needs a
/// window of more than `window` bytes is an error.
pub fn decompress<'a>(
    codec: Codec,
    compressed: impl Read + 'a,
    window: usize,
    threads: usize,
) -> Result<Reader<'a>> {
    let compressed: Compressed = BufReader::with_capacity(BLOCK_SIZE / 2, Box::new(compressed));
    // The decoder's own state comes on top of the window.
    let for_xz = window + (1 << 20);
    let decoder: Reader = match codec {
        Codec::Gzip => Members::start(
            compressed,
            |rest| Ok(GzDecoder::new(rest)),
            GzDecoder::into_inner,
        )?,
        Codec::Zlib => Members::start(
            compressed,
            |rest| Ok(ZlibDecoder::new(rest)),
            ZlibDecoder::into_inner,
        )?,
        Codec::Bzip2 => Box::new(bzip::Decoder::new(compressed, threads)),
        #[cfg(feature = "liblzma")]
        Codec::Xz => {
            use liblzma::{bufread::XzDecoder, stream::MtStreamBuilder};
            let mut builder = MtStreamBuilder::new();
            let for_threads = if threads > 1 {
                window.min(threads * XZ_PER_THREAD)
            } else {
                0
            };
            builder
                .threads(threads as u32)
                .memlimit_threading(for_threads as u64)
                .memlimit_stop(for_xz as u64);
            let open = move |rest| Ok(XzDecoder::new_stream(rest, builder.decoder()?));
            Members::start(compressed, open, XzDecoder::into_inner)?
        }
        #[cfg(not(feature = "liblzma"))]
        Codec::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(
            compressed,
            true,
            (for_xz >> 10) as u32,
        )),
        #[cfg(feature = "zstd")]
        Codec::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(compressed)?;
            decoder.window_log_max(window.ilog2())?;
            Box::new(decoder)
        }
        #[cfg(not(feature = "zstd"))]
        Codec::Zstd => return Err(crate::missing_feature("zstd")),
    };
    Ok(Box::new(Explained(decoder, codec.description())))
}

type Compressed<'a> = BufReader<Reader<'a>>;

/// Members one after another, with any zeros between and after them, as tapes and `dd` leave.
struct Members<'a, D, F> {
    decoder: Option<D>,
    open: F,
    close: fn(D) -> Compressed<'a>,
}

impl<'a, D: Read + 'a, F: Fn(Compressed<'a>) -> io::Result<D> + 'a> Members<'a, D, F> {
    fn start(
        compressed: Compressed<'a>,
        open: F,
        close: fn(D) -> Compressed<'a>,
    ) -> io::Result<Reader<'a>> {
        let decoder = Some(open(compressed)?);
        Ok(Box::new(Self {
            decoder,
            open,
            close,
        }))
    }
}

impl<'a, D: Read, F: Fn(Compressed<'a>) -> io::Result<D>> Read for Members<'a, D, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let read = decoder.read(buffer)?;
            if read > 0 || buffer.is_empty() {
                return Ok(read);
            }
            if let Some(mut rest) = self.decoder.take().map(self.close)
                && skip_zeros(&mut rest)?
            {
                self.decoder = Some((self.open)(rest)?);
            }
        }
        Ok(0)
    }
}

/// Whether anything else follows.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = input.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => input.consume(zeros),
        }
    }
}
