package wordcount;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.io.compress.Decompressor;

/**
 * Reads the framing of Hadoop's Snappy and LZ4, because Hadoop's own stream takes an early end for
 * the end. A block is the length of its text, and then compressed chunks, each after its length.
 */
final class BlockStream extends InputStream {
  /** A chunk holds one buffer of the writer, which is 256 KiB by default. */
  private static final int LONGEST_CHUNK = 64 << 20;

  private final DataInputStream in;
  private final Decompressor decompressor;
  /** The current block still has to yield so many bytes of text. */
  private int left;

  BlockStream(InputStream in, Decompressor decompressor) {
    this.in = new DataInputStream(in);
    this.decompressor = decompressor;
  }

  @Override
  public int read(byte[] text, int offset, int length) throws IOException {
    try {
      while (left == 0) {
        int first = in.read();
        if (first < 0) {
          return -1;
        }
        left = first << 24 | in.readUnsignedByte() << 16 | in.readUnsignedShort();
      }
      int count;
      while ((count = decompressor.decompress(text, offset, length)) == 0) {
        byte[] chunk = new byte[checked(in.readInt(), LONGEST_CHUNK)];
        in.readFully(chunk);
        decompressor.setInput(chunk, 0, chunk.length);
      }
      left -= checked(count, left);
      return count;
    } catch (EOFException early) {
      throw new IOException("damaged or cut-off: it ends inside a block; get a new copy of the file");
    }
  }

  private static int checked(int length, int most) throws IOException {
    if (length <= 0 || length > most) {
      throw new IOException("damaged, or not in Hadoop's format for its suffix; decompress it first");
    }
    return length;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public void close() throws IOException {
    decompressor.end();
    in.close();
  }
}
