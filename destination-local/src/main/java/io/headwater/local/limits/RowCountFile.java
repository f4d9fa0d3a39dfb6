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

  /** Writes the count after rows were added. It is not synced: an older count is still true. */
  public void raise(long rows) throws IOException {
    write(rows, false);
  }

  /** Writes and syncs the lower count. Call it before rows are deleted. */
  public void lower(long rows) throws IOException {
    write(rows, true);
  }

  private void write(long rows, boolean sync) throws IOException {
    // Overwrite in place, which needs no free space.
    try (RandomAccessFile out = new RandomAccessFile(directory.resolve(NAME).toFile(), "rw")) {
      out.write(ChecksummedFiles.withChecksum(Longs.toByteArray(rows)));
      if (sync) {
        out.getFD().sync();
      }
    }
  }
}
