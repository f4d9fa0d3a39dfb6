package io.headwater.core.ingest;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.route.decode.DecodedMessage;
import java.util.ArrayList;
import java.util.List;

/** Gathers the changes of one write, and counts the memory that they hold. */
final class PendingChanges {
  /** What a change costs in memory beside its bytes, so that tiny ones are bounded too. */
  private static final int CHANGE_OVERHEAD_BYTES = 128;

  private final RecordPacker packer;
  private final List<Change> changes = new ArrayList<>(2);
  private long bytes;
  private long keptBytes;

  PendingChanges(Ingest ingest) {
    this.packer = new RecordPacker(ingest::reserveIds, this::append);
  }

  void enqueue(TableName table, DecodedMessage records) {
    records.forEach(
        (envelope, from, offset, length) -> packer.add(table, envelope, from, offset, length));
  }

  void add(Change change) {
    packer.closeGroup();
    append(change);
  }

  private void append(Change change) {
    changes.add(change);
    bytes += change.bytes() + CHANGE_OVERHEAD_BYTES;
    if (change instanceof Change.AddDeadLetter) {
      keptBytes += change.bytes();
    }
  }

  long bytes() {
    return bytes + packer.openBytes();
  }

  /** The part of {@link #bytes} that is dead letters. */
  long keptBytes() {
    return keptBytes;
  }

  List<Change> finish() {
    packer.closeGroup();
    return changes;
  }
}
