package io.headwater.core.forward.badrows;

import io.headwater.core.destination.Row;
import io.headwater.core.forward.batch.BatchReader.ReadResult;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.queue.SequenceRange;
import java.io.IOException;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A lane's next batch, and why it ends where it does. Made on the worker.
 *
 * @param suspect the record that must go alone: this batch's row, or the next one; or 0
 * @param features null if the rows were not scanned
 */
public record BatchChoice(ReadResult result, Role role, long suspect, @Nullable Features features) {
  /** The size of the first read, which is short since the next suspect is often near. */
  private static final int FIRST_READ_RECORDS = 128;

  private static final int READ_GROWTH = 8;
  private static final int MAX_READS_FOR_A_PROBE = 8;

  /** A batch of more rows is split unevenly, since an ack costs less than a rejection. */
  private static final int MAX_HALVED_ROWS = 64;

  enum Role {
    ORDINARY,
    /** One row that is expected to be bad, from earlier bad rows. */
    SUSPECT,
    /** The one row that is left of a rejected batch. */
    REMAINDER,
    /** One row that goes ahead of a rejected one, for {@link NeighbourCheck}. */
    PROBE
  }

  /** The features of a batch's first row, and those that its acceptance would show to be good. */
  record Features(long[] firstRow, List<Long> informative) {}

  /** Reads records from the start of a range, and makes their batch. */
  @FunctionalInterface
  public interface RangeReader {
    ReadResult read(SequenceRange wanted, int maxRecords) throws IOException;
  }

  /** Chooses a batch on the worker, from the state that the event loop had before the read. */
  @FunctionalInterface
  public interface Chooser {
    BatchChoice choose(RangeReader source, int maxRecords) throws IOException;
  }

  static Chooser plain(SequenceRange wanted, Role role) {
    return (source, maxRecords) -> new BatchChoice(source.read(wanted, maxRecords), role, 0, null);
  }

  /** Chooses as a probe the first row that is no suspect, or else the first row of all. */
  static Chooser likelyProbe(SequenceRange wanted, RowProfile profile) {
    return (source, maxRecords) -> {
      long probe = wanted.first();
      long next = wanted.first();
      for (int reads = 0; reads < MAX_READS_FOR_A_PROBE && next <= wanted.last(); reads++) {
        ReadResult result = source.read(new SequenceRange(next, wanted.last()), FIRST_READ_RECORDS);
        List<Row> rows = result.rows();
        int likely =
            new RowScan(rows, profile, (row, features) -> !profile.isSuspect(features)).end();
        if (likely >= 0 || result.batch() == null) {
          probe = likely < 0 ? probe : rows.get(likely).sequence();
          break;
        }
        next = result.batch().range().last() + 1;
      }
      return plain(new SequenceRange(probe, probe), Role.PROBE).choose(source, 1);
    };
  }

  /**
   * Chooses a suspect alone, or the rows before it. With no suspect, chooses part of a rejected
   * batch, or else all rows.
   *
   * @param rejectedBatchEnd the last record of a rejected batch that begins the range, or 0
   */
  static Chooser screening(
      SequenceRange wanted,
      long rejectedBatchEnd,
      RowProfile profile,
      BiPredicate<Row, long[]> isSuspect) {
    return (source, maxRecords) -> {
      for (long records = FIRST_READ_RECORDS; ; records *= READ_GROWTH) {
        ReadResult result = source.read(wanted, (int) Math.min(records, maxRecords));
        RowScan scan = new RowScan(result.rows(), profile, isSuspect);
        RowBatch batch = result.batch();
        boolean hasAll = batch == null || batch.range().size() < records;
        if (hasAll || scan.end() >= 0 || records >= maxRecords) {
          return cut(result, scan, rejectedBatchEnd, source);
        }
      }
    };
  }

  private static BatchChoice cut(
      ReadResult result, RowScan scan, long rejectedBatchEnd, RangeReader source)
      throws IOException {
    RowBatch batch = result.batch();
    List<Row> rows = result.rows();
    if (batch == null || rows.isEmpty()) {
      return new BatchChoice(result, Role.ORDINARY, 0, null);
    }
    boolean isRejectedBatch = batch.range().last() == rejectedBatchEnd;
    Role role = isRejectedBatch && rows.size() == 1 ? Role.REMAINDER : Role.ORDINARY;
    long suspect = 0;
    int kept = rows.size();
    if (scan.end() >= 0) {
      suspect = rows.get(scan.end()).sequence();
      role = scan.end() == 0 ? Role.SUSPECT : Role.ORDINARY;
      kept = Math.max(1, scan.end());
    } else if (rejectedBatchEnd != 0 && !scan.unusual().isEmpty()) {
      kept = Math.max(1, scan.unusual().get(scan.unusual().size() / 2));
    } else if (isRejectedBatch) {
      kept = kept > MAX_HALVED_ROWS ? kept / 3 : (kept + 1) / 2;
    }
    ReadResult part = result;
    if (kept < rows.size()) {
      SequenceRange range = new SequenceRange(batch.range().first(), rows.get(kept).sequence() - 1);
      part = source.read(range, (int) Math.min(Integer.MAX_VALUE, range.size()));
    }
    Features features = scan.featuresOfFirst(Math.min(kept, part.rows().size()));
    return new BatchChoice(part, role, suspect, features);
  }
}
