package io.headwater.core.decode;

import io.headwater.core.model.ByteReader;
import io.headwater.core.model.ByteWriter;

/** The records found in one payload, as places in an array of bytes. */
public final class Records {
  private final byte[] bytes;

  /** Varints, since a large request of tiny records would outgrow itself in plain ints. */
  private final ByteWriter gapsAndLengths = new ByteWriter(8);

  private int count;
  private int lastEnd;

  /** Takes one record's bytes. */
  @FunctionalInterface
  public interface Visitor {
    void visit(byte[] from, int offset, int length);
  }

  Records(byte[] bytes) {
    this.bytes = bytes;
  }

  static Records whole(byte[] bytes) {
    Records records = new Records(bytes);
    records.add(0, bytes.length);
    return records;
  }

  void add(int start, int end) {
    gapsAndLengths.varint(start - lastEnd).varint(end - start);
    lastEnd = end;
    count++;
  }

  public int count() {
    return count;
  }

  public void forEach(Visitor visitor) {
    ByteReader places = new ByteReader(gapsAndLengths.view());
    int offset = 0;
    while (places.hasMore()) {
      offset += (int) places.varint();
      int length = (int) places.varint();
      visitor.visit(bytes, offset, length);
      offset += length;
    }
  }
}
