package io.headwater.storage;

import io.headwater.core.model.Sizes;

/**
 * How the queue uses the disk.
 *
 * @param maxBytes the quota, for every file of the store
 * @param maxTables the most tables; a message for one more has no table
 */
public record QueueSettings(long maxBytes, Compression compression, int maxTables) {
  public static final long SMALLEST_QUOTA = Sizes.MB;
  public static final QueueSettings DEFAULTS =
      new QueueSettings(5 * Sizes.GB, Compression.ZSTD, 512);

  /** The codec for a backlog's files. It can be changed at any start. */
  public enum Compression {
    ZSTD,
    LZ4,
    NONE
  }

  public QueueSettings withMaxBytes(long bytes) {
    return new QueueSettings(bytes, compression, maxTables);
  }
}
