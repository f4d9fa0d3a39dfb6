package io.headwater.core.format;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;

/** Records that are stretches of the payload itself, and so are not copied. */
public final class PayloadSlices implements PayloadRecords {
  private final byte[] bytes;

  /** The records' places, as varints: ints would outgrow a large request of tiny records. */
  private final ByteWriter gapsAndLengths = new ByteWriter(8);

  private int count;
  private int lastEnd;

  public PayloadSlices(byte[] bytes) {
    this.bytes = bytes;
  }

  /** One record, made of the first {@code length} bytes. */
  public static PayloadSlices first(byte[] bytes, int length) {
    PayloadSlices records = new PayloadSlices(bytes);
    records.add(0, length);
    return records;
  }

  public void add(int start, int end) {
    gapsAndLengths.varint(start - lastEnd).varint(end - start);
    lastEnd = end;
    count++;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public <E extends Exception> void forEach(Visitor<E> visitor) throws E {
    ByteReader offsets = new ByteReader(gapsAndLengths.view());
    int offset = 0;
    while (offsets.hasMore()) {
      offset += (int) offsets.varint();
      int length = (int) offsets.varint();
      visitor.visit(bytes, offset, length);
      offset += length;
    }
  }
}
