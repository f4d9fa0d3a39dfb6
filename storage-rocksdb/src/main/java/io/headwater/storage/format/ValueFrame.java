package io.headwater.storage.format;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The wrapping of every stored value: a mark, a kind, a length, the body and a checksum. A body
 * names its own key, so a value found in a damaged file is enough to put it back.
 */
public enum ValueFrame {
  RUN('Q'),
  FORMAT_1_RUN('R'),
  SEGMENT('G'),
  RESERVE('V'),
  LEDGER('L'),
  DEAD_LETTER('X'),
  STATE('S'),
  DESTINATIONS('D'),
  INCIDENT('I'),
  LAST_COMMIT('W');

  private static final int MARK = 0xB7485700;
  private static final int HEADER_BYTES = 8;
  private static final int CHECKSUM_BYTES = 4;

  private final int markAndKind;

  ValueFrame(char kind) {
    this.markAndKind = MARK | kind;
  }

  public byte[] wrap(ByteWriter body) {
    return wrap(List.of(body.view()));
  }

  /** Whether a value starts with this kind's mark. The checksum is not checked. */
  boolean marks(byte[] value) {
    return value.length >= Integer.BYTES && ByteBuffer.wrap(value).getInt() == markAndKind;
  }

  /** The value for a body given in parts. */
  byte[] wrap(List<ByteBuffer> parts) {
    int length = 0;
    for (ByteBuffer part : parts) {
      length += part.remaining();
    }
    ByteBuffer value = ByteBuffer.allocate(HEADER_BYTES + length + CHECKSUM_BYTES);
    value.putInt(markAndKind).putInt(length);
    parts.forEach(value::put);
    return value.putInt(checksum(value.array(), 0, value.capacity())).array();
  }

  /** The body of a value of this kind. */
  public ByteReader unwrap(byte[] value) throws DamagedValueException {
    if (kindOf(value, 0, value.length) != this) {
      throw new DamagedValueException("a stored value of kind " + this + " fails its checksum");
    }
    int length = value.length - HEADER_BYTES - CHECKSUM_BYTES;
    return new ByteReader(ByteBuffer.wrap(value, HEADER_BYTES, length));
  }

  /** The sound value of this kind that starts at an offset, or null. */
  public byte @Nullable [] soundValueAt(byte[] bytes, int at) {
    int size = claimedSize(bytes, at, bytes.length);
    boolean isSound = size > 0 && kindOf(bytes, at, size) == this;
    return isSound ? Arrays.copyOfRange(bytes, at, at + size) : null;
  }

  /** The size in the header of a value at an offset, or -1 if none starts there or it overruns. */
  public static int claimedSize(byte[] bytes, int at, int end) {
    int room = end - at - HEADER_BYTES - CHECKSUM_BYTES;
    if (room < 0 || bytes[at] != (byte) (MARK >>> 24)) {
      return -1;
    }
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    int length = buffer.getInt(at + Integer.BYTES);
    boolean fits = (buffer.getInt(at) & ~0xFF) == MARK && length >= 0 && length <= room;
    return fits ? HEADER_BYTES + length + CHECKSUM_BYTES : -1;
  }

  /** The kind of the value with this offset and size, or null if it is not sound. */
  public static @Nullable ValueFrame kindOf(byte[] bytes, int at, int size) {
    if (claimedSize(bytes, at, at + size) != size) {
      return null;
    }
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    for (ValueFrame kind : values()) {
      if (kind.markAndKind == buffer.getInt(at)) {
        return checksum(bytes, at, size) == buffer.getInt(at + size - CHECKSUM_BYTES) ? kind : null;
      }
    }
    return null;
  }

  /** The checksum that the value at an offset should end in. */
  private static int checksum(byte[] bytes, int at, int size) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, at, size - CHECKSUM_BYTES);
    return (int) crc.getValue();
  }
}
