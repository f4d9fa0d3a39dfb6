package io.headwater.core.shape;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Refusal;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The owner of each table's flattened columns: the first field that gave the column's name. Several
 * fields can give one name, as {@code P+} and {@code P-} do, and need not meet in a record. Past
 * the bound, the widest table forgets its least recently used column. Thread-safe.
 */
final class FlatColumnOwners {
  private static final String NAMESPACE = "flat-columns";
  private static final long MAX_BYTES = 4L * Sizes.MB;

  private final @Nullable RecordQueue queue;
  private final Map<String, Map<String, FlatColumn>> byTable = new HashMap<>();

  /** The next write's changes, by key. Each is for a column in memory or in {@link #stored}. */
  private final Map<String, Change.SetState> unsaved = new HashMap<>();

  /** The keys that the store has, or may have. */
  private final Set<String> stored = new HashSet<>();

  private long bytes;
  private boolean isWriting;
  private boolean hasFailed;

  /** Keeps the owners only in memory. */
  FlatColumnOwners() {
    this.queue = null;
  }

  /** Loads the stored owners. Blocks. */
  FlatColumnOwners(RecordQueue queue) throws IOException {
    this.queue = queue;
    SideState.readEach(
        NAMESPACE,
        queue.state(NAMESPACE),
        (key, value) -> {
          ByteReader in = new ByteReader(value);
          put(in.text(), new FlatColumn(in.text(), in.text(), in.text()));
          stored.add(key);
        });
  }

  /**
   * Gives a row's columns to their fields, unless one belongs to another field.
   *
   * @param isReleased whether the route now renames or drops an owner, which frees its column
   */
  void claim(String table, List<FlatColumn> columns, Predicate<FlatColumn> isReleased)
      throws UnfitException {
    if (!columns.isEmpty() && take(table, columns, isReleased)) {
      // Write at once, so that the owners are stored before the cursor passes the row.
      writeUnlessFailing();
    }
  }

  /** Repeats a write that the queue refused. Blocks if there was such a write. */
  void save() throws IOException {
    try {
      write().join();
    } catch (CompletionException e) {
      throw new IOException("column names cannot be stored: " + Refusal.from(e).reason(), e);
    }
  }

  /** Claims the columns in memory, and returns whether any column is new. */
  private synchronized boolean take(
      String table, List<FlatColumn> columns, Predicate<FlatColumn> isReleased)
      throws UnfitException {
    Map<String, FlatColumn> owners = byTable.getOrDefault(table, Map.of());
    List<FlatColumn> fresh = new ArrayList<>(0);
    for (FlatColumn column : columns) {
      FlatColumn owner = owners.get(column.name());
      if (owner == null || !owner.isSameFieldAs(column)) {
        if (owner != null && !isReleased.test(owner)) {
          throw clash(owner, column);
        }
        fresh.add(column);
      }
    }
    for (FlatColumn column : fresh) {
      put(table, column);
      ByteWriter value = new ByteWriter(64).text(table).text(column.name());
      value.text(column.path()).text(column.keys());
      String key = key(table, column);
      unsaved.put(key, new Change.SetState(NAMESPACE, key, value.toArray()));
    }
    while (bytes > MAX_BYTES) {
      forgetOne();
    }
    return !fresh.isEmpty();
  }

  private void put(String table, FlatColumn column) {
    FlatColumn earlier =
        byTable
            .computeIfAbsent(table, unused -> new LinkedHashMap<>(4, 0.75f, true))
            .put(column.name(), column);
    bytes += earlier == null ? table.length() + column.bytes() : column.bytes() - earlier.bytes();
  }

  private void forgetOne() {
    String table =
        Collections.max(byTable.entrySet(), Comparator.comparingInt(one -> one.getValue().size()))
            .getKey();
    Iterator<FlatColumn> owners = Objects.requireNonNull(byTable.get(table)).values().iterator();
    FlatColumn oldest = owners.next();
    owners.remove();
    if (!owners.hasNext()) {
      byTable.remove(table);
    }
    bytes -= table.length() + oldest.bytes();
    String key = key(table, oldest);
    if (stored.contains(key)) {
      unsaved.put(key, new Change.SetState(NAMESPACE, key, null));
    } else {
      unsaved.remove(key);
    }
  }

  /** A refused write fails the writes behind it too, so only {@link #save} retries it. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void writeUnlessFailing() {
    synchronized (this) {
      if (hasFailed) {
        return;
      }
    }
    write();
  }

  /** Writes the unsaved changes, unless a write is under way. They then follow that write. */
  private CompletableFuture<?> write() {
    List<Change.SetState> changes;
    synchronized (this) {
      if (queue == null || isWriting || unsaved.isEmpty()) {
        return CompletableFuture.completedFuture(null);
      }
      isWriting = true;
      changes = List.copyOf(unsaved.values());
      stored.addAll(unsaved.keySet());
    }
    return queue
        .write(List.copyOf(changes))
        .whenComplete(
            (sequence, failure) -> {
              written(changes, failure != null);
              writeUnlessFailing();
            });
  }

  private synchronized void written(List<Change.SetState> changes, boolean failed) {
    isWriting = false;
    hasFailed = failed;
    for (Change.SetState change : changes) {
      if (!failed && unsaved.remove(change.key(), change) && change.value() == null) {
        stored.remove(change.key());
      }
    }
  }

  private static String key(String table, FlatColumn column) {
    return table + "/" + column.name();
  }

  private static UnfitException clash(FlatColumn owner, FlatColumn other) {
    // Advise the other path if this one is the column's name, which would rename both fields.
    String path = other.path().equals(other.name()) ? owner.path() : other.path();
    return new UnfitException(
        "flatten gives the column %s to the field %s, and gave it to the field %s"
                .formatted(
                    Text.quote(other.name()), Text.quote(other.path()), Text.quote(owner.path()))
            + " of an earlier record: give %s a column with rename in the route"
                .formatted(Text.quote(path)));
  }
}
