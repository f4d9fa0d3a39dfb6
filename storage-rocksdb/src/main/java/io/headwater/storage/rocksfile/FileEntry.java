package io.headwater.storage.rocksfile;

import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.RunReader;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.StoredState;
import io.headwater.storage.format.ValueFrame;
import io.headwater.storage.ledger.Ledger;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A put or a delete, as read from one of RocksDB's files.
 *
 * @param version RocksDB's sequence number: of two entries for one key, the higher is the newer
 * @param value null for a delete
 */
public record FileEntry(ValueFrame kind, byte[] key, long version, byte @Nullable [] value) {
  /** Takes entries in a file's order. */
  @FunctionalInterface
  public interface Sink {
    void accept(FileEntry entry) throws IOException;
  }

  /** The put of the value at an offset, under the key that it names; null if it is damaged. */
  public static @Nullable FileEntry put(byte[] bytes, int at, int size, long version) {
    ValueFrame kind = ValueFrame.kindOf(bytes, at, size);
    if (kind == null) {
      return null;
    }
    byte[] value = Arrays.copyOfRange(bytes, at, at + size);
    try {
      return new FileEntry(kind, keyOf(kind, value), version, value);
    } catch (DamagedValueException | RuntimeException notOurs) {
      return null;
    }
  }

  /** A delete of a dead letter, a segment or side state. Null for other keys: none is deleted. */
  public static @Nullable FileEntry delete(byte[] key, long version) {
    if (key.length == Long.BYTES && key[0] == 0) {
      return new FileEntry(ValueFrame.DEAD_LETTER, key, version, null);
    }
    if (key.length == 1 + Long.BYTES && key[0] == StoreKeys.segments()[0]) {
      return new FileEntry(ValueFrame.SEGMENT, key, version, null);
    }
    return key.length > 0 && key[0] == 'S'
        ? new FileEntry(ValueFrame.STATE, key, version, null)
        : null;
  }

  public @Nullable RunReader run() throws DamagedValueException {
    boolean isRun = kind == ValueFrame.RUN || kind == ValueFrame.FORMAT_1_RUN;
    return isRun && value != null ? new RunReader(value) : null;
  }

  /** The name of the entry's column family. */
  public String family() throws DamagedValueException {
    RunReader run = run();
    if (run != null) {
      return run.family();
    }
    return kind == ValueFrame.DEAD_LETTER ? ColumnFamily.DEAD_LETTERS : ColumnFamily.META;
  }

  private static byte[] keyOf(ValueFrame kind, byte[] value) throws DamagedValueException {
    return switch (kind) {
      case RUN, FORMAT_1_RUN -> new RunReader(value).key();
      case SEGMENT -> StoreKeys.segment(kind.unwrap(value).varint());
      case LEDGER -> StoreKeys.ledger(Ledger.decode(value).table());
      case DEAD_LETTER -> StoreKeys.number(kind.unwrap(value).varint());
      case DESTINATIONS -> StoreKeys.destinations();
      case STATE -> {
        StoredState state = StoredState.decode(value);
        yield StoreKeys.state(state.namespace(), state.key());
      }
      case INCIDENT, LAST_COMMIT, RESERVE ->
          throw new DamagedValueException(kind + " is not in the database");
    };
  }
}
