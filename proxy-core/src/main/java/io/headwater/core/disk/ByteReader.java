package io.headwater.core.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/** Reads the layouts of {@link ByteWriter}. Throws BufferUnderflowException past the end. */
public final class ByteReader {
  private final ByteBuffer bytes;

  public ByteReader(byte[] bytes) {
    this(ByteBuffer.wrap(bytes));
  }

  public ByteReader(ByteBuffer bytes) {
    this.bytes = bytes;
  }

  public long varint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  public long signed() {
    long zigzag = varint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /** Reads a count of the items that follow, each of which must be at least a byte long. */
  public int count() {
    long count = varint();
    if (count < 0 || count > bytes.remaining()) {
      throw new BufferUnderflowException();
    }
    return (int) count;
  }

  /** Reads a list that {@link ByteWriter#list} wrote. */
  public <T> List<T> list(Supplier<T> readElement) {
    List<T> elements = new ArrayList<>();
    for (int left = count(); left > 0; left--) {
      elements.add(readElement.get());
    }
    return List.copyOf(elements);
  }

  public UUID uuid() {
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  public BigDecimal decimal() {
    int scale = (int) signed();
    return new BigDecimal(new BigInteger(sized()), scale);
  }

  public String text() {
    return new String(sized(), UTF_8);
  }

  public byte[] sized() {
    byte[] value = new byte[count()];
    bytes.get(value);
    return value;
  }

  public void skipSized() {
    int length = count();
    bytes.position(bytes.position() + length);
  }

  public boolean hasMore() {
    return bytes.hasRemaining();
  }
}
