package io.headwater.storage.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

public final class StoreKeys {
  private static final byte SEGMENT = 'G';

  /** Derived tables have the slots from here on. */
  public static final int FIRST_DERIVED_SLOT = 1 << 13;

  private StoreKeys() {}

  public static byte[] destinations() {
    return new byte[] {'D'};
  }

  /** The prefix of the segment index's keys. */
  public static byte[] segments() {
    return new byte[] {SEGMENT};
  }

  /** The prefix of the ledgers' keys. */
  public static byte[] ledgers() {
    return new byte[] {'L'};
  }

  /** A key above every key of every family. */
  public static byte[] end() {
    return new byte[] {(byte) 0xFF};
  }

  /** A number as a key: big-endian, so that keys sort in numeric order. */
  public static byte[] number(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
  }

  /** The number that a key starts with: a segment's, a dead letter's, or format 1's sequence. */
  public static long number(byte[] key) {
    return ByteBuffer.wrap(key).getLong();
  }

  public static byte[] run(long segment, TableName table, long lastSequence) {
    byte[] name = table.name().getBytes(UTF_8);
    return ByteBuffer.allocate(2 * Long.BYTES + name.length + 1)
        .putLong(segment)
        .put(name)
        .put((byte) 0)
        .putLong(lastSequence)
        .array();
  }

  /** A key above a segment's runs, and below the next segment's. */
  public static byte[] endOfSegment(long segment) {
    return endOf(number(segment));
  }

  /** A key above every key that continues a prefix with text or a number. */
  public static byte[] endOf(byte[] prefix) {
    return ByteBuffer.allocate(prefix.length + 1).put(prefix).put(end()).array();
  }

  public static byte[] segment(long number) {
    return ByteBuffer.allocate(1 + Long.BYTES).put(SEGMENT).putLong(number).array();
  }

  public static byte[] ledger(@Nullable TableName table) {
    return ("L" + nameOrEmpty(table)).getBytes(UTF_8);
  }

  public static byte[] state(String namespace, String key) {
    return ("S" + namespace + "/" + key).getBytes(UTF_8);
  }

  /** The key for a destination's slot in a stored routing. */
  public static String destination(int slot) {
    return slot < FIRST_DERIVED_SLOT ? Integer.toString(slot) : Routing.DERIVED_KEY_PREFIX + slot;
  }

  /** How "no table" is stored. {@link TableName#parse} turns it back into null. */
  public static String nameOrEmpty(@Nullable TableName table) {
    return table == null ? "" : table.name();
  }
}
