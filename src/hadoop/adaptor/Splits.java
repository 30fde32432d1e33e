package wordcount;

import static wordcount.Messages.text;

import java.io.BufferedInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.Task;

/**
 * Hands Hadoop the splits that wc-hadoop has planned. The job's input is a local file with a message
 * for each: its length, its hosts, and the one record that tells its mapper what to read.
 */
public final class Splits implements InputFormat<NullWritable, BytesWritable> {
  /** Holds the reporter of each map attempt that is running in this JVM. */
  private static final Map<String, Reporter> REPORTERS = new ConcurrentHashMap<>();

  /** Hadoop asks a record reader for its progress only between records, and ours has just one. */
  static void showProgress(Configuration conf, float fraction) {
    Reporter reporter = REPORTERS.get(attempt(conf));
    if (reporter instanceof Task.TaskReporter) {
      ((Task.TaskReporter) reporter).setProgress(fraction);
    }
  }

  private static String attempt(Configuration conf) {
    return conf.get("mapreduce.task.attempt.id", "");
  }

  @Override
  public InputSplit[] getSplits(JobConf conf, int wanted) throws IOException {
    String plan = FileInputFormat.getInputPaths(conf)[0].toUri().getPath();
    List<Split> splits = new ArrayList<>();
    try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(plan)))) {
      for (byte[][] fields; (fields = Messages.receive(in)) != null; ) {
        splits.add(new Split(fields));
      }
    }
    return splits.toArray(new InputSplit[0]);
  }

  public static final class Split implements InputSplit {
    private final BytesWritable message = new BytesWritable();
    private long length;
    private String[] hosts = {};

    public Split() {}

    Split(byte[][] fields) {
      length = Long.parseLong(text(fields[0]));
      hosts = fields[1].length == 0 ? hosts : text(fields[1]).split(" ");
      message.set(new BytesWritable(fields[2]));
    }

    @Override
    public long getLength() {
      return length;
    }

    @Override
    public String[] getLocations() {
      return hosts;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      message.write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      message.readFields(in);
    }
  }

  @Override
  public RecordReader<NullWritable, BytesWritable> getRecordReader(InputSplit split, JobConf conf, Reporter reporter) {
    REPORTERS.put(attempt(conf), reporter);
    return new RecordReader<NullWritable, BytesWritable>() {
      private int calls;

      @Override
      public boolean next(NullWritable key, BytesWritable value) {
        value.set(((Split) split).message);
        return calls++ == 0;
      }

      @Override
      public NullWritable createKey() {
        return NullWritable.get();
      }

      @Override
      public BytesWritable createValue() {
        return new BytesWritable();
      }

      @Override
      public long getPos() {
        return 0;
      }

      @Override
      public float getProgress() {
        return calls > 1 ? 1 : 0;
      }

      @Override
      public void close() {
        REPORTERS.remove(attempt(conf));
      }
    };
  }
}
