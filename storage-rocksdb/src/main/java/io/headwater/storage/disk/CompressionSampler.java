package io.headwater.storage.disk;

import com.github.luben.zstd.Zstd;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Factory;

/**
 * Estimates the disk space that arriving records would take as a backlog, by compressing some of
 * them as RocksDB would. A gateway that keeps up has no files that could show this. Thread-safe.
 */
public final class CompressionSampler {
  /** What a block keeps for an entry beside its key and value, once compressed. */
  private static final int ENTRY_BYTES = 4;

  private final QueueSettings.Compression codec;
  private final byte[] block;

  /** Held while compressing, so that the writer never waits for that. */
  private final Object measuring = new Object();

  private int filled;
  private long unsampledBytes;
  private long entries;
  private long rawBytes;
  private Totals totals = new Totals(0, 0);
  private int blockFileBytes;
  private double compressedBytes;

  /** The bytes that have arrived since the start, before compression and as files. */
  public record Totals(long rawBytes, long fileBytes) {}

  public CompressionSampler(QueueSettings.Compression codec, int blockBytes) {
    this.codec = codec;
    this.block = new byte[blockBytes];
  }

  /** Counts an entry, and copies it if the sample has room. */
  public synchronized void offer(byte[] key, byte[] value) {
    entries++;
    copy(key);
    copy(value);
  }

  /**
   * Compresses up to a block of what was offered since the last call, and takes the rest to be like
   * it. Blocks briefly.
   */
  public Totals measure() {
    synchronized (measuring) {
      byte[] sample;
      long unsampled;
      long raw;
      long overhead;
      synchronized (this) {
        if (rawBytes == totals.rawBytes()) {
          return totals;
        }
        sample = Arrays.copyOf(block, filled);
        unsampled = unsampledBytes;
        raw = rawBytes;
        overhead = ENTRY_BYTES * entries;
        unsampledBytes = 0;
        filled %= block.length;
      }
      // A slow stream fills a block over many calls, and each counts what it has added.
      int size = compressedSize(sample);
      compressedBytes += size - blockFileBytes + (double) unsampled * size / sample.length;
      blockFileBytes = sample.length == block.length ? 0 : size;
      totals = new Totals(raw, (long) compressedBytes + overhead);
      return totals;
    }
  }

  private void copy(byte[] bytes) {
    int taken = Math.min(bytes.length, block.length - filled);
    System.arraycopy(bytes, 0, block, filled, taken);
    filled += taken;
    unsampledBytes += bytes.length - taken;
    rawBytes += bytes.length;
  }

  private int compressedSize(byte[] sample) {
    int size =
        switch (codec) {
          case ZSTD -> Zstd.compress(sample, 1).length;
          case LZ4 -> LZ4Factory.safeInstance().fastCompressor().compress(sample).length;
          case NONE -> sample.length;
        };
    // RocksDB keeps a block as it is unless that saves an eighth.
    return size < sample.length - sample.length / 8 ? size : sample.length;
  }
}
