package wordcount;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.EOFException;
import java.io.Flushable;
import java.io.IOException;
import java.util.List;

/** A message is the number of its fields, and then each field's length and bytes. */
final class Messages {
  private Messages() {}

  /** Returns null if the other end has closed. */
  static byte[][] receive(DataInput in) throws IOException {
    int first;
    try {
      first = in.readUnsignedByte();
    } catch (EOFException end) {
      return null;
    }
    byte[][] fields = new byte[first << 24 | in.readUnsignedByte() << 16 | in.readUnsignedShort()][];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = new byte[in.readInt()];
      in.readFully(fields[i]);
    }
    return fields;
  }

  /** A field that is not a byte array is sent as text. */
  static void send(DataOutput out, List<?> fields) throws IOException {
    out.writeInt(fields.size());
    for (Object field : fields) {
      byte[] bytes = field instanceof byte[] ? (byte[]) field : String.valueOf(field).getBytes(UTF_8);
      out.writeInt(bytes.length);
      out.write(bytes);
    }
    ((Flushable) out).flush();
  }

  static String text(byte[] field) {
    return new String(field, UTF_8);
  }

  /** The innermost cause is the one that says what happened, though often only with its class. */
  static String cause(Throwable error) {
    while (error.getCause() != null && error.getCause().getMessage() != null) {
      error = error.getCause();
    }
    return error.toString();
  }
}
