package io.headwater.core.ingest;

import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.text.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one write, and the memory that they hold. It packs neighbouring records that share
 * a table and an envelope into groups.
 */
final class PendingChanges {
  /** A change's memory beside its bytes. Counting it bounds the number of tiny changes too. */
  private static final int CHANGE_OVERHEAD_BYTES = 128;

  /** The size at which a group ends. Groups are small, since each is read whole. */
  private static final int GROUP_BYTES = 64 * Sizes.KB;

  private final IntFunction<RecordId> ids;
  private final List<Change> changes = new ArrayList<>(2);
  private long bytes;
  private long deadLetterBytes;
  private @Nullable OpenGroup open;
  private int openRecords;

  private record OpenGroup(TableName table, Envelope envelope, ByteWriter payloads) {}

  /** {@code ids} reserves a given number of consecutive ids, and returns the first. */
  PendingChanges(IntFunction<RecordId> ids) {
    this.ids = ids;
  }

  void enqueue(TableName table, Envelope envelope, byte[] from, int offset, int length) {
    if (open == null
        || open.payloads().size() + length > GROUP_BYTES
        || !open.table().equals(table)
        || !open.envelope().equals(envelope)) {
      closeGroup();
      open = new OpenGroup(table, envelope, new ByteWriter(length + 4));
    }
    openRecords++;
    open.payloads().sized(from, offset, length);
  }

  void add(Change change) {
    closeGroup();
    append(change);
  }

  long bytes() {
    return bytes + (open == null ? 0 : open.payloads().size());
  }

  /** The part of {@link #bytes} that is dead letters. */
  long deadLetterBytes() {
    return deadLetterBytes;
  }

  List<Change> finish() {
    closeGroup();
    return changes;
  }

  /** Gives the open group its ids. The next record starts a new group. */
  void closeGroup() {
    if (open != null) {
      RecordId firstId = ids.apply(openRecords);
      RecordGroup group =
          new RecordGroup(firstId, open.envelope(), openRecords, open.payloads().toArray());
      append(new Change.Enqueue(open.table(), group));
      open = null;
      openRecords = 0;
    }
  }

  private void append(Change change) {
    changes.add(change);
    bytes += change.bytes() + CHANGE_OVERHEAD_BYTES;
    if (change instanceof Change.AddDeadLetter) {
      deadLetterBytes += change.bytes();
    }
  }
}
