package io.headwater.storage.database;

import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.storage.format.Extent;
import io.headwater.storage.format.Recipients;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.StoredSegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/**
 * Which segment holds which of a table's sequences. Thread-safe.
 *
 * <p>Commits add to the open segment, which is sealed when the log is flushed and so becomes one
 * file. What is stored of the index is only a cache: it is written with later commits, and {@link
 * IndexLoader} makes up for what is missing or stale.
 */
public final class SegmentIndex {
  /** Rewritten segments are numbered from here, so their keys lie above all that commits write. */
  public static final long FIRST_REWRITTEN = 1L << 62;

  private static final int MOST_SHARED_RECIPIENTS = 4096;

  private final NavigableMap<Long, List<Extent>> sealed = new TreeMap<>();
  private final Map<TableName, List<Extent>> byTable = new HashMap<>();
  private final Map<Recipients, Recipients> sharedRecipients = new HashMap<>();

  /** The segments whose stored extents are missing, or should be deleted. */
  private final Set<Long> unsaved = new HashSet<>();

  /** The sealed segments that no flush has been asked to write yet. */
  private final NavigableSet<Long> unflushed = new TreeSet<>();

  private final ReadWriteLock readers = new ReentrantReadWriteLock();
  private ExtentBuilder open = new ExtentBuilder(1);
  private long nextRewritten = FIRST_REWRITTEN;

  /** Ensures that new segments are numbered above this one. Call it before the first commit. */
  synchronized void skipPast(long segment) {
    if (segment >= FIRST_REWRITTEN) {
      nextRewritten = Math.max(nextRewritten, segment + 1);
    } else if (segment >= open.segment()) {
      open = new ExtentBuilder(segment + 1);
    }
  }

  public synchronized long openSegment() {
    return open.segment();
  }

  public synchronized long newRewrittenSegment() {
    return nextRewritten++;
  }

  /** Notes records that a commit has added to the open segment. */
  public synchronized void append(Change.Enqueue records, long firstSequence) {
    RecordGroup group = records.group();
    open.add(
        records.table(), firstSequence, group.count(), records.bytes(), group.envelope().routing());
  }

  public synchronized void seal() {
    List<Extent> extents = open.build();
    if (!extents.isEmpty()) {
      add(open.segment(), extents, false);
      markUnflushed(open.segment());
      open = new ExtentBuilder(open.segment() + 1);
    }
  }

  synchronized void markUnflushed(long segment) {
    unflushed.add(segment);
  }

  /** Hands over the sealed segments that are only in the log, to a flush that will write them. */
  public synchronized List<Long> takeUnflushed() {
    List<Long> taken = List.copyOf(unflushed);
    unflushed.clear();
    return taken;
  }

  /** The extents that are only in the log. */
  public synchronized List<Extent> inLog() {
    List<Extent> extents = open.build();
    unflushed.forEach(segment -> extents.addAll(between(segment, segment)));
    return extents;
  }

  public synchronized void add(long segment, List<Extent> extents, boolean isSaved) {
    if (sharedRecipients.size() > MOST_SHARED_RECIPIENTS) {
      sharedRecipients.clear();
    }
    List<Extent> kept = new ArrayList<>(extents.size());
    for (Extent extent : extents) {
      // A long backlog has many extents, so they share their name and recipient objects.
      List<Extent> siblings = byTable.computeIfAbsent(extent.table(), unused -> new ArrayList<>());
      TableName table = siblings.isEmpty() ? extent.table() : siblings.get(0).table();
      Recipients recipients = sharedRecipients.computeIfAbsent(extent.recipients(), same -> same);
      Extent shared =
          new Extent(segment, table, extent.first(), extent.last(), extent.bytes(), recipients);
      siblings.add(shared);
      kept.add(shared);
    }
    sealed.put(segment, kept);
    if (!isSaved) {
      unsaved.add(segment);
    }
  }

  /** Forgets segments. Their records may be deleted after {@link #awaitReaders}. */
  public synchronized void remove(long firstSegment, long lastSegment) {
    Map<Long, List<Extent>> removed = sealed.subMap(firstSegment, true, lastSegment, true);
    for (Extent extent : between(firstSegment, lastSegment)) {
      List<Extent> siblings = Objects.requireNonNull(byTable.get(extent.table()));
      siblings.remove(extent);
      if (siblings.isEmpty()) {
        byTable.remove(extent.table());
      }
    }
    unsaved.addAll(removed.keySet());
    removed.clear();
  }

  public synchronized List<Extent> between(long firstSegment, long lastSegment) {
    List<Extent> extents = new ArrayList<>();
    sealed.subMap(firstSegment, true, lastSegment, true).values().forEach(extents::addAll);
    return extents;
  }

  /** A table's extents in all segments, the open one too. */
  public synchronized List<Extent> of(TableName table) {
    List<Extent> extents = new ArrayList<>(byTable.getOrDefault(table, List.of()));
    extents.addAll(open.build(table));
    return extents;
  }

  /**
   * The first extent that holds a table's records at or after a sequence. If no sealed extent does,
   * it returns an endless extent in the open segment, which may hold no records.
   */
  synchronized Extent find(TableName table, long sequence) {
    Extent best = null;
    for (Extent extent : byTable.getOrDefault(table, List.of())) {
      if (extent.last() >= sequence && (best == null || extent.first() < best.first())) {
        best = extent;
      }
    }
    return best != null
        ? best
        : new Extent(
            open.segment(), table, sequence, Long.MAX_VALUE, 0, Recipients.of(Recipients.NOBODY));
  }

  public synchronized long sealedExtents() {
    return sealed.values().stream().mapToLong(List::size).sum();
  }

  /** The sealed extents' size before compression. */
  public synchronized long sealedBytes() {
    return sealed.values().stream().flatMap(List::stream).mapToLong(Extent::bytes).sum();
  }

  public synchronized int unsavedSegments() {
    return unsaved.size();
  }

  /** Adds unsaved index entries to a batch. If the batch fails, the store reloads the index. */
  public synchronized void saveIn(WriteBatch batch) throws RocksDBException {
    for (long segment : unsaved) {
      List<Extent> extents = sealed.get(segment);
      if (extents == null) {
        batch.delete(StoreKeys.segment(segment));
      } else {
        batch.put(StoreKeys.segment(segment), new StoredSegment(segment, extents).encode());
      }
    }
    unsaved.clear();
  }

  /** Hold this from a {@link #find} until its records are read, so that their file stays. */
  Lock readLock() {
    return readers.readLock();
  }

  /** Waits for the reads that may still use a removed segment. */
  @SuppressWarnings("LockNotBeforeTry") // Getting the lock is the whole point.
  void awaitReaders() {
    readers.writeLock().lock();
    readers.writeLock().unlock();
  }
}
