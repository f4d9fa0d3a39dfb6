package io.headwater.storage.quota;

import io.headwater.core.model.Priority;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.storage.commit.Store;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.database.SegmentIndex;
import io.headwater.storage.disk.DiskSpace;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.Extent;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.storage.ledger.DestinationSlots;
import io.headwater.storage.ledger.Ledger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.rocksdb.LiveFileMetaData;

/**
 * Chooses the records that {@code when_full: drop_oldest} gives up: the lowest priority first, then
 * the table that holds the most, then its oldest. It picks only what frees space.
 */
public final class DropPlanner {
  /** The most stretches kept for a table. A plan takes a small step, so the oldest are enough. */
  private static final int MOST_STRETCHES = 64;

  private final Store store;
  private final DiskSpace space;
  private final PriorityReserve reserve;
  private final boolean queueDrops;
  private final boolean isOn;
  private final List<DestinationRef> destinations;
  private volatile @Nullable TableName deadLetterTable;

  /** For each scope, the bytes that could be freed for a record of each priority. */
  private volatile Map<Scope, Map<Priority, Long>> droppable = Map.of();

  /** Whose backlog may be given up. */
  public enum Scope {
    /** Only the backlog of destinations that set {@code drop_oldest} themselves. */
    DESTINATIONS,
    QUEUE
  }

  /** A table's consecutive records, and about the bytes of disk that dropping them would free. */
  private record Stretch(long first, long last, double bytes, Priority priority) {
    Stretch joinedWith(Stretch other) {
      Priority higher = priority.compareTo(other.priority) > 0 ? priority : other.priority;
      return new Stretch(
          Math.min(first, other.first), Math.max(last, other.last), bytes + other.bytes, higher);
    }
  }

  /** One table's stretches of one priority, oldest first. */
  private static final class Candidate {
    final Ledger ledger;
    final Priority priority;
    final Deque<Stretch> stretches = new ArrayDeque<>();
    final List<SequenceRange> dropped = new ArrayList<>();
    double bytes;

    Candidate(Ledger ledger, Priority priority) {
      this.ledger = ledger;
      this.priority = priority;
    }

    /** Drops the oldest stretch, or a part if it is far too large. Returns the bytes freed. */
    double dropOldest(double wantedBytes) {
      Stretch oldest = stretches.remove();
      long records = oldest.last() - oldest.first() + 1;
      long taken =
          oldest.bytes() <= 2 * wantedBytes
              ? records
              : (long) Math.ceil(records * wantedBytes / oldest.bytes());
      double freed = oldest.bytes() * taken / records;
      if (taken < records) {
        stretches.addFirst(
            new Stretch(oldest.first() + taken, oldest.last(), oldest.bytes() - freed, priority));
      }
      long first = oldest.first();
      if (!dropped.isEmpty() && dropped.get(dropped.size() - 1).last() + 1 == first) {
        first = dropped.remove(dropped.size() - 1).first();
      }
      dropped.add(new SequenceRange(first, oldest.first() + taken - 1));
      bytes -= freed;
      return freed;
    }
  }

  public DropPlanner(
      Store store, PriorityReserve reserve, boolean queueDrops, List<DestinationRef> destinations) {
    this.store = store;
    this.space = store.space();
    this.reserve = reserve;
    this.queueDrops = queueDrops;
    this.destinations = destinations;
    this.isOn = queueDrops || destinations.stream().anyMatch(DestinationRef::dropsOldest);
  }

  public boolean isOn() {
    return isOn;
  }

  /** Spares the dead-letter table, which reports the drops, while it is small. */
  public void spare(@Nullable TableName deadLetterTable) {
    this.deadLetterTable = deadLetterTable;
  }

  public Priority priorityOf(TableName table, String route) {
    return reserve.priorities().of(table, route);
  }

  /** The bytes that could be dropped, as of the last {@link #refresh}. Any thread may ask. */
  long droppableBytes(Priority newRecords) {
    return droppableBytes(queueDrops ? Scope.QUEUE : Scope.DESTINATIONS, newRecords);
  }

  /** The droppable bytes. Zero if other programs filled the disk: they would take that room too. */
  public long droppableBytes(Scope scope, Priority newRecords) {
    return space.isDiskTheLimit() || store.isReadOnly()
        ? 0
        : droppable.getOrDefault(scope, Map.of()).getOrDefault(newRecords, 0L);
  }

  /** Reports nothing as droppable until the next refresh, so that senders are refused instead. */
  public void suspend() {
    droppable = Map.of();
  }

  public void refresh(RocksDatabase database) {
    Map<Scope, Map<Priority, Long>> counted = new EnumMap<>(Scope.class);
    for (Scope scope : Scope.values()) {
      Map<Priority, Long> bytes = new EnumMap<>(Priority.class);
      for (Candidate candidate : candidates(database, scope)) {
        for (Priority higher : EnumSet.range(candidate.priority, Priority.HIGH)) {
          bytes.merge(higher, (long) Math.ceil(candidate.bytes), Long::sum);
        }
      }
      counted.put(scope, bytes);
    }
    droppable = counted;
  }

