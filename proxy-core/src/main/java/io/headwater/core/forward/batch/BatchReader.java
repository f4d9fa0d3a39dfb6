package io.headwater.core.forward.batch;

import com.google.common.collect.Sets;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.FittedRow;
import io.headwater.core.fit.RelayedColumns;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.fit.ShapedRecord;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Origin;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Sender;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads records and makes their rows. Blocks, so it runs on the forwarder's one worker. */
public final class BatchReader {
  /** The memory of the Java objects around a record's bytes. */
  private static final int RECORD_OVERHEAD_BYTES = 96;

  private static final int ROW_OVERHEAD_BYTES = 32;
  private static final int SENDER_BYTES = 192;

  /** A batch of scattered records ends after this many reads, so that other tables get a turn. */
  private static final int MAX_PAGES = 32;

  private static final int PAGE_RECORDS = 5000;
  private static final int PAGE_BYTES = 128 * Sizes.KB;

  private final RecordQueue queue;
  private final Destination destination;
  private final String destinationKey;
  private final RowMaker rowMaker;
  private final int maxRowBytes;
  private final boolean keepsRecords;
  private final ForwardObserver observer;

  /** System columns that routes added to growing tables, and cached schemas may still lack. */
  private final Map<TableName, Set<SystemColumn>> grown = new ConcurrentHashMap<>();

  public BatchReader(ForwardContext context, RowMaker rowMaker, ForwardObserver observer) {
    this.queue = context.queue();
    this.destination = context.destination();
    this.destinationKey = queue.destinationKey(context.name());
    this.rowMaker = rowMaker;
    this.maxRowBytes = context.destination().traits().maxBatchBytes();
    this.keepsRecords = context.destination().traits().namesRejectedRows();
    this.observer = observer;
  }

  /** Reads from the start of a range of durable records, as far as fits in {@code maxBytes}. */
  public ReadResult read(
      TableName table,
      KnownSchema known,
      RecordFilter filter,
      SequenceRange wanted,
      int maxRecords,
      int maxBytes)
      throws IOException {
    List<QueuedRecord> found = queue.read(table, wanted.first(), maxRecords, maxBytes);
    long firstFound = found.isEmpty() ? Long.MAX_VALUE : found.get(0).sequence();
    if (firstFound > wanted.first()) {
      long lastLost = Math.min(wanted.last(), firstFound - 1);
      RowBatch lost = RowBatch.lost(new SequenceRange(wanted.first(), lastLost));
      return new ReadResult(lost, List.of(), 0, false);
    }
    rowMaker.clock().check();
    Builder batch = new Builder(wanted.first(), maxBytes);
    Iterator<QueuedRecord> page = found.iterator();
    int pagesLeft = filter.readsOn() ? MAX_PAGES - 1 : 0;
    while (batch.next <= wanted.last() && !batch.isFull() && batch.taken() < maxRecords) {
      if (!page.hasNext() && pagesLeft-- > 0 && batch.isUnderHalfFull()) {
        int records = (int) Math.min(PAGE_RECORDS, wanted.last() + 1 - batch.next);
        page = queue.read(table, batch.next, records, PAGE_BYTES).iterator();
      }
      QueuedRecord record = page.hasNext() ? page.next() : null;
      if (record == null || record.sequence() != batch.next) {
        break;
      }
      if (!record.envelope().routing().isFor(destinationKey) || !filter.takes(record)) {
        batch.next++;
        continue;
      }
      try {
        FittedRow fitted = rowOf(table, record, known);
        if (fitted == null) {
          return batch.build(record.sequence());
        }
        if (!batch.add(record, fitted)) {
          break;
        }
      } catch (UnfitException e) {
        batch.addUnfit(RowBatch.deadLetter(table, record, e.reason()));
      }
    }
    return batch.build(0);
  }

  /** Forgets every table but these. Thread-safe. */
  public void keepOnly(Set<TableName> tables) {
    grown.keySet().retainAll(tables);
  }

