package io.headwater.storage;

import io.headwater.core.model.ByteReader;
import io.headwater.core.model.ByteWriter;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The wrapping of every stored value: a mark, a kind, a length, the body and a checksum. A body
 * names its own key, so a value found in a damaged file is enough to put it back.
 */
enum Frame {
  RUN('R'),
  LEDGER('L'),
  DEAD_LETTER('X'),
  STATE('S'),
  DESTINATIONS('D');

  private static final int MARK = 0xB7485700;
  private static final int HEADER_BYTES = 8;
  private static final int CHECKSUM_BYTES = 4;

  private final int markAndKind;

  Frame(char kind) {
    this.markAndKind = MARK | kind;
  }

  /** The value for a body given in parts. */
  byte[] wrap(ByteWriter... parts) {
    int length = 0;
    for (ByteWriter part : parts) {
      length += part.size();
    }
    ByteBuffer value = ByteBuffer.allocate(HEADER_BYTES + length + CHECKSUM_BYTES);
    value.putInt(markAndKind).putInt(length);
    for (ByteWriter part : parts) {
      value.put(part.view());
    }
    return value.putInt(checksum(value.array())).array();
  }

  /** The body of a value of this kind. */
  ByteReader unwrap(byte[] value) throws DamagedValueException {
    ByteBuffer bytes = ByteBuffer.wrap(value);
    int length = value.length - HEADER_BYTES - CHECKSUM_BYTES;
    if (length < 0
        || bytes.getInt() != markAndKind
        || bytes.getInt() != length
        || bytes.getInt(HEADER_BYTES + length) != checksum(value)) {
      throw new DamagedValueException("a stored value of kind " + this + " fails its checksum");
    }
    return new ByteReader(bytes.limit(HEADER_BYTES + length));
  }

  private static int checksum(byte[] value) {
    CRC32C crc = new CRC32C();
    crc.update(value, 0, value.length - CHECKSUM_BYTES);
    return (int) crc.getValue();
  }
}
