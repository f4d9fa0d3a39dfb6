package io.headwater.storage;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.Sizes;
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
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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

  /** Even an empty table has about a quarter of this on disk, in options and in the reserve. */
  private static final int QUOTA_FOR_A_TABLE = 192 * Sizes.KB;

  /** About what an empty store takes. */
  private static final int EMPTY_STORE_BYTES = 400 * Sizes.KB;

  private static final long PUSHBACK_SHOWN_NANOS = TimeUnit.SECONDS.toNanos(30);
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

  private final int maxTables;
  private final Space space;
  private final Ledgers ledgers;
  private final Shares shares = new Shares();
  private final Offenders offenders = new Offenders(System::nanoTime);
  private final Set<TableName> tables = ConcurrentHashMap.newKeySet();

  /** How many tables each sender has begun since the start; no larger than {@link #tables}. */
  private final Map<String, Integer> tablesBegun = new HashMap<>();

  private final AtomicLong waitingLetterBytes = new AtomicLong();
  private volatile long letterBytes;
  private volatile @Nullable Pushback lastPushback;
  private boolean pushbackLogged;

  private record Pushback(String reason, long nanos) {}

  Admission(QueueSettings settings, Space space, Ledgers ledgers) {
    this.maxTables = (int) Math.min(settings.maxTables(), settings.maxBytes() / QUOTA_FOR_A_TABLE);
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

  /** Why a sender was lately refused for want of room, or null. */
  @Nullable String pushback() {
    Pushback last = lastPushback;
    return last == null || System.nanoTime() - last.nanos() > PUSHBACK_SHOWN_NANOS
        ? null
        : last.reason();
  }

  /** Only the trimmer calls this. */
  void logPushback() {
    String reason = pushback();
    if (reason != null && !pushbackLogged) {
      LOG.warn("Senders are pushed back: {}", reason);
    } else if (reason == null && pushbackLogged) {
      LOG.info("No sender has been pushed back for a while");
    }
    pushbackLogged = reason != null;
  }

  /**
   * A dead letter is larger than its record, so a whole backlog of them could outgrow the quota.
   */
  boolean hasRoomForRejections() {
    return letterBytes <= letterRoom()
        || space.roomAfter(0) > space.capacityBytes() / (2 * TABLE_FRACTION);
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
    if (room < 0 && 2 * bytes > space.capacityBytes() - space.reserveBytes() - EMPTY_STORE_BYTES) {
      throw new Refusal(
          Refusal.Kind.TOO_LARGE,
          Sizes.format(bytes)
              + " at once can never fit a queue of "
              + Sizes.format(space.capacityBytes())
              + "; send less, or raise queue.max_size");
    }
    if (room < 0) {
      throw full(space.isDiskTheLimit() ? "the gateway's disk is full" : "the queue is full");
    }
    return room;
  }

  private void requireFairShare(TableName table, Sender sender, long room) throws Refusal {
    long allHeld = ledgers.all().stream().mapToLong(Ledger::heldBytes).sum();
    double compression = Math.min(1, space.usedBytes() / (allHeld + 1.0));
    if (room < compression * shares.heldBytes(table, sender) / DEVICE_FRACTION) {
      throw full("the queue is full for this device, which holds much of it");
    }
    if (room < compression * ledgers.get(table).heldBytes() / TABLE_FRACTION) {
      throw full("the queue is full for " + table + ", which holds much of it");
    }
  }

  /** One sender may begin no more tables than there are places left, so it stops at half. */
  private void requireSlot(TableName table, Sender sender) throws Refusal {
    if (tables.contains(table)) {
      return;
    }
    String who = sender.client().isEmpty() ? Text.shorten(sender.device(), 128) : sender.client();
    synchronized (this) {
      int left = maxTables - tables.size();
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
                + maxTables
                + " tables (queue.max_tables, and one for each 192KB of queue.max_size)");
      }
      if (tables.add(table)) {
        tablesBegun.merge(who, 1, Integer::sum);
      }
    }
  }

  private Refusal noRoomForLetters() {
    return full("this source makes dead letters, and they have used their tenth of the queue");
  }

  private Refusal full(String reason) {
    lastPushback = new Pushback(reason, System.nanoTime());
    return new Refusal(Refusal.Kind.FULL, reason);
  }
}