  /** The changes that free about so many bytes for new records; none if nothing may be dropped. */
  public List<Change> plan(RocksDatabase database, Scope scope, Priority newRecords, long bytes) {
    DestinationSlots slots = store.slots();
    List<Candidate> candidates = candidates(database, scope);
    PriorityQueue<Candidate> victims =
        new PriorityQueue<>(
            Comparator.<Candidate, Priority>comparing(candidate -> candidate.priority)
                .thenComparingDouble(candidate -> -candidate.bytes));
    candidates.stream()
        .filter(one -> one.priority.compareTo(newRecords) <= 0)
        .forEach(victims::add);
    Priority lowest = victims.isEmpty() ? newRecords : victims.element().priority;
    for (double left = bytes; left > 0 && !victims.isEmpty(); ) {
      Candidate victim = victims.remove();
      if (victim.priority != lowest) {
        // The lower priority may have freed enough, which only a new measurement can tell.
        break;
      }
      left -= victim.dropOldest((double) bytes);
      if (!victim.stretches.isEmpty()) {
        victims.add(victim);
      } else if (victim.bytes >= 1) {
        // The table has more stretches than this plan knows of, and may still be the largest.
        break;
      }
    }
    List<Change> changes = new ArrayList<>();
    for (Candidate candidate : candidates) {
      dropping(slots, scope).forEach(slot -> addDiscards(changes, slots, slot, candidate));
    }
    return changes;
  }

  private void addDiscards(
      List<Change> changes, DestinationSlots slots, int slot, Candidate candidate) {
    String destination = slots.nameOf(slot);
    TableName table = Objects.requireNonNull(candidate.ledger.table());
    SequenceSet settled = candidate.ledger.account(slot).settled();
    for (SequenceRange range : candidate.dropped) {
      long first = settled.nextMissing(range.first());
      if (first <= range.last()) {
        SequenceRange rest = new SequenceRange(first, range.last());
        changes.add(
            new Change.Discard(
                destination, table, rest, Change.Discard.UNKNOWN, DiscardReason.OVERWRITTEN));
      }
    }
  }

  private Set<Integer> dropping(DestinationSlots slots, Scope scope) {
    if (scope == Scope.QUEUE) {
      return queueDrops ? slots.all() : Set.of();
    }
    return destinations.stream()
        .filter(DestinationRef::dropsOldest)
        .map(destination -> slots.slotOf(destination.name()))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private List<Candidate> candidates(RocksDatabase database, Scope scope) {
    Set<Integer> slots = dropping(store.slots(), scope);
    if (slots.isEmpty()) {
      return List.of();
    }
    SegmentIndex index = database.index();
    long fileBytes =
        database.files(ColumnFamily.RECORDS).stream().mapToLong(LiveFileMetaData::size).sum();
    double compression = fileBytes == 0 ? 1 : Math.min(1, fileBytes / (index.sealedBytes() + 1.0));
    List<Candidate> candidates = new ArrayList<>();
    for (Ledger ledger : store.ledgers().all()) {
      TableName table = ledger.table();
      if (table != null && !ledger.isDrained()) {
        candidates.addAll(candidatesOf(ledger, index.of(table), slots, compression));
      }
    }
    // Otherwise each drop would discard the row that reports the one before.
    double small = space.capacityBytes() / 10.0;
    candidates.removeIf(
        one -> Objects.equals(one.ledger.table(), deadLetterTable) && one.bytes < small);
    return candidates;
  }

  private Collection<Candidate> candidatesOf(
      Ledger ledger, List<Extent> extents, Set<Integer> slots, double compression) {
    List<Stretch> pieces = new ArrayList<>();
    extents.forEach(extent -> addPieces(pieces, extent, ledger, slots, compression));
    pieces.sort(Comparator.comparingLong(Stretch::first));
    Deque<Stretch> stretches = new ArrayDeque<>();
    for (Stretch piece : pieces) {
      Stretch next = piece;
      // A range is dropped whole, so interleaved records all take the highest of their priorities.
      while (!stretches.isEmpty() && stretches.getLast().last() >= next.first()) {
        next = stretches.removeLast().joinedWith(next);
      }
      stretches.add(next);
    }
    Map<Priority, Candidate> byPriority = new EnumMap<>(Priority.class);
    for (Stretch stretch : stretches) {
      if (stretch.bytes() > 0) {
        Candidate candidate =
            byPriority.computeIfAbsent(stretch.priority(), level -> new Candidate(ledger, level));
        if (candidate.stretches.size() < MOST_STRETCHES) {
          candidate.stretches.add(stretch);
        }
        candidate.bytes += stretch.bytes();
      }
    }
    return byPriority.values();
  }

  /** Cuts an extent where the other destinations begin to wait for its records too. */
  private void addPieces(
      List<Stretch> pieces, Extent extent, Ledger ledger, Set<Integer> slots, double compression) {
    IntPredicate waits = ledger.behind(extent.recipients(), extent.last());
    IntPredicate drops = slot -> slots.contains(slot) && waits.test(slot);
    IntPredicate keeps = slot -> !slots.contains(slot) && waits.test(slot);
    double bytesEach = compression * extent.bytes() / (extent.last() - extent.first() + 1);
    Priority priority = priorityOf(extent.table(), extent.recipients().route());
    long first = ledger.firstUnsettled(extent.first(), drops);
    while (first <= extent.last()) {
      long kept = ledger.firstUnsettled(first, keeps);
      long last =
          Math.min(extent.last(), kept > first ? kept - 1 : ledger.lastUnsettled(first, keeps));
      double bytes = kept > first ? bytesEach * ledger.unsettled(first, last, drops) : 0;
      pieces.add(new Stretch(first, last, bytes, priority));
      first = ledger.firstUnsettled(last + 1, drops);
    }
  }
}
