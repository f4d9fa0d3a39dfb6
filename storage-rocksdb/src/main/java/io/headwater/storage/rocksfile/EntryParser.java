package io.headwater.storage.rocksfile;

import io.headwater.storage.format.ValueFrame;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the entries of a write batch or of a data block, and finds its way on after damage.
 *
 * <p>A payload may hold what looks like a stored value. So a value that is found by searching
 * counts only if sound puts lead from it exactly to the list's end. A forged one cannot do that:
 * the checksum of the real value around it is in the way, and a sender cannot foresee that.
 */
abstract class EntryParser {
  /** A search gives up after checking this many times the list's size. */
  private static final int SEARCH_EFFORT = 64;

  final byte[] bytes;
  final int end;
  private final List<FileEntry> entries = new ArrayList<>();
  private int damaged;

  enum Action {
    PUT,
    DELETE,
    OTHER
  }

  /** An entry's layout. Its value, if any, is from {@code valueAt} to {@code next}. */
  record Layout(Action action, byte[] key, int valueAt, int next) {}

  EntryParser(byte[] bytes, int end) {
    this.bytes = bytes;
    this.end = end;
  }

  /** Parses an entry's layout. Throws a RuntimeException if the bytes are not an entry. */
  abstract Layout parse(ByteBuffer in, byte[] previousKey);

  /** The version of the entry with this value offset and this index in the list. */
  abstract long versionAt(int valueAt, int index);

  /** Whether the list's entries end at this offset. */
  abstract boolean endsAt(int at);

  /** Reads entries from an offset. Set {@code search} only if the list's true end is known. */
  final void read(int start, boolean search) {
    byte[] previousKey = new byte[0];
    int at = start;
    while (at < end && !endsAt(at)) {
      Layout layout = layoutAt(at, previousKey);
      if (layout == null || !take(layout)) {
        damaged++;
        // If the entry's length and the value's own agree, reading can go on after the value.
        if (layout == null
            || ValueFrame.claimedSize(bytes, layout.valueAt(), end)
                != layout.next() - layout.valueAt()) {
          if (search) {
            searchFrom(at);
          }
          return;
        }
      }
      previousKey = layout.key();
      at = layout.next();
    }
  }

  /**
   * Hands over what was read, and returns the number of damaged values.
   *
   * @param suspect the list fails its checksum. Unless a value explains that, a delete's key may be
   *     what is wrong, and would delete something else.
   */
  final int drainTo(FileEntry.Sink sink, boolean suspect) throws IOException {
    for (FileEntry entry : entries) {
      if (entry.value() != null || !suspect || damaged > 0) {
        sink.accept(entry);
      }
    }
    return damaged;
  }

  /** Adds an entry to the list. Returns false for a put whose value is damaged. */
  private boolean take(Layout layout) {
    FileEntry entry =
        switch (layout.action()) {
          case PUT -> putAt(layout.valueAt(), layout.next(), entries.size());
          case DELETE ->
              FileEntry.delete(layout.key(), versionAt(layout.valueAt(), entries.size()));
          case OTHER -> null;
        };
    if (entry != null) {
      entries.add(entry);
    }
    return entry != null || layout.action() != Action.PUT;
  }

  private void searchFrom(int start) {
    long effort = (long) SEARCH_EFFORT * end;
    for (int at = start; at < end && effort > 0; at++) {
      int size = ValueFrame.claimedSize(bytes, at, end);
      FileEntry first = size > 0 ? putAt(at, at + size, entries.size()) : null;
      effort -= Math.max(size, 0);
      if (first != null) {
        List<FileEntry> chain = new ArrayList<>(List.of(first));
        int reached = follow(chain, at + size);
        if (endsAt(reached)) {
          entries.addAll(chain);
          return;
        }
        at = reached - 1;
      }
    }
  }

  /** Adds the sound puts that follow, and returns where they stop. */
  private int follow(List<FileEntry> chain, int start) {
    int at = start;
    while (!endsAt(at)) {
      Layout layout = layoutAt(at, chain.get(chain.size() - 1).key());
      if (layout == null || layout.action() != Action.PUT) {
        break;
      }
      FileEntry entry = putAt(layout.valueAt(), layout.next(), entries.size() + chain.size());
      if (entry == null || !Arrays.equals(entry.key(), layout.key())) {
        break;
      }
      chain.add(entry);
      at = layout.next();
    }
    return at;
  }

  private @Nullable FileEntry putAt(int valueAt, int next, int index) {
    return FileEntry.put(bytes, valueAt, next - valueAt, versionAt(valueAt, index));
  }

  private @Nullable Layout layoutAt(int at, byte[] previousKey) {
    try {
      return parse(ByteBuffer.wrap(bytes, at, end - at), previousKey);
    } catch (RuntimeException malformed) {
      return null;
    }
  }
}
