package wordcount;

import static wordcount.Messages.text;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobStatus;
import org.apache.hadoop.mapred.RunningJob;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.client.api.YarnClient;

/** Does what wc-hadoop asks for on stdin, so that one JVM does all of it. */
public final class Client {
  private static final int KILL_PATIENCE_MS = 15_000;
  private static final int KILL_POLL_MS = 50;

  private final JobConf conf = new JobConf();
  private volatile RunningJob job;
  /** A job that is not known to have succeeded has made this output folder, so it is ours to remove. */
  private volatile Path unfinished;

  private Client() {}

  public static void serve() throws Exception {
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(System.out));
    System.setOut(System.err);
    // The scripts that start Hadoop may have printed something.
    out.writeBytes("\nwordcount.Client\n");
    out.flush();
    BlockingQueue<byte[][]> requests = new LinkedBlockingQueue<>();
    new Thread(() -> listen(requests)).start();
    try {
      Client client = new Client();
      // This has to run before Hadoop's own hook closes the connections.
      ShutdownHookManager.get().addShutdownHook(client::endJob, FileSystem.SHUTDOWN_HOOK_PRIORITY + 50);
      for (Storage storage = new Storage(client.conf); ; ) {
        byte[][] request = requests.take();
        if (text(request[0]).matches("read|decompress|close")) {
          storage.serve(request, out);
        } else {
          Messages.send(out, client.answer(Arrays.stream(request).map(Messages::text).toArray(String[]::new)));
        }
      }
    } catch (Throwable error) {
      Messages.send(out, Arrays.<Object>asList("error", error));
      System.exit(1);
    }
  }

  /** However wc-hadoop ends, and whatever this JVM is waiting for, it ends too. */
  private static void listen(BlockingQueue<byte[][]> requests) {
    try {
      DataInputStream in = new DataInputStream(System.in);
      for (byte[][] request; (request = Messages.receive(in)) != null; ) {
        requests.add(request);
      }
    } catch (IOException cutOff) {
      System.exit(1);
    }
    System.exit(0);
  }

  private void endJob() {
    try {
      if (unfinished != null && !job.isComplete()) {
        job.killJob();
        // A task that is still running would make the folder again.
        for (int waited = 0; waited < KILL_PATIENCE_MS && !job.isComplete(); waited += KILL_POLL_MS) {
          Thread.sleep(KILL_POLL_MS);
        }
      }
      removeUnfinished();
    } catch (IOException | InterruptedException error) {
      System.err.println(error);
    }
  }

  /** Reducers that have finished have already moved their parts into the output. */
  private synchronized void removeUnfinished() throws IOException {
    if (unfinished != null) {
      FileSystem fs = unfinished.getFileSystem(conf);
      if (!fs.exists(new Path(unfinished, "_SUCCESS"))) {
        fs.delete(unfinished, true);
      }
      unfinished = null;
    }
  }

  private List<Object> answer(String[] request) {
    List<Object> reply = new ArrayList<>(Arrays.asList("ok"));
    try {
      perform(request[0], Arrays.copyOfRange(request, 1, request.length), reply);
      return reply;
    } catch (Exception error) {
      return Arrays.asList("error", Messages.cause(error));
    }
  }

  /**
   * Fields are added as plain objects. For Arrays.asList, javac would make an array of an interface
   * that they share, which the classes of an older Hadoop may not have.
   */
  private void perform(String verb, String[] args, List<Object> reply) throws Exception {
    switch (verb) {
      case "set":
        conf.set(args[0], args[1]);
        break;
      case "get":
        // An unset value has no fields. Any other is followed by the files that have set it.
        if (conf.get(args[0]) != null) {
          reply.add(conf.get(args[0]));
          String[] sources = conf.getPropertySources(args[0]);
          reply.addAll(Arrays.asList(sources == null ? new String[0] : sources));
        }
        break;
      case "site":
        Collections.<Object>addAll(reply, FileSystem.get(conf).getWorkingDirectory(), Runtime.getRuntime().maxMemory());
        break;
      case "stat":
        new Listing(args[0], conf, reply).addItself();
        break;
      case "glob":
        new Listing(args[0], conf, reply).addMatches();
        break;
      case "list":
        new Listing(args[0], conf, reply).addEntries();
        break;
      case "codecs":
        for (Class<? extends CompressionCodec> codec : CompressionCodecFactory.getCodecClasses(conf)) {
          reply.add(ReflectionUtils.newInstance(codec, conf).getDefaultExtension());
        }
        break;
      case "delete":
        new Path(args[0]).getFileSystem(conf).delete(new Path(args[0]), true);
        break;
      case "succeeded":
        unfinished = null;
        break;
      case "failed":
        removeUnfinished();
        break;
      case "submit":
        reply.add(submit(args));
        break;
      case "status":
        JobStatus status = job.getJobStatus();
        Collections.<Object>addAll(reply, status.getState(), status.mapProgress(), status.reduceProgress(), status.getFailureInfo());
        break;
      case "application":
        try (YarnClient yarn = YarnClient.createYarnClient()) {
          yarn.init(conf);
          yarn.start();
          ApplicationReport report = yarn.getApplicationReport(TypeConverter.toYarn(job.getID()).getAppId());
          Collections.<Object>addAll(reply, report.getFinalApplicationStatus(), report.getDiagnostics());
          Collections.<Object>addAll(reply, report.getYarnApplicationState(), report.getTrackingUrl());
        }
        break;
      case "counters":
        for (Counters.Counter counter : job.getCounters().getGroup(args[0])) {
          Collections.<Object>addAll(reply, counter.getName(), counter.getValue());
        }
        break;
      case "diagnostics":
        TaskCompletionEvent[] events;
        for (int seen = 0; (events = job.getTaskCompletionEvents(seen)).length > 0; seen += events.length) {
          for (TaskCompletionEvent event : events) {
            if (event.getTaskStatus() != TaskCompletionEvent.Status.SUCCEEDED) {
              reply.addAll(Arrays.asList(job.getTaskDiagnostics(event.getTaskAttemptId())));
            }
          }
        }
        break;
      default:
        throw new IOException("unknown request " + verb);
    }
  }

  /** Takes the arguments of the streaming jar. */
  private Object submit(String[] args) throws Exception {
    StreamJob streaming =
        new StreamJob() {
          @Override
          public int submitAndMonitorJob() throws IOException {
            job = new JobClient(jobConf_).submitJob(jobConf_);
            unfinished = FileOutputFormat.getOutputPath(jobConf_);
            return 0;
          }
        };
    if (ToolRunner.run(new JobConf(conf), streaming, args) != 0) {
      throw new IOException("Streaming did not take the job");
    }
    return job.getID();
  }
}
