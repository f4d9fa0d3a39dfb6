package io.headwater.local.limits;

import com.google.common.primitives.Longs;
import io.headwater.local.sql.ChecksummedFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/**
 * The file {@code row-count}: the database has at least this many rows. DuckDB takes a log that was
 * cut short for one whose last write never finished, so only this shows the loss.
 */
public record RowCountFile(Path directory) {
  public static final long UNKNOWN = -1;
  private static final String NAME = "row-count";

  public long read() throws IOException {
    byte[] stored = ChecksummedFiles.read(directory.resolve(NAME));
    return stored.length != Long.BYTES ? UNKNOWN : Longs.fromByteArray(stored);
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
    try (RandomAccessFile out = new RandomAccessFile(directory.resolve(NAME).toFile(), "rw")) {
      out.write(ChecksummedFiles.withChecksum(Longs.toByteArray(rows)));
      if (sync) {
        out.getFD().sync();
      }
    }
  }
}
