package io.headwater.storage.disk;

import io.headwater.core.text.Sizes;
import java.time.Duration;

/**
 * How the queue uses the disk.
 *
 * @param maxBytes the quota, for every file of the store
 * @param maxTables the most tables; a message for a further table is treated as having none
 * @param commitDelay how long a record may wait for others to share its sync
 * @param dropsOldest whether the oldest records make room for new ones
 */
public record QueueSettings(
    long maxBytes,
    Compression compression,
    int maxTables,
    Duration commitDelay,
    boolean dropsOldest) {
  public static final long SMALLEST_QUOTA = Sizes.MB;

  /** Half of the time after which OTLP exporters give up. */
  public static final Duration LONGEST_COMMIT_DELAY = Duration.ofSeconds(5);

  public static final QueueSettings DEFAULTS =
      new QueueSettings(5 * Sizes.GB, Compression.ZSTD, 512, Duration.ZERO, false);

  /** The codec for a backlog's files. It can be changed at any start. */
  public enum Compression {
    ZSTD,
    LZ4,
    NONE
  }
}
