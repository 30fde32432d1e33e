package wordcount;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;

/** Describes files and folders as they are. Which of them count is for wc-hadoop to decide. */
final class Listing {
  private final Path path;
  private final FileSystem fs;
  private final List<Object> reply;

  Listing(String uri, Configuration conf, List<Object> reply) throws IOException {
    path = new Path(uri);
    fs = path.getFileSystem(conf);
    this.reply = reply;
  }

  /** Adds nothing if the path does not exist. */
  void addItself() throws IOException {
    try {
      add(fs.getFileStatus(path));
    } catch (FileNotFoundException absent) {
      return;
    }
  }

  void addMatches() throws IOException {
    FileStatus[] matches = fs.globStatus(path);
    for (FileStatus match : matches == null ? new FileStatus[0] : matches) {
      add(match);
    }
  }

  void addEntries() throws IOException {
    for (RemoteIterator<LocatedFileStatus> entries = fs.listLocatedStatus(path); entries.hasNext(); ) {
      add(entries.next());
    }
  }

  /** Adds three fields: the URI, the size or "folder", and a line of "OFFSET HOST..." for each block. */
  private void add(FileStatus entry) throws IOException {
    // viewfs lists its mount points as links of length 0.
    FileStatus status = entry.isSymlink() ? fs.getFileStatus(entry.getPath()) : entry;
    reply.add(entry.getPath());
    reply.add(status.isDirectory() ? "folder" : status.getLen());
    StringBuilder blocks = new StringBuilder();
    for (BlockLocation block : status.isDirectory() ? new BlockLocation[0] : blocksOf(status)) {
      blocks.append(block.getOffset()).append(' ').append(String.join(" ", block.getHosts())).append('\n');
    }
    reply.add(blocks);
  }

  private BlockLocation[] blocksOf(FileStatus file) throws IOException {
    if (file instanceof LocatedFileStatus) {
      return ((LocatedFileStatus) file).getBlockLocations();
    }
    return fs.getFileBlockLocations(file, 0, file.getLen());
  }
}
