import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.StringTokenizer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/**
 * The benchmark's peer that sums in the mapper. It does one lookup per word, boxes nothing, and has
 * no combiner, which would find nothing left to combine.
 */
public final class HashMapWordCount extends Mapper<Object, Text, Text, IntWritable> {
  private final Map<String, int[]> counts = new HashMap<>(1 << 16);

  @Override
  protected void map(Object offset, Text line, Context context) {
    StringTokenizer words = new StringTokenizer(line.toString());
    while (words.hasMoreTokens()) {
      counts.computeIfAbsent(words.nextToken(), word -> new int[1])[0]++;
    }
  }

  @Override
  protected void cleanup(Context context) throws IOException, InterruptedException {
    Text word = new Text();
    IntWritable count = new IntWritable();
    for (Map.Entry<String, int[]> entry : counts.entrySet()) {
      word.set(entry.getKey());
      count.set(entry.getValue()[0]);
      context.write(word, count);
    }
  }

  public static void main(String[] args) throws Exception {
    Jobs.run(HashMapWordCount.class, false, args);
  }
}
