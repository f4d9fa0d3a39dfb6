package io.headwater.core.ingest;

import io.headwater.core.decode.Decoded;
import io.headwater.core.model.ByteWriter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Sizes;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers an intake's changes, packing neighbours that share an envelope into one group. */
final class PendingChanges {
  /** A group is read whole, so it stays small. */
  private static final int GROUP_BYTES = 64 * Sizes.KB;

  /** What a change costs in memory beside its bytes, so that tiny ones are bounded too. */
  private static final int CHANGE_OVERHEAD_BYTES = 128;

  private final Ingest ingest;
  private final List<Change> changes = new ArrayList<>(2);
  private @Nullable OpenGroup open;
  private long bytes;
  private long keptBytes;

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

  PendingChanges(Ingest ingest) {
    this.ingest = ingest;
  }

  void enqueue(TableName table, Decoded records) {
    records.forEach(
        (envelope, from, offset, length) ->
            groupFor(table, envelope, length).sized(from, offset, length));
  }

  void add(Change change) {
    closeGroup();
    changes.add(change);
    bytes += change.bytes() + CHANGE_OVERHEAD_BYTES;
    if (change instanceof Change.Keep) {
      keptBytes += change.bytes();
    }
  }

  long bytes() {
    return bytes + (open == null ? 0 : open.payloads.size());
  }

  /** The part of {@link #bytes} that is dead letters. */
  long keptBytes() {
    return keptBytes;
  }

  List<Change> finish() {
    closeGroup();
    return changes;
  }

  private ByteWriter groupFor(TableName table, Envelope envelope, int length) {
    if (open == null
        || open.payloads.size() + length > GROUP_BYTES
        || !open.table.equals(table)
        || !open.envelope.equals(envelope)) {
      closeGroup();
      open = new OpenGroup(table, envelope, length);
    }
    open.count++;
    return open.payloads;
  }

  private void closeGroup() {
    OpenGroup group = open;
    if (group != null) {
      open = null;
      RecordId firstId = ingest.reserveIds(group.count);
      add(
          new Change.Enqueue(
              group.table,
              new RecordGroup(firstId, group.envelope, group.count, group.payloads.toArray())));
    }
  }
}
