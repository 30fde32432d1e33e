import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** The reference for --split space. */
public final class SpaceWordCount extends Mapper<Object, Text, Text, IntWritable> {
  @Override
  protected void map(Object offset, Text line, Context context)
      throws IOException, InterruptedException {
    for (String word : line.toString().split(" ")) {
      context.write(new Text(word), new IntWritable(1));
    }
  }

  public static void main(String[] args) throws Exception {
    Jobs.run(SpaceWordCount.class, true, args);
  }
}
