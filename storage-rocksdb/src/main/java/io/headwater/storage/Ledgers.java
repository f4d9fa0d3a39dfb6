package io.headwater.storage;

import io.headwater.core.model.TableName;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The durable ledgers, as of the last commit. The writer publishes; any thread reads.
 *
 * <p>Tables come and go for years, so past a bound the longest idle of the empty ones are
 * forgotten. Their ledgers stay on disk for their return, and here only their sums do.
 */
final class Ledgers {
  /** How many empty tables are remembered at the least. */
  static final int IDLE_TABLES = 512;

  private static final int FORGOTTEN_AT_ONCE = 64;

  private final int maxTables;
  private volatile Map<String, Ledger> byTable = new ConcurrentHashMap<>();

  /** The names in the order of their last commits. */
  private Set<String> byAge = new LinkedHashSet<>();

  private Map<Integer, Account> forgotten = new HashMap<>();
  private final HolderCounts forgottenTables = new HolderCounts();

  /** How many forgotten tables have a name with each hash. */
  private Map<Integer, Integer> forgottenNames = new HashMap<>();

  /** The witness's sums, over the forgotten ledgers too. */
  private long records;

  private long digest;

  Ledgers(int maxTables) {
    this.maxTables = maxTables;
  }

  synchronized void replaceWith(Ledgers other) {
    byTable = other.byTable;
    byAge = other.byAge;
    forgotten = other.forgotten;
    forgottenTables.replaceWith(other.forgottenTables);
    forgottenNames = other.forgottenNames;
    records = other.records;
    digest = other.digest;
  }

  /** An empty ledger for a table that is unknown or forgotten. */
  Ledger get(@Nullable TableName table) {
    Ledger ledger = byTable.get(Keys.nameOrEmpty(table));
    return ledger == null ? new Ledger(table) : ledger;
  }

  /** Whether a table may have a ledger that is only on disk. */
  synchronized boolean mayHaveForgotten(@Nullable TableName table) {
    String name = Keys.nameOrEmpty(table);
    return forgottenNames.containsKey(name.hashCode()) && !byTable.containsKey(name);
  }

  /** Whose tables the forgotten ones were. */
  HolderCounts forgottenTables() {
    return forgottenTables;
  }

  /** About what it would take to write every ledger that is in memory. */
  long storedBytes() {
    return all().stream()
        .mapToLong(
            one ->
                Keys.nameOrEmpty(one.table()).length()
                    + 48L * (1 + one.slots().size() + one.routesAhead()))
        .sum();
  }

  Collection<Ledger> all() {
    return byTable.values();
  }

  /** The size, before compression, of the records that some destination waits for. */
  long heldBytes() {
    return all().stream().mapToLong(Ledger::heldBytes).sum();
  }

  /** Whether some destination has yet to pass a sequence of the extent, its own or not. */
  boolean needs(Extent extent) {
    return get(extent.table()).unsettled(extent.first(), extent.last()) > 0;
  }

  /** About how many of the extents' bytes some destination waits for. */
  long waitingBytes(Collection<Extent> extents) {
    long bytes = 0;
    for (Extent extent : extents) {
      Ledger ledger = get(extent.table());
      long last = extent.last();
      long waiting = ledger.unsettled(extent.first(), last, ledger.behind(extent.audience(), last));
      bytes += (long) Math.ceil((double) extent.bytes() * waiting / (last - extent.first() + 1));
    }
    return bytes;
  }

  /** One consistent view of a destination's tables. */
  synchronized DestinationProgress standing(int slot) {
    return new DestinationProgress(
        all().stream()
            .sorted(Comparator.comparing(ledger -> Keys.nameOrEmpty(ledger.table())))
            .map(ledger -> ledger.progress(slot))
            .toList(),
        forgotten.getOrDefault(slot, new Account()).progress(null, 0));
  }

  synchronized Witness witness(long version) {
    return new Witness(version, records, digest);
  }

  /** {@code recalled} are the forgotten ledgers that some of these follow from. */
  synchronized void publish(Collection<Ledger> ledgers, Collection<Ledger> recalled) {
    for (Ledger old : recalled) {
      addToSums(old, -1);
      addToForgotten(old, -1);
    }
    for (Ledger ledger : ledgers) {
      String name = Keys.nameOrEmpty(ledger.table());
      Ledger old = byTable.put(name, ledger);
      if (old != null) {
        addToSums(old, -1);
      }
      addToSums(ledger, 1);
      byAge.remove(name);
      byAge.add(name);
    }
    if (byTable.size() >= maxTables + IDLE_TABLES + FORGOTTEN_AT_ONCE) {
      forgetIdle();
    }
  }

  private void forgetIdle() {
    Iterator<String> names = byAge.iterator();
    while (names.hasNext() && byTable.size() > maxTables + IDLE_TABLES) {
      String name = names.next();
      Ledger ledger = Objects.requireNonNull(byTable.get(name));
      if (ledger.table() != null && ledger.isEmpty()) {
        addToForgotten(ledger, 1);
        byTable.remove(name);
        names.remove();
      }
    }
  }

  private void addToSums(Ledger ledger, int sign) {
    records += sign * ledger.lastSequence();
    digest += sign * ledger.digest();
  }

  private void addToForgotten(Ledger ledger, int sign) {
    forgottenTables.add(ledger.holder(), sign);
    forgottenNames.merge(
        Keys.nameOrEmpty(ledger.table()).hashCode(),
        sign,
        (held, more) -> held + more == 0 ? null : held + more);
    for (int slot : ledger.slots()) {
      forgotten
          .computeIfAbsent(slot, unused -> new Account())
          .addCounts(ledger.account(slot), sign);
    }
  }
}
