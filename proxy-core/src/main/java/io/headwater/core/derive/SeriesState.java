package io.headwater.core.derive;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A derived table's open windows or last sent values, and which of them the store lacks. Each is
 * kept in its stored form, which takes a fraction of the memory that objects would.
 */
final class SeriesState {
  /** The heap of an entry beside its key's and value's bytes: the map's node and four objects. */
  private static final int ENTRY_BYTES = 168;

  /** The frame, the lengths and the namespaces around a stored entry, roughly. */
  private static final int STORED_ENTRY_BYTES = 72;

  private final String namespace;

  /** In the order of their last use. */
  private final Map<String, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

  /** The changed entries. A key that is to be deleted has none. */
  private final Map<String, @Nullable Entry> unsaved = new LinkedHashMap<>();

  private long bytes;
  private long unsavedBytes;

  /** One series' value. The times are those of an open window, and are not stored. */
  static final class Entry {
    private byte[] value = {};
    private boolean isStored;
    long closesNanos;
    long latestCloseNanos;

    byte[] value() {
      return value;
    }
  }

  /** Reads a table's stored state. Blocks. */
  static SeriesState load(TableName table, RecordQueue queue) throws IOException {
    return new SeriesState(table, queue.state(namespaceOf(table)));
  }

  SeriesState(TableName table, Map<String, byte[]> stored) {
    this.namespace = namespaceOf(table);
    stored.forEach(
        (key, value) -> {
          Entry entry = new Entry();
          entry.value = value;
          entry.isStored = true;
          entries.put(key, entry);
          bytes += memoryOf(key, value);
        });
  }

  @Nullable Entry get(String key) {
    return entries.get(key);
  }

  Entry put(String key, byte[] value) {
    Entry entry = entries.get(key);
    if (entry == null) {
      entry = new Entry();
      // If its deletion is pending, the store still has the key.
      entry.isStored = unsaved.containsKey(key);
      entries.put(key, entry);
      bytes += memoryOf(key, entry.value);
    }
    forgetUnsaved(key);
    bytes += value.length - entry.value.length;
    entry.value = value;
    addUnsaved(key, entry);
    return entry;
  }

  /** Removes an entry, and returns its value. */
  byte[] remove(String key) {
    Entry entry = Objects.requireNonNull(entries.remove(key));
    bytes -= memoryOf(key, entry.value);
    forgetUnsaved(key);
    if (entry.isStored) {
      addUnsaved(key, null);
    }
    return entry.value;
  }

  /** The key of the entry that has gone unused for longest. There must be one. */
  String idlest() {
    return entries.keySet().iterator().next();
  }

  /** Visits the entries. The action may not call this class. */
  void forEach(BiConsumer<String, Entry> action) {
    entries.forEach(action);
  }

  int size() {
    return entries.size();
  }

  /** The heap that the entries take, roughly. */
  long bytes() {
    return bytes;
  }

  long unsavedBytes() {
    return unsavedBytes;
  }

  /** Hands over the unsaved entries. If their write fails, this state must be dropped. */
  void drainTo(List<Change> changes) {
    unsaved.forEach(
        (key, entry) -> {
          changes.add(new Change.SetState(namespace, key, entry == null ? null : entry.value));
          if (entry != null) {
            entry.isStored = true;
          }
        });
    unsaved.clear();
    unsavedBytes = 0;
  }

  private void addUnsaved(String key, @Nullable Entry entry) {
    unsaved.put(key, entry);
    unsavedBytes += storedSizeOf(key, entry);
  }

  private void forgetUnsaved(String key) {
    if (unsaved.containsKey(key)) {
      unsavedBytes -= storedSizeOf(key, unsaved.remove(key));
    }
  }

  private static String namespaceOf(TableName table) {
    return "derived." + table;
  }

  private static long storedSizeOf(String key, @Nullable Entry entry) {
    return STORED_ENTRY_BYTES + 2L * key.length() + (entry == null ? 0 : entry.value.length);
  }

  private static long memoryOf(String key, byte[] value) {
    return ENTRY_BYTES + key.length() + (long) value.length;
  }
}
