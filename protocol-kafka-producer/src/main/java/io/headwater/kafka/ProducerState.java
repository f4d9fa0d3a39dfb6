package io.headwater.kafka;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import java.util.Arrays;

/**
 * How far one producer has come with one topic. On disk it is these fields as varints, in order.
 *
 * @param lastUse a counter over all producers, which orders them for eviction without a clock
 * @param recentCounts the sizes of the batches that lead up to {@code nextSequence}, newest first
 */
record ProducerState(long lastUse, short epoch, int nextSequence, int[] recentCounts) {
  /** More than the five requests that an idempotent client keeps in flight. */
  private static final int REMEMBERED_BATCHES = 8;

  static ProducerState startingAt(short epoch, int sequence) {
    return new ProducerState(0, epoch, sequence, new int[0]);
  }

  static ProducerState decode(byte[] bytes) {
    ByteReader reader = new ByteReader(bytes);
    long lastUse = reader.varint();
    short epoch = (short) reader.varint();
    int nextSequence = (int) reader.varint();
    int[] recentCounts = new int[reader.count()];
    Arrays.setAll(recentCounts, index -> (int) reader.varint());
    return new ProducerState(lastUse, epoch, nextSequence, recentCounts);
  }

  byte[] encode() {
    ByteWriter writer = new ByteWriter(32).varint(lastUse).varint(epoch).varint(nextSequence);
    writer.varint(recentCounts.length);
    Arrays.stream(recentCounts).forEach(writer::varint);
    return writer.toArray();
  }

  /** Whether exactly this batch is among the recent ones. Sequences wrap at 2^31. */
  boolean has(int firstSequence, int count) {
    int sequence = nextSequence;
    for (int recent : recentCounts) {
      sequence = (sequence - recent) & Integer.MAX_VALUE;
      if (sequence == firstSequence && recent == count) {
        return true;
      }
    }
    return false;
  }

  /** The state after a batch of {@code count} records, which may be 0. */
  ProducerState after(int count, long use) {
    int[] counts = new int[Math.min(recentCounts.length + 1, REMEMBERED_BATCHES)];
    counts[0] = count;
    System.arraycopy(recentCounts, 0, counts, 1, counts.length - 1);
    return new ProducerState(use, epoch, (nextSequence + count) & Integer.MAX_VALUE, counts);
  }
}
