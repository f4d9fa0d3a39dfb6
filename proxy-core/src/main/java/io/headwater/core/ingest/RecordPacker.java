package io.headwater.core.ingest;

import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.text.Sizes;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Packs neighbouring records that share a table and an envelope into groups. */
final class RecordPacker {
  /** A group is read whole, so it stays small. */
  private static final int GROUP_BYTES = 64 * Sizes.KB;

  private final IntFunction<RecordId> ids;
  private final Consumer<Change.Enqueue> groups;
  private @Nullable OpenGroup open;

  private static final class OpenGroup {
    final TableName table;
    final Envelope envelope;
    final ByteWriter payloads;
    int count;

    OpenGroup(TableName table, Envelope envelope, int firstLength) {
      this.table = table;
      this.envelope = envelope;
      this.payloads = new ByteWriter(firstLength + 4);
    }
  }

  /** {@code ids} reserves so many consecutive ids, and returns the first. */
  RecordPacker(IntFunction<RecordId> ids, Consumer<Change.Enqueue> groups) {
    this.ids = ids;
    this.groups = groups;
  }

  void add(TableName table, Envelope envelope, byte[] from, int offset, int length) {
    if (open == null
        || open.payloads.size() + length > GROUP_BYTES
        || !open.table.equals(table)
        || !open.envelope.equals(envelope)) {
      closeGroup();
      open = new OpenGroup(table, envelope, length);
    }
    open.count++;
    open.payloads.sized(from, offset, length);
  }

  /** The bytes that have not been handed over yet. */
  long openBytes() {
    return open == null ? 0 : open.payloads.size();
  }

  void closeGroup() {
    OpenGroup group = open;
    if (group != null) {
      open = null;
      RecordId firstId = ids.apply(group.count);
      groups.accept(
          new Change.Enqueue(
              group.table,
              new RecordGroup(firstId, group.envelope, group.count, group.payloads.toArray())));
    }
  }
}
