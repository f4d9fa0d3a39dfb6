package io.headwater.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.TableName;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The keys of the store. */
final class Keys {
  static final byte[] DESTINATIONS = {'D'};
  static final byte[] LEDGERS = {'L'};

  private Keys() {}

  /** A run's last sequence, or a dead letter's number. Big-endian, so that keys sort by it. */
  static byte[] number(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
  }

  static long number(byte[] key) {
    return ByteBuffer.wrap(key).getLong();
  }

  static byte[] ledger(@Nullable TableName table) {
    return ("L" + nameOrEmpty(table)).getBytes(UTF_8);
  }

  static byte[] state(String namespace, String key) {
    return ("S" + namespace + "/" + key).getBytes(UTF_8);
  }

  /** How "no table" is stored. {@link TableName#parse} turns it back into null. */
  static String nameOrEmpty(@Nullable TableName table) {
    return table == null ? "" : table.name();
  }
}
