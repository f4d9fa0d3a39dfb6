package io.headwater.app.devices;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.text.Sizes;
import io.headwater.core.watch.DeviceRegistry;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Lists the senders of the records that were already waiting at the start. Thread-safe. */
final class EarlierRecords {
  private static final int MAX_RECORDS = 500_000;
  private static final long MAX_BYTES = 128L * Sizes.MB;
  private static final int PAGE_RECORDS = 2000;
  private static final int PAGE_BYTES = 256 * Sizes.KB;

  private final RecordQueue queue;
  private final DeviceRegistry devices;
  private final Map<TableName, SequenceRange> unread = new HashMap<>();
  private boolean isWhole = true;

  /** Notes what waits now, and reads nothing. */
  EarlierRecords(RecordQueue queue, List<String> destinations, DeviceRegistry devices) {
    this.queue = queue;
    this.devices = devices;
    for (String destination : destinations) {
      for (TableProgress progress : queue.progress(destination)) {
        TableName table = progress.table();
        if (table != null && progress.counts().queued() > 0) {
          SequenceRange waiting = new SequenceRange(progress.cursor(), progress.lastSequence());
          unread.merge(table, waiting, (one, other) -> one.first() < other.first() ? one : other);
        }
      }
    }
  }

  /** Reads each table's newest records at the first call, and returns whether those were all. */
  synchronized boolean recall() throws IOException {
    int tables = unread.size();
    for (TableName table : List.copyOf(unread.keySet())) {
      SequenceRange waiting = Objects.requireNonNull(unread.get(table));
      isWhole &= recall(table, waiting, MAX_RECORDS / tables, MAX_BYTES / tables);
      unread.remove(table);
    }
    return isWhole;
  }

  private boolean recall(TableName table, SequenceRange waiting, int maxRecords, long maxBytes)
      throws IOException {
    long first = Math.max(waiting.first(), waiting.last() + 1 - maxRecords);
    long next = first;
    long bytes = 0;
    while (next <= waiting.last() && bytes < maxBytes) {
      List<QueuedRecord> page = queue.read(table, next, PAGE_RECORDS, PAGE_BYTES);
      next = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).sequence() + 1;
      for (QueuedRecord record : page) {
        bytes += record.payload().length;
        // A record that nobody waits for may come back empty.
        if (record.sequence() <= waiting.last() && record.payload().length > 0) {
          devices.recall(record.envelope(), table);
        }
      }
    }
    return first == waiting.first() && next > waiting.last();
  }
}
