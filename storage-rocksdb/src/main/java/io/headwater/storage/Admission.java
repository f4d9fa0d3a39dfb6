package io.headwater.storage;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.model.Text;
import io.headwater.core.queue.Change;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether there is room for more. Thread-safe.
 *
 * <p>A device or a table may add to its backlog only while the room left is more than a fraction of
 * what it holds. So those that hold the most stop first, and the last room is kept for the others.
 */
final class Admission {
  private static final int DEVICE_FRACTION = 16;
  private static final int TABLE_FRACTION = 64;
  private static final int TABLES_FOR_ANYONE = 16;

  private final QueueSettings settings;
  private final Space space;
  private final Ledgers ledgers;
  private final Shares shares = new Shares();
  private final Offenders offenders = new Offenders(System::nanoTime);
  private final Set<TableName> tables = ConcurrentHashMap.newKeySet();

  /** How many tables each sender has begun since the start; no larger than {@link #tables}. */
  private final Map<String, Integer> tablesBegun = new HashMap<>();

  private final AtomicLong waitingLetterBytes = new AtomicLong();
  private volatile long letterBytes;

  Admission(QueueSettings settings, Space space, Ledgers ledgers) {
    this.settings = settings;
    this.space = space;
    this.ledgers = ledgers;
    ledgers.all().stream().map(Ledger::table).filter(Objects::nonNull).forEach(tables::add);
    countLetters();
  }

  void admit(TableName table, Envelope envelope, long bytes) throws Refusal {
    requireSlot(table, envelope.sender());
    long room = requireRoom(bytes);
    if (room < space.usedBytes() / DEVICE_FRACTION) {
      requireFairShare(table, envelope.sender(), room);
    }
    long over = letterBytes - letterRoom();
    if (over > 0 && offenders.isBanned(envelope, 100 * over / letterRoom())) {
      throw noRoomForLetters();
    }
  }

  void admitDeadLetter(@Nullable TableName table, Sender sender, long bytes) throws Refusal {
    if (table != null) {
      requireSlot(table, sender);
    }
    if (letterBytes + waitingLetterBytes.get() + bytes > letterRoom()) {
      throw noRoomForLetters();
    }
    requireRoom(bytes);
  }

  /**
   * Charges a write that now waits for the writer. Run the result when it is done, or has failed.
   */
  Runnable charge(List<Change> changes) {
    long bytes = 0;
    long kept = 0;
    boolean changesLetters = false;
    for (Change change : changes) {
      long added = change.bytes();
      bytes += added;
      if (change instanceof Change.Enqueue enqueue) {
        shares.add(enqueue.table(), enqueue.group().envelope().sender(), added);
      } else if (change instanceof Change.Keep) {
        kept += added;
        changesLetters = true;
      } else if (change instanceof Change.Deliver deliver && !deliver.rejected().isEmpty()) {
        changesLetters = true;
        if (letterBytes + added > letterRoom()) {
          deliver.rejected().forEach(letter -> offenders.add(letter.envelope()));
        }
      } else if (change instanceof Change.Release || change instanceof Change.Purge) {
        changesLetters = true;
      }
    }
    return hold(bytes, kept, changesLetters);
  }

  void reserve(Collection<TableName> named) {
    tables.addAll(named);
  }

  /** Catches up with what has drained. */
  void refresh() {
    shares.drain(ledgers);
    countLetters();
  }

  long deadLetterBytes() {
    return letterBytes;
  }

  private Runnable hold(long bytes, long kept, boolean changesLetters) {
    space.addWaiting(bytes);
    waitingLetterBytes.addAndGet(kept);
    return () -> {
      if (changesLetters) {
        countLetters();
      }
      waitingLetterBytes.addAndGet(-kept);
      space.addWaiting(-bytes);
    };
  }

  private void countLetters() {
    letterBytes = ledgers.all().stream().mapToLong(Ledger::deadLetterBytes).sum();
  }

  private long letterRoom() {
    return space.capacityBytes() / 10;
  }

  private long requireRoom(long bytes) throws Refusal {
    long room = space.roomAfter(bytes);
    if (room < 0) {
      throw new Refusal(
          Refusal.Kind.FULL,
          space.isDiskTheLimit() ? "the gateway's disk is full" : "the queue is full");
    }
    return room;
  }

  private void requireFairShare(TableName table, Sender sender, long room) throws Refusal {
    long allHeld = ledgers.all().stream().mapToLong(Ledger::heldBytes).sum();
    double compression = Math.min(1, space.usedBytes() / (allHeld + 1.0));
    if (room < compression * shares.heldBytes(table, sender) / DEVICE_FRACTION) {
      throw new Refusal(
          Refusal.Kind.FULL, "the queue is full for this device, which holds much of it");
    }
    if (room < compression * ledgers.get(table).heldBytes() / TABLE_FRACTION) {
      throw new Refusal(
          Refusal.Kind.FULL, "the queue is full for " + table + ", which holds much of it");
    }
  }

  /** One sender may begin no more tables than there are places left, so it stops at half. */
  private void requireSlot(TableName table, Sender sender) throws Refusal {
    if (tables.contains(table)) {
      return;
    }
    String who = sender.client().isEmpty() ? Text.shorten(sender.device(), 128) : sender.client();
    synchronized (this) {
      int left = settings.maxTables() - tables.size();
      boolean hasHadItsShare =
          tablesBegun.getOrDefault(who, 0) >= Math.max(left, TABLES_FOR_ANYONE);
      if ((left <= 0 || hasHadItsShare) && !tables.contains(table)) {
        throw new Refusal(
            Refusal.Kind.NO_TABLE,
            "no place for the new table "
                + table
                + ": "
                + (left <= 0
                    ? "the queue has its limit of "
                    : "this sender has begun its share of the ")
                + settings.maxTables()
                + " tables (queue.max_tables)");
      }
      if (tables.add(table)) {
        tablesBegun.merge(who, 1, Integer::sum);
      }
    }
  }

  private static Refusal noRoomForLetters() {
    return new Refusal(
        Refusal.Kind.FULL,
        "this source makes dead letters, and they have used their tenth of the queue");
  }
}
