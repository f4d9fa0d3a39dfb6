package io.headwater.storage;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A put or a delete, as read from one of RocksDB's files.
 *
 * @param version RocksDB's sequence number: of two entries for one key, the higher is the newer
 * @param value null for a delete
 */
record Entry(Frame kind, byte[] key, long version, byte @Nullable [] value) {
  /** Takes entries in a file's order. */
  @FunctionalInterface
  interface Sink {
    void accept(Entry entry) throws IOException;
  }

  /** The put of the value at a place, under the key that it names; null if it is damaged. */
  static @Nullable Entry put(byte[] bytes, int at, int size, long version) {
    Frame kind = Frame.kindOf(bytes, at, size);
    if (kind == null) {
      return null;
    }
    byte[] value = Arrays.copyOfRange(bytes, at, at + size);
    try {
      return new Entry(kind, keyOf(kind, value), version, value);
    } catch (DamagedValueException | RuntimeException notOurs) {
      return null;
    }
  }

  /** The delete of one of the only kinds that are deleted by key; or null. */
  static @Nullable Entry delete(byte[] key, long version) {
    if (key.length == Long.BYTES && key[0] == 0) {
      return new Entry(Frame.DEAD_LETTER, key, version, null);
    }
    if (key.length == 1 + Long.BYTES && key[0] == Keys.SEGMENTS[0]) {
      return new Entry(Frame.SEGMENT, key, version, null);
    }
    return key.length > 0 && key[0] == 'S' ? new Entry(Frame.STATE, key, version, null) : null;
  }

  @Nullable RunReader run() throws DamagedValueException {
    boolean isRun = kind == Frame.RUN || kind == Frame.FORMAT_1_RUN;
    return isRun && value != null ? new RunReader(value) : null;
  }

  /** The name of its column family. */
  String family() throws DamagedValueException {
    RunReader run = run();
    if (run != null) {
      return run.family();
    }
    return kind == Frame.DEAD_LETTER ? ColumnFamily.DEAD_LETTERS : ColumnFamily.META;
  }

  private static byte[] keyOf(Frame kind, byte[] value) throws DamagedValueException {
    return switch (kind) {
      case RUN, FORMAT_1_RUN -> new RunReader(value).key();
      case SEGMENT -> Keys.segment(kind.unwrap(value).varint());
      case LEDGER -> Keys.ledger(Ledger.decode(value).table());
      case DEAD_LETTER -> Keys.number(kind.unwrap(value).varint());
      case DESTINATIONS -> Keys.DESTINATIONS;
      case STATE -> {
        StoredState state = StoredState.decode(value);
        yield Keys.state(state.namespace(), state.key());
      }
      case INCIDENT, WITNESS, RESERVE ->
          throw new DamagedValueException(kind + " is not in the database");
    };
  }
}
