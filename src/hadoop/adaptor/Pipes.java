package wordcount;

import static wordcount.Messages.text;

import java.io.DataInput;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Partitioner;
import org.apache.hadoop.streaming.PipeMapRed;
import org.apache.hadoop.streaming.io.IdentifierResolver;
import org.apache.hadoop.streaming.io.InputWriter;
import org.apache.hadoop.streaming.io.OutputReader;

/** Puts blocks on Streaming's pipes, in the place of lines. */
public final class Pipes extends IdentifierResolver {
  /** Tells each mapper's writer the thread that reads its output, once that has started. */
  private static final Map<PipeMapRed, CompletableFuture<Thread>> READERS = new ConcurrentHashMap<>();

  @Override
  public void resolve(String name) {
    boolean isLines = name.equals("wc.lines");
    if (!isLines && !name.equals("wc.blocks")) {
      super.resolve(name);
      return;
    }
    setInputWriterClass(Writer.class);
    setOutputReaderClass(Reader.class);
    setOutputKeyClass(isLines ? Text.class : BytesWritable.class);
    setOutputValueClass(isLines ? NullWritable.class : BytesWritable.class);
  }

  /** Writes the values alone. */
  public static final class Writer extends InputWriter<Object, BytesWritable> {
    private PipeMapRed pipe;
    private final CompletableFuture<Thread> reader = new CompletableFuture<>();
    private boolean isMapper;

    @Override
    public void initialize(PipeMapRed pipe) {
      this.pipe = pipe;
      isMapper = pipe.getConfiguration().getBoolean("mapreduce.task.ismap", false);
      if (isMapper) {
        READERS.put(pipe, reader);
      }
    }

    @Override
    public void writeKey(Object key) {}

    @Override
    public void writeValue(BytesWritable value) throws IOException {
      pipe.getClientOutput().write(value.getBytes(), 0, value.getLength());
      if (!isMapper) {
        return;
      }
      // That was the mapper's split. Its stdin has to stay open for the bytes that it asks for.
      ((Flushable) pipe.getClientOutput()).flush();
      try {
        reader.join().join();
      } catch (InterruptedException interruption) {
        throw new IOException(interruption);
      }
    }
  }

  /**
   * Takes "block KEY BYTES" for the shuffle, "lines BYTES" for a part file, "progress FRACTION",
   * "note NAME TEXT" for the client, requests for the bytes of files, and last "end".
   */
  public static final class Reader extends OutputReader<Object, Object> {
    private PipeMapRed pipe;
    private DataInput in;
    private Storage storage;
    private Object key;
    private Object value;

    @Override
    public void initialize(PipeMapRed pipe) {
      this.pipe = pipe;
      in = pipe.getClientInput();
      storage = new Storage(pipe.getConfiguration());
    }

    @Override
    public boolean readKeyValue() throws IOException {
      CompletableFuture<Thread> awaited = READERS.remove(pipe);
      if (awaited != null) {
        awaited.complete(Thread.currentThread());
      }
      for (byte[][] message; (message = Messages.receive(in)) != null; ) {
        switch (text(message[0])) {
          case "block":
            key = new BytesWritable(message[1]);
            value = new BytesWritable(message[2]);
            return true;
          case "lines":
            key = new Text(message[1]);
            value = NullWritable.get();
            return true;
          case "end":
            return false;
          case "progress":
            Splits.showProgress(pipe.getConfiguration(), Float.parseFloat(text(message[1])));
            break;
          case "note":
            leaveForClient(text(message[1]), message[2], pipe.getConfiguration());
            break;
          default:
            storage.serve(message, pipe.getClientOutput());
        }
      }
      throw new IOException("the program's output ends too soon");
    }

    /** A task's stderr reaches the client late or never, but both can reach the output folder. */
    private static void leaveForClient(String name, byte[] text, Configuration conf) {
      Path note = new Path(conf.get("mapreduce.output.fileoutputformat.outputdir"), "_notes/" + name);
      try (OutputStream out = note.getFileSystem(conf).create(note, false)) {
        out.write(text);
      } catch (IOException taken) {
        // Another task has left such a note, and one is enough. A lost note changes no total.
        return;
      }
    }

    @Override
    public Object getCurrentKey() {
      return key;
    }

    @Override
    public Object getCurrentValue() {
      return value;
    }

    @Override
    public String getLastOutput() {
      return null;
    }
  }

  /** A block's key starts with the number of its reducer. */
  public static final class ByKey implements Partitioner<BytesWritable, BytesWritable> {
    @Override
    public void configure(JobConf conf) {}

    @Override
    public int getPartition(BytesWritable key, BytesWritable block, int reducers) {
      return ByteBuffer.wrap(key.getBytes()).getInt();
    }
  }
}
