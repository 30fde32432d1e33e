package wordcount;

import static wordcount.Messages.text;

import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.compress.BlockDecompressorStream;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.Decompressor;

/** Answers requests for the bytes of files. */
final class Storage {
  private final Configuration conf;
  private final Map<String, InputStream> open = new HashMap<>();

  Storage(Configuration conf) {
    this.conf = conf;
  }

  /** Serves "read HANDLE URI LENGTH OFFSET", "decompress HANDLE URI LENGTH" and "close HANDLE". */
  void serve(byte[][] request, DataOutput out) throws IOException {
    String verb = text(request[0]);
    if (verb.equals("close")) {
      IOUtils.closeStream(open.remove(text(request[1])));
      return;
    }
    Object[] reply;
    try {
      InputStream in = open.get(text(request[1]));
      if (in == null) {
        in = open(text(request[2]), verb.equals("decompress"));
        open.put(text(request[1]), in);
      }
      if (verb.equals("read") && ((FSDataInputStream) in).getPos() != Long.parseLong(text(request[4]))) {
        ((FSDataInputStream) in).seek(Long.parseLong(text(request[4])));
      }
      reply = new Object[] {"ok", read(in, Integer.parseInt(text(request[3])))};
    } catch (IOException | RuntimeException | LinkageError | InternalError error) {
      reply = new Object[] {"error", Messages.cause(error)};
    }
    Messages.send(out, Arrays.asList(reply));
  }

  private InputStream open(String uri, boolean decompresses) throws IOException {
    Path path = new Path(uri);
    InputStream in = uri.startsWith("file:") ? Files.newInputStream(Paths.get(URI.create(uri))) : path.getFileSystem(conf).open(path);
    if (!decompresses) {
      return in;
    }
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(path);
    Decompressor decompressor = codec.createDecompressor();
    InputStream text = codec.createInputStream(in, decompressor);
    return text.getClass() == BlockDecompressorStream.class ? new BlockStream(in, decompressor) : text;
  }

  private static byte[] read(InputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    int filled = 0;
    for (int read; filled < length && (read = in.read(bytes, filled, length - filled)) >= 0; ) {
      filled += read;
    }
    return filled == length ? bytes : Arrays.copyOf(bytes, filled);
  }
}
