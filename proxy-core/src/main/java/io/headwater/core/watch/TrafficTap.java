package io.headwater.core.watch;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Sizes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One viewer's sample of the traffic. Thread-safe. An offer only keeps a reference, and what does
 * not fit before the next {@link #take} is counted as skipped.
 */
public final class TrafficTap {
  static final int MAX_RECORDS = 50;

  /** The last group to be held may go past this bound. */
  private static final long MAX_HELD_BYTES = 2L * Sizes.MB;

  private final Glob table;
  private final Glob device;
  private final Glob source;
  private List<Held> held = new ArrayList<>();
  private int heldRecords;
  private long heldBytes;
  private long skipped;

  private record Held(Change change, int records) {}

  /** Receives the records and dead letters that a tap has caught. */
  public interface Reader {
    /** Takes a record. Its sequence is not known, and is 0. */
    void record(TableName table, QueuedRecord record);

    void deadLetter(DeadLetter letter);
  }

  public TrafficTap(Glob table, Glob device, Glob source) {
    this.table = table;
    this.device = device;
    this.source = source;
  }

  /** Gives the reader the held records, oldest first. Returns how many more were skipped. */
  public long take(Reader reader) {
    List<Held> taken;
    long missed;
    synchronized (this) {
      taken = held;
      missed = skipped;
      held = new ArrayList<>();
      heldRecords = 0;
      heldBytes = 0;
      skipped = 0;
    }
    for (Held one : taken) {
      if (one.change() instanceof Change.Enqueue enqueue) {
        RecordGroup group = enqueue.group();
        ByteReader payloads = new ByteReader(group.payloads());
        for (int i = 0; i < one.records(); i++) {
          reader.record(
              enqueue.table(),
              new QueuedRecord(0, group.firstId().plus(i), group.envelope(), payloads.sized()));
        }
      } else if (one.change() instanceof Change.AddDeadLetter keep) {
        reader.deadLetter(keep.letter());
      }
    }
    return missed;
  }

  void offer(Change change) {
    if (change instanceof Change.Enqueue enqueue
        && wants(enqueue.table(), enqueue.group().envelope())) {
      hold(change, enqueue.group().count());
    } else if (change instanceof Change.AddDeadLetter keep
        && wants(keep.letter().table(), keep.letter().envelope())) {
      hold(change, 1);
    }
  }

  private boolean wants(@Nullable TableName name, Envelope envelope) {
    return table.matches(name == null ? "" : name.name())
        && device.matches(envelope.sender().device())
        && source.matches(envelope.source());
  }

  private synchronized void hold(Change change, int records) {
    int kept = heldBytes >= MAX_HELD_BYTES ? 0 : Math.min(records, MAX_RECORDS - heldRecords);
    skipped += records - kept;
    if (kept > 0) {
      held.add(new Held(change, kept));
      heldRecords += kept;
      heldBytes += change.bytes();
    }
  }
}
