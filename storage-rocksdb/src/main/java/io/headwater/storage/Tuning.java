package io.headwater.storage;

import io.headwater.core.model.Sizes;
import java.util.Properties;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.WALRecoveryMode;

/**
 * RocksDB's options, chosen so that it appends, relabels and deletes whole files, and never
 * rewrites a backlog. Owns their native objects, which must outlive the database.
 */
final class Tuning implements AutoCloseable {
  private static final long ALL_BUFFERS_BYTES = 24L * Sizes.MB;
  private static final long BLOCK_BYTES = 32L * Sizes.KB;

  private final LRUCache cache = new LRUCache(2L * Sizes.MB, 0);
  private final CompressionOptions fastest = new CompressionOptions().setLevel(1);
  private final DBOptions database;
  private final ColumnFamilyOptions family;

  /**
   * Sizes the buffers for the room that the store has.
   *
   * @param diskIsFull skips the flush that would end recovery, for which there is no room
   */
  Tuning(QueueSettings.Compression compression, long capacityBytes, boolean diskIsFull) {
    long walBytes = walBytes(capacityBytes);
    // Larger than the log, so that one table's buffer is not changed just ahead of all the others.
    long bufferBytes = Math.min(2 * walBytes, capacityBytes / 32);
    database = databaseOptions(walBytes).setAvoidFlushDuringRecovery(diskIsFull);
    family =
        new ColumnFamilyOptions()
            .setCompactionStyle(CompactionStyle.LEVEL)
            // Files in level 0 cannot be deleted by range, so each moves on at once.
            .setLevel0FileNumCompactionTrigger(1)
            // With one level below, a dead letter meets its deletion in the next compaction.
            .setNumLevels(2)
            // Each change of buffer starts a new log, which costs a commit three more syncs. But a
            // buffer becomes one file, and a small quota must get its space back in small steps.
            .setWriteBufferSize(bufferBytes)
            .setMaxWriteBufferNumber(3)
            .setArenaBlockSize(BLOCK_BYTES)
            .setTargetFileSizeBase(walBytes / 4)
            .setCompressionType(codec(compression))
            .setCompressionOptions(fastest)
            // Nothing may depend on the wall clock.
            .setTtl(0)
            .setPeriodicCompactionSeconds(0)
            .setTableFormatConfig(
                new BlockBasedTableConfig().setBlockCache(cache).setBlockSize(64L * Sizes.KB));
  }

  /** The size at which the write-ahead log is flushed to files. */
  static long walBytes(long capacityBytes) {
    return Math.min(16L * Sizes.MB, capacityBytes / 8);
  }

  /** The most memory for all write buffers. Even an empty one has a block. */
  long allBuffersBytes(int families) {
    return ALL_BUFFERS_BYTES + families * BLOCK_BYTES;
  }

  DBOptions database() {
    return database;
  }

  ColumnFamilyOptions family() {
    return family;
  }

  @Override
  public void close() {
    family.close();
    database.close();
    fastest.close();
    cache.close();
  }

  private static DBOptions databaseOptions(long walBytes) {
    Properties withoutSetters = new Properties();
    withoutSetters.setProperty("track_and_verify_wals_in_manifest", "true");
    return DBOptions.getDBOptionsFromProps(withoutSetters)
        .setCreateIfMissing(true)
        .setCreateMissingColumnFamilies(true)
        .setParanoidChecks(true)
        // The default mode stops at damage and silently drops the synced records behind it.
        .setWalRecoveryMode(WALRecoveryMode.TolerateCorruptedTailRecords)
        .setMaxTotalWalSize(walBytes)
        // Space that is reserved but unwritten would escape the quota.
        .setAllowFAllocate(false)
        .setMaxManifestFileSize(walBytes / 4)
        // A start must not take longer, nor hold more, for a longer backlog.
        .setMaxOpenFiles(64)
        .setTableCacheNumshardbits(0)
        .setMaxFileOpeningThreads(1)
        .setSkipStatsUpdateOnDbOpen(true)
        .setMaxBackgroundJobs(2)
        // An idle store writes nothing.
        .setStatsDumpPeriodSec(0)
        .setStatsPersistPeriodSec(0)
        .setInfoLogLevel(InfoLogLevel.ERROR_LEVEL)
        .setMaxLogFileSize(walBytes / 16)
        .setKeepLogFileNum(1);
  }

  private static CompressionType codec(QueueSettings.Compression compression) {
    return switch (compression) {
      case ZSTD -> CompressionType.ZSTD_COMPRESSION;
      case LZ4 -> CompressionType.LZ4_COMPRESSION;
      case NONE -> CompressionType.NO_COMPRESSION;
    };
  }
}
