package io.headwater.local.table;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.RecordId;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Encodes which records of one table are stored, each by its sequence and its id. A sequence alone
 * would not do: a queue that is replaced, restored or salvaged gives it to another record.
 *
 * <p>A run is its count with a bit for a new origin, that origin, and the steps of the sequence and
 * the id's counter from the run before. That is about three bytes, however many records it has.
 */
final class RecordRuns {
  private static final Run START = new Run(0, new RecordId(new UUID(0, 0), 0), 0);

  /** Records whose sequences and ids both count up by one. */
  record Run(long first, RecordId id, long records) {
    long last() {
      return first + records - 1;
    }

    boolean has(long sequence, @Nullable RecordId record) {
      return sequence >= first && sequence <= last() && id.plus(sequence - first).equals(record);
    }
  }

  /** Runs as one row of the progress table holds them, with the bounds of their sequences. */
  record Encoded(String table, long first, long last, byte[] runs) {}

  private final String table;
  private final ByteWriter out = new ByteWriter(32);
  private Run written = START;
  private Run open = START;
  private long first = Long.MAX_VALUE;
  private long last;

  RecordRuns(String table) {
    this.table = table;
  }

  static List<Run> decode(byte[] bytes) {
    List<Run> runs = new ArrayList<>();
    ByteReader in = new ByteReader(bytes);
    for (Run run = START; in.hasMore(); runs.add(run)) {
      long head = in.varint();
      UUID origin = (head & 1) == 1 ? in.uuid() : run.id().origin();
      long sequence = run.first() + in.signed();
      run = new Run(sequence, new RecordId(origin, run.id().counter() + in.signed()), head >>> 1);
    }
    return runs;
  }

  void add(Run run) {
    if (open.last() + 1 == run.first() && open.id().plus(open.records()).equals(run.id())) {
      open = new Run(open.first(), open.id(), open.records() + run.records());
    } else {
      writeOpenRun();
      open = run;
    }
    first = Math.min(first, run.first());
    last = Math.max(last, run.last());
  }

  boolean isEmpty() {
    return first > last;
  }

  int bytes() {
    return out.size();
  }

  Encoded encode() {
    writeOpenRun();
    return new Encoded(table, first, last, out.toArray());
  }

  private void writeOpenRun() {
    if (open.records() == 0) {
      return;
    }
    boolean isNewOrigin = !open.id().origin().equals(written.id().origin());
    out.varint((open.records() << 1) | (isNewOrigin ? 1 : 0));
    if (isNewOrigin) {
      out.uuid(open.id().origin());
    }
    out.signed(open.first() - written.first()).signed(open.id().counter() - written.id().counter());
    written = open;
    open = START;
  }
}
