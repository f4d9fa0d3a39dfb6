package io.headwater.core.forward;

import io.headwater.core.destination.Row;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads records and makes their rows. Blocks, so it runs on the forwarder's worker. */
final class BatchReader {
  /** The objects around a record's bytes. */
  private static final int RECORD_OVERHEAD_BYTES = 96;

  private final RecordQueue queue;
  private final Shaper shaper;
  private final int maxRowBytes;

  BatchReader(RecordQueue queue, Shaper shaper, int maxRowBytes) {
    this.shaper = shaper;
    this.queue = queue;
    this.maxRowBytes = maxRowBytes;
  }

  /** Reads from the start of a range of durable records, as far as fits in {@code maxBytes}. */
  Batch read(TableName table, SequenceRange wanted, int maxRecords, int maxBytes)
      throws IOException {
    List<QueuedRecord> found = queue.read(table, wanted.first(), maxRecords, maxBytes);
    long firstFound = found.isEmpty() ? Long.MAX_VALUE : found.get(0).sequence();
    if (firstFound > wanted.first()) {
      SequenceRange lost =
          new SequenceRange(wanted.first(), Math.min(wanted.last(), firstFound - 1));
      return new Batch(lost, true, List.of(), List.of(), List.of(), 0);
    }
    List<Row> rows = new ArrayList<>(found.size());
    List<QueuedRecord> records = new ArrayList<>(found.size());
    List<DeadLetter> unfit = new ArrayList<>();
    long next = wanted.first();
    long rowBytes = 0;
    long memoryBytes = 0;
    for (QueuedRecord record : found) {
      if (record.sequence() != next || next > wanted.last()) {
        break;
      }
      try {
        Row row = rowFor(record);
        int length = row.json().length;
        if (rowBytes + length > maxBytes && !rows.isEmpty()) {
          break;
        }
        rows.add(row);
        records.add(record);
        rowBytes += length;
        memoryBytes += length + RECORD_OVERHEAD_BYTES;
      } catch (UnfitException e) {
        unfit.add(Batch.deadLetter(table, record, e.reason()));
        memoryBytes += record.payload().length + RECORD_OVERHEAD_BYTES;
      }
      next++;
    }
    return new Batch(
        new SequenceRange(wanted.first(), next - 1), false, rows, records, unfit, memoryBytes);
  }

  private Row rowFor(QueuedRecord record) throws UnfitException {
    Row row = shaper.shape(record).row();
    if (row.json().length > maxRowBytes) {
      throw new UnfitException(
          "its row has "
              + row.json().length
              + " bytes, and the destination takes at most "
              + maxRowBytes);
    }
    return row;
  }
}
