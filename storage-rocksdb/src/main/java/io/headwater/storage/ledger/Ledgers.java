package io.headwater.storage.ledger;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.TableProgress;
import io.headwater.storage.format.Extent;
import io.headwater.storage.format.LastCommitMarker;
import io.headwater.storage.format.StoreKeys;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The durable ledgers, as of the last commit. The writer thread publishes them, and any thread may
 * read them.
 *
 * <p>Tables come and go for years, so past a bound the longest idle of the empty ones are
 * forgotten. Their ledgers stay on disk for their return, and only their summed counts stay in
 * memory.
 */
public final class Ledgers {
  /** How many empty tables are remembered at the least. */
  public static final int IDLE_TABLES = 512;

  private static final int FORGOTTEN_AT_ONCE = 64;

  private final int maxTables;
  private volatile Map<String, Ledger> byTable = new ConcurrentHashMap<>();

  /** The tables' names, in the order of their last commits. */
  private Set<String> byAge = new LinkedHashSet<>();

  private Map<Integer, DestinationAccount> forgotten = new HashMap<>();
  private final ShareCounts forgottenTables = new ShareCounts();

  /** How many forgotten tables have a name with each hash. */
  private Map<Integer, Integer> forgottenNames = new HashMap<>();

  /** The sums for the {@link LastCommitMarker}, over the forgotten ledgers too. */
  private long records;

  private long digest;

  public Ledgers(int maxTables) {
    this.maxTables = maxTables;
  }

  public synchronized void replaceWith(Ledgers other) {
    byTable = other.byTable;
    byAge = other.byAge;
    forgotten = other.forgotten;
    forgottenTables.replaceWith(other.forgottenTables);
    forgottenNames = other.forgottenNames;
    records = other.records;
    digest = other.digest;
  }

  /** A table's ledger, or an empty one if the table is unknown or forgotten. */
  public Ledger get(@Nullable TableName table) {
    Ledger ledger = byTable.get(StoreKeys.nameOrEmpty(table));
    return ledger == null ? new Ledger(table) : ledger;
  }

  /** Whether a table may have a ledger that is only on disk. */
  public synchronized boolean mayHaveForgotten(@Nullable TableName table) {
    String name = StoreKeys.nameOrEmpty(table);
    return forgottenNames.containsKey(name.hashCode()) && !byTable.containsKey(name);
  }

  /** How many of the forgotten tables each sender began. */
  public ShareCounts forgottenTables() {
    return forgottenTables;
  }

  /** About how many bytes the ledgers in memory take when they are stored. */
  public long storedBytes() {
    long bytes = 0;
    for (Ledger one : all()) {
      bytes += StoreKeys.nameOrEmpty(one.table()).length();
      bytes += 48L * (1 + one.slots().size() + one.routesAhead());
    }
    return bytes;
  }

  public Collection<Ledger> all() {
    return byTable.values();
  }

  /** The size, before compression, of the records that some destination waits for. */
  public long heldBytes() {
    return all().stream().mapToLong(Ledger::heldBytes).sum();
  }

  /** Whether some destination has yet to pass a sequence of the extent, its own or not. */
  public boolean needs(Extent extent) {
    return get(extent.table()).unsettled(extent.first(), extent.last()) > 0;
  }

  /** About how many of the extents' bytes some destination waits for. */
  public long waitingBytes(Collection<Extent> extents) {
    long bytes = 0;
    for (Extent extent : extents) {
      Ledger ledger = get(extent.table());
      long last = extent.last();
      long waiting =
          ledger.unsettled(extent.first(), last, ledger.behind(extent.recipients(), last));
      bytes += (long) Math.ceil((double) extent.bytes() * waiting / (last - extent.first() + 1));
    }
    return bytes;
  }

  /** One consistent view of a destination's tables. */
  public synchronized DestinationProgress progress(int slot) {
    return new DestinationProgress(
        all().stream()
            .sorted(Comparator.comparing(ledger -> StoreKeys.nameOrEmpty(ledger.table())))
            .map(ledger -> ledger.progress(slot))
            .toList(),
        forgotten.getOrDefault(slot, new DestinationAccount()).progress(null, 0));
  }

  public synchronized LastCommitMarker marker(long version) {
    return new LastCommitMarker(version, records, digest);
  }

  /** Publishes a commit's ledgers. {@code recalled} are the forgotten ones that they replace. */
  public synchronized void publish(Collection<Ledger> ledgers, Collection<Ledger> recalled) {
    for (Ledger old : recalled) {
      addToSums(old, -1);
      addToForgotten(old, -1);
    }
    for (Ledger ledger : ledgers) {
      String name = StoreKeys.nameOrEmpty(ledger.table());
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
    forgottenTables.add(ledger.shareKey(), sign);
    int nameHash = StoreKeys.nameOrEmpty(ledger.table()).hashCode();
    forgottenNames.merge(nameHash, sign, (held, more) -> held + more == 0 ? null : held + more);
    for (int slot : ledger.slots()) {
      forgotten
          .computeIfAbsent(slot, unused -> new DestinationAccount())
          .addCounts(ledger.account(slot), sign);
    }
  }

  /**
   * How far one destination is with all tables, at one moment.
   *
   * @param idle the summed counts of the empty tables that are no longer listed
   */
  public record DestinationProgress(List<TableProgress> tables, TableProgress idle) {}
}
