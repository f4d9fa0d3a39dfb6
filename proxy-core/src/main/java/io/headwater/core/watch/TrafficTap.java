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
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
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
  private final Predicate<String> source;
  private final boolean takesUnstored;
  private List<Consumer<Reader>> held = new ArrayList<>();
  private int heldRecords;
  private long heldBytes;
  private long skipped;

  /** Receives what a tap has caught. */
  public interface Reader {
    /** Takes a record. Its sequence is not known, and is 0. */
    void record(TableName table, QueuedRecord record);

    void deadLetter(DeadLetter letter);

    void unstored(UnstoredMessage message);
  }

  public TrafficTap(Glob table, Glob device, Predicate<String> source, boolean takesUnstored) {
    this.table = table;
    this.device = device;
    this.source = source;
    this.takesUnstored = takesUnstored;
  }

  /** Gives the reader the held records, oldest first. Returns how many more were skipped. */
  public long take(Reader reader) {
    List<Consumer<Reader>> taken;
    long missed;
    synchronized (this) {
      taken = held;
      missed = skipped;
      held = new ArrayList<>();
      heldRecords = 0;
      heldBytes = 0;
      skipped = 0;
    }
    taken.forEach(one -> one.accept(reader));
    return missed;
  }

  void offer(Change change) {
    if (change instanceof Change.Enqueue enqueue
        && wants(enqueue.table(), enqueue.group().envelope())) {
      hold(enqueue.group().count(), change.bytes(), (reader, kept) -> read(enqueue, kept, reader));
    } else if (change instanceof Change.AddDeadLetter keep
        && wants(keep.letter().table(), keep.letter().envelope())) {
      hold(1, change.bytes(), (reader, kept) -> reader.deadLetter(keep.letter()));
    }
  }

  void offer(UnstoredMessage message) {
    if (takesUnstored && wants(message.table(), message.envelope())) {
      long bytes = message.payload().length + message.envelope().bytes();
      hold(1, bytes, (reader, kept) -> reader.unstored(message));
    }
  }

  private static void read(Change.Enqueue enqueue, int records, Reader reader) {
    RecordGroup group = enqueue.group();
    ByteReader payloads = new ByteReader(group.payloads());
    for (int i = 0; i < records; i++) {
      reader.record(
          enqueue.table(),
          new QueuedRecord(0, group.firstId().plus(i), group.envelope(), payloads.sized()));
    }
  }

  private boolean wants(@Nullable TableName name, Envelope envelope) {
    return table.matches(name == null ? "" : name.name())
        && device.matches(envelope.sender().device())
        && source.test(envelope.source());
  }

  private synchronized void hold(int records, long bytes, ObjIntConsumer<Reader> show) {
    int kept = heldBytes >= MAX_HELD_BYTES ? 0 : Math.min(records, MAX_RECORDS - heldRecords);
    skipped += records - kept;
    if (kept > 0) {
      held.add(reader -> show.accept(reader, kept));
      heldRecords += kept;
      heldBytes += bytes;
    }
  }
}
