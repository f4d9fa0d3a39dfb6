package io.headwater.core.testing;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Priority;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.PriorityMix;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A queue in memory that keeps the port's contract and no more: it has no shares, no limit on
 * tables and drops nothing. Thread-safe. Unless the gate holds it, a write is committed before the
 * call returns, so a test on one thread needs no other.
 *
 * <p>It counts record by record, and refuses a write whose count of {@code others} is wrong where a
 * queue on disk would believe it.
 */
public final class MemoryQueue implements RecordQueue {
  private static final long UNLIMITED = Long.MAX_VALUE;

  private final MemoryStore store;
  private final MemoryWriter writer;
  private final List<Consumer<TableName>> listeners = new CopyOnWriteArrayList<>();
  private volatile long capacityBytes = UNLIMITED;
  private volatile Priorities priorities = Priorities.NONE;
  private volatile UnaryOperator<List<Change>> extension = UnaryOperator.identity();
  private volatile @Nullable String pushback;

  public MemoryQueue(List<String> destinations) {
    this(new MemoryStore(destinations));
  }

  private MemoryQueue(MemoryStore store) {
    this.store = store;
    this.writer = new MemoryWriter(store, this::announce);
  }

  public CommitGate gate() {
    return writer;
  }

  /** Closes this queue, and returns one of the same capacity with only what was committed. */
  public MemoryQueue reopen() {
    close();
    MemoryQueue reopened = new MemoryQueue(store);
    reopened.setCapacity(capacityBytes);
    return reopened;
  }

  /** Refuses the writes that the gate holds, and all later ones. */
  public void close() {
    writer.close();
  }

  public boolean isWritable() {
    return writer.refusal() == null;
  }

  /** Admits nothing that would bring {@link #heldBytes} to this size. */
  public void setCapacity(long bytes) {
    capacityBytes = bytes;
  }

  /** The size of the dead letters, and of the records that some destination waits for. */
  public long heldBytes() {
    return store.backlogBytes() + store.letterBytes();
  }

  /** Forgets the records that every destination has settled. Until then they can be read. */
  public void trim() {
    store.trim();
  }

  public void prioritize(Priorities next) {
    if (!next.equals(priorities)) {
      priorities = next;
      store.tables().forEach(this::announce);
    }
  }

  /** Has every later write pass through a function, which may add changes to it. */
  public void extendWrites(UnaryOperator<List<Change>> added) {
    UnaryOperator<List<Change>> before = extension;
    extension = changes -> added.apply(before.apply(changes));
  }

  @Override
  public void admit(TableName table, Envelope envelope, long bytes) throws Refusal {
    requireRoom(bytes);
  }

  @Override
  public void admitDeadLetter(@Nullable TableName table, Sender sender, long bytes) throws Refusal {
    requireRoom(bytes);
  }

  @Override
  public boolean hasSpareRoomForDeadLetter(Sender sender, long bytes) {
    return hasRoom(2 * bytes);
  }

  @Override
  public boolean hasRoomForRejections() {
    return hasRoom(0) || store.letterBytes() <= capacityBytes / 10;
  }

  @Override
  public @Nullable String pushback() {
    return pushback;
  }

  @Override
  public CompletableFuture<Long> write(List<Change> changes) {
    return writer.submit(List.copyOf(extension.apply(changes)));
  }

  @Override
  public CompletableFuture<Long> writeForSender(List<Change> changes) {
    return write(changes);
  }

  @Override
  public List<QueuedRecord> read(
      TableName table, long fromSequence, int maxRecords, long maxBytes) {
    return store.read(table, fromSequence, maxRecords, maxBytes);
  }

  @Override
  public List<FiledDeadLetter> deadLetters(long afterNumber, int maxLetters, long maxBytes) {
    return store.deadLetters(afterNumber, maxLetters, maxBytes);
  }

  @Override
  public long lastDeadLetter() {
    return store.lastDeadLetter();
  }

  @Override
  public Map<String, byte[]> state(String namespace) {
    return store.state(namespace);
  }

  @Override
  public String destinationKey(String destination) {
    return store.keyOf(destination);
  }

  @Override
  public List<TableProgress> progress(String destination) {
    return store.progress(destination);
  }

  @Override
  public TableProgress progress(String destination, TableName table) {
    return store.progress(destination, table);
  }

  @Override
  public Priorities priorities() {
    return priorities;
  }

  @Override
  public PriorityMix mix(
      String destination, TableProgress progress, Priorities asked, long highFrom) {
    Set<String> highRoutes = new HashSet<>();
    SequenceSet high = SequenceSet.EMPTY;
    long firstLower = PriorityMix.NOWHERE;
    boolean hasNormal = false;
    for (Map.Entry<Routing, SequenceRange> span : store.spans(progress.table()).entrySet()) {
      String route = span.getKey().route();
      Priority priority = asked.of(progress.table(), route);
      long from = Math.max(span.getValue().first(), progress.ahead().getOrDefault(route, 0L) + 1);
      long first =
          progress
              .settled()
              .nextMissing(priority == Priority.HIGH ? Math.max(from, highFrom) : from);
      long last = Math.min(span.getValue().last(), progress.lastSequence());
      if (first > last || !span.getKey().isFor(destinationKey(destination))) {
        continue;
      }
      if (priority == Priority.HIGH) {
        highRoutes.add(route);
        high = high.with(new SequenceRange(first, last));
      } else {
        firstLower = Math.min(firstLower, first);
        hasNormal |= priority == Priority.NORMAL;
      }
    }
    boolean isLow = !hasNormal && firstLower != PriorityMix.NOWHERE;
    return new PriorityMix(highRoutes, high, firstLower, isLow ? Priority.LOW : Priority.NORMAL);
  }

  @Override
  public void onAppend(Consumer<TableName> listener) {
    listeners.add(listener);
  }

  private void announce(TableName table) {
    listeners.forEach(listener -> listener.accept(table));
  }

  private boolean hasRoom(long bytes) {
    return capacityBytes == UNLIMITED || heldBytes() + bytes < capacityBytes;
  }

  private void requireRoom(long bytes) throws Refusal {
    Refusal unwritable = writer.refusal();
    if (unwritable != null) {
      throw unwritable;
    }
    String reason = hasRoom(bytes) ? null : "the queue is full";
    pushback = reason;
    if (reason != null) {
      throw new Refusal(Refusal.Kind.FULL, reason);
    }
  }
}
