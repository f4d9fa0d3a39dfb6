package io.headwater.local.limits;

import io.headwater.local.sql.ChecksummedFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * The file {@code row-count}: the database has at least this many rows. DuckDB takes a log that was
 * cut short for one whose last write never finished, so only this shows the loss.
 */
public final class RowCountFile {
  public static final long UNKNOWN = -1;

  private final Path file;

  public RowCountFile(Path directory) {
    this.file = directory.resolve("row-count");
  }

  public long read() throws IOException {
    byte[] stored = ChecksummedFiles.read(file);
    return stored.length != Long.BYTES ? UNKNOWN : ByteBuffer.wrap(stored).getLong();
  }

  /** Call it after rows were added. The file is not synced, since an older count is still true. */
  public void raise(long rows) throws IOException {
    write(rows, false);
  }

  /** Call it before rows are deleted. */
  public void lower(long rows) throws IOException {
    write(rows, true);
  }

  private void write(long rows, boolean sync) throws IOException {
    // In place, so that it needs no room.
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.write(
          ChecksummedFiles.withChecksum(ByteBuffer.allocate(Long.BYTES).putLong(rows).array()));
      if (sync) {
        out.getFD().sync();
      }
    }
  }
}
