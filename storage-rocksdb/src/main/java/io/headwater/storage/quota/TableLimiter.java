package io.headwater.storage.quota;

import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.ledger.Ledger;
import io.headwater.storage.ledger.Ledgers;
import io.headwater.storage.ledger.ShareCounts;
import io.headwater.storage.ledger.ShareKey;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the number of tables. A table has a permit while it holds records or dead letters, and the
 * permit counts towards the share of the sender that took it. Thread-safe.
 */
final class TableLimiter {
  private static final int TABLES_FOR_ANYONE = 16;

  /** The quota that each table needs: it adds a ledger to commits and an extent to segments. */
  private static final int QUOTA_FOR_A_TABLE = 192 * Sizes.KB;

  /** How long a new table keeps its permit while empty, until its first write is synced. */
  private static final long FIRST_WRITE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** The most forgotten tables. Their ledgers stay for good, and salvage loads them all. */
  static final int MOST_FORGOTTEN = 30_000;

  private final int maxTables;
  private final Ledgers ledgers;
  private final LongSupplier nanoClock;
  private final long firstWriteNanos;
  private final Map<TableName, Permit> permits = new ConcurrentHashMap<>();
  private final Set<TableName> reserved = new HashSet<>();
  private final ShareCounts held = new ShareCounts();

  /** Whether a permit may be reclaimable. It spares each refused message a scan of all permits. */
  private volatile boolean mayHaveEmptied;

  private long reclaimedNanos;

  /** {@code before} is the table's ledger when it got the permit, or null if it had a backlog. */
  private record Permit(ShareKey owner, long sinceNanos, @Nullable Ledger before) {}

  TableLimiter(QueueSettings settings, Ledgers ledgers, LongSupplier nanoClock) {
    this.maxTables = (int) Math.min(settings.maxTables(), settings.maxBytes() / QUOTA_FOR_A_TABLE);
    this.ledgers = ledgers;
    this.nanoClock = nanoClock;
    this.firstWriteNanos = FIRST_WRITE_NANOS + settings.commitDelay().toNanos();
    reclaimEmpty();
  }

  /** Gives these tables permanent permits, which count towards no sender's share. */
  synchronized void reserve(Collection<TableName> tables) {
    for (TableName table : tables) {
      reserved.add(table);
      remove(table);
      put(table, new Permit(ShareKey.NOBODY, 0, null));
    }
  }

  /** Notes that a table may be empty. Call it after settling records or removing dead letters. */
  void settled() {
    mayHaveEmptied = true;
  }

  void require(TableName table, Sender sender) throws Refusal {
    if (!permits.containsKey(table)) {
      take(table, ShareKey.of(sender));
    }
  }

  private synchronized void take(TableName table, ShareKey owner) throws Refusal {
    requireNameLeft(table, owner);
    long nowNanos = nanoClock.getAsLong();
    if (!hasPermitFor(owner) && (mayHaveEmptied || nowNanos - reclaimedNanos > firstWriteNanos)) {
      reclaimEmpty();
    }
    if (permits.containsKey(table)) {
      return;
    }
    if (!hasPermitFor(owner)) {
      String limit =
          permits.size() >= maxTables
              ? "the queue has its limit of "
              : "this sender has begun its share of the ";
      String keys = "queue.max_tables, and one for each 192KB of queue.max_size";
      throw noPlace(table, limit + maxTables + " tables (" + keys + ")");
    }
    put(table, new Permit(owner, nowNanos, ledgers.get(table)));
  }

  private void requireNameLeft(TableName table, ShareKey owner) throws Refusal {
    ShareCounts used = ledgers.forgottenTables();
    if (!ShareKey.mayTake(
            1, MOST_FORGOTTEN - used.all(), used.ofOrigin(owner), used.ofDevice(owner))
        && ledgers.get(table).slots().isEmpty()
        && !ledgers.mayHaveForgotten(table)) {
      String reason =
          "this sender has used its share of the %s names that a queue keeps for good;"
              + " name the table exactly in a route";
      throw noPlace(table, reason.formatted(MOST_FORGOTTEN));
    }
  }

  private static Refusal noPlace(TableName table, String why) {
    return new Refusal(Refusal.Kind.NO_TABLE, "no place for the new table " + table + ": " + why);
  }

  private boolean hasPermitFor(ShareKey owner) {
    int left = maxTables - permits.size();
    long ofOrigin = held.ofOrigin(owner);
    return left > 0
        && (ofOrigin < TABLES_FOR_ANYONE
            || ShareKey.mayTake(1, left, ofOrigin, held.ofDevice(owner)));
  }

  /** Takes back the permits of empty tables. It runs only when a new table lacks one. */
  private synchronized void reclaimEmpty() {
    mayHaveEmptied = false;
    reclaimedNanos = nanoClock.getAsLong();
    permits.forEach(
        (table, permit) -> {
          if (!reserved.contains(table) && isEmptyAgain(ledgers.get(table), permit)) {
            remove(table);
          }
        });
    for (Ledger ledger : ledgers.all()) {
      TableName table = ledger.table();
      if (table != null && !ledger.isEmpty() && !permits.containsKey(table)) {
        put(table, new Permit(ledger.shareKey(), 0, null));
      }
    }
  }

  private boolean isEmptyAgain(Ledger now, Permit permit) {
    Ledger before = permit.before();
    return now.isEmpty()
        && (before == null
            || before.digest() != now.digest()
            || reclaimedNanos - permit.sinceNanos() > firstWriteNanos);
  }

  private void put(TableName table, Permit permit) {
    permits.put(table, permit);
    held.add(permit.owner(), 1);
  }

  private void remove(TableName table) {
    Permit permit = permits.remove(table);
    if (permit != null) {
      held.add(permit.owner(), -1);
    }
  }
}