  /** The record's row, or null if it does not fit a schema that may predate the record. */
  private @Nullable FittedRow rowOf(TableName table, QueuedRecord record, KnownSchema known)
      throws UnfitException {
    ShapedRecord draft = rowMaker.shape(record);
    observer.drafted(draft);
    TableSchema schema = known.schema();
    boolean fixed = schema != null && schema.isFixed();
    boolean covered = record.sequence() <= known.coveredSequence();
    Set<SystemColumn> alsoFill = Set.of();
    if (schema != null && !fixed) {
      alsoFill = grown.computeIfAbsent(table, unused -> EnumSet.noneOf(SystemColumn.class));
      alsoFill.addAll(draft.rules().systemColumns());
    }
    if (destination.isGateway(schema)) {
      alsoFill = Sets.union(alsoFill, RelayedColumns.sentIn(draft.row()));
    }
    FittedRow fitted;
    try {
      fitted = rowMaker.fit(draft, schema, alsoFill, covered && known.refused());
    } catch (UnfitException e) {
      if (fixed && !covered) {
        return null;
      }
      throw e;
    }
    int length = fitted.row().json().length;
    if (length > maxRowBytes) {
      throw new UnfitException(
          "its row has " + length + " bytes, and the destination takes at most " + maxRowBytes);
    }
    return fitted;
  }

  /**
   * A batch and its rows.
   *
   * @param batch null if the very first record waits for a newer schema
   * @param misfitSequence the record that ended the batch by waiting for a newer schema, or 0
   * @param leavesMisfits whether a row has a field that only the destination can judge
   */
  public record ReadResult(
      @Nullable RowBatch batch, List<Row> rows, long misfitSequence, boolean leavesMisfits) {}

  private final class Builder {
    private final long first;
    private final int maxBytes;
    private final List<Row> rows = new ArrayList<>();
    private final List<QueuedRecord> records = new ArrayList<>();
    private final Set<Sender> senders = new HashSet<>();
    private final List<DeadLetter> unfit = new ArrayList<>();
    private final Map<Origin, Long> droppedFields = new HashMap<>();
    private @Nullable Sender lastSender;
    private long next;
    private long rowBytes;
    private long reasonBytes;
    private long unfitBytes;
    private long recordBytes;
    private boolean leavesMisfits;

    Builder(long first, int maxBytes) {
      this.first = first;
      this.next = first;
      this.maxBytes = maxBytes;
    }

    /** Whether dead letters' reasons fill the batch. A reason can far outgrow its record. */
    boolean isFull() {
      return reasonBytes >= maxBytes;
    }

    boolean isUnderHalfFull() {
      return Math.max(rowBytes, recordBytes) + unfitBytes < maxBytes / 2;
    }

    int taken() {
      return rows.size() + unfit.size();
    }

    boolean add(QueuedRecord record, FittedRow fitted) {
      byte[] json = fitted.row().json();
      if (rowBytes + json.length > maxBytes && !rows.isEmpty()) {
        return false;
      }
      rows.add(fitted.row().madeFrom(record));
      Sender sender = record.envelope().sender();
      if (!sender.equals(lastSender)) {
        senders.add(sender);
        lastSender = sender;
      }
      records.add(record);
      leavesMisfits |= fitted.leavesMisfits();
      rowBytes += json.length;
      if (fitted.droppedFields() > 0) {
        droppedFields.merge(Origin.of(record.envelope()), (long) fitted.droppedFields(), Long::sum);
      }
      recordBytes +=
          (json == record.payload() ? 0L : record.payload().length) + RECORD_OVERHEAD_BYTES;
      next++;
      return true;
    }

    void addUnfit(DeadLetter letter) {
      unfit.add(letter);
      reasonBytes += letter.reason().length();
      unfitBytes += letter.bytes() + RECORD_OVERHEAD_BYTES;
      next++;
    }

    ReadResult build(long misfitSequence) {
      return new ReadResult(next == first ? null : batch(), rows, misfitSequence, leavesMisfits);
    }

    private RowBatch batch() {
      // Keep a lone row's record, since any destination's rejection then identifies the row.
      boolean keeps = keepsRecords || rows.size() == 1;
      long memoryBytes =
          rowBytes
              + unfitBytes
              + (long) SENDER_BYTES * (senders.size() + droppedFields.size())
              + (keeps ? recordBytes : (long) ROW_OVERHEAD_BYTES * rows.size());
      SequenceRange range = new SequenceRange(first, next - 1);
      List<QueuedRecord> kept = keeps ? records : List.of();
      return new RowBatch(
          range, false, rows.size(), rowBytes, kept, senders, unfit, memoryBytes, droppedFields);
    }
  }

  /**
   * Selects the records of a range that a batch takes. The batch passes over the others.
   *
   * @param routes empty for all
   * @param readsOn whether to read more than a batch holds, since many records may be passed over
   */
  public record RecordFilter(TableProgress progress, Set<String> routes, boolean readsOn) {

    boolean takes(QueuedRecord record) {
      return !progress.isAhead(record)
          && (routes.isEmpty() || routes.contains(record.envelope().routing().route()));
    }
  }
}
