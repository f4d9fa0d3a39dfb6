package io.headwater.storage;

import io.headwater.core.model.ByteWriter;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.Sizes;
import io.headwater.core.model.TableName;

/** Builds a run: consecutive records of one table, stored under the last one's sequence. */
final class RunWriter {
  /** A run is read whole, so it takes no more groups past this size. */
  private static final int FULL_BYTES = 64 * Sizes.KB;

  private final TableName table;
  private final long firstSequence;
  private final ByteWriter groups = new ByteWriter(512);
  private final EnvelopeWriter envelopes = new EnvelopeWriter(groups);
  private int count;

  RunWriter(TableName table, long firstSequence) {
    this.table = table;
    this.firstSequence = firstSequence;
  }

  void add(RecordGroup group) {
    envelopes.write(group.firstId(), group.envelope(), group.count());
    groups.raw(group.payloads());
    count += group.count();
  }

  boolean isFull() {
    return groups.size() >= FULL_BYTES;
  }

  byte[] key() {
    return Keys.number(firstSequence + count - 1);
  }

  byte[] value() {
    return Frame.RUN.wrap(
        new ByteWriter(64).text(table.name()).varint(firstSequence).varint(count), groups);
  }
}
