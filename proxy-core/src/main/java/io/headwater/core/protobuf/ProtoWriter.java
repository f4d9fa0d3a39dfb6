package io.headwater.core.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.WireFormat;
import java.io.ByteArrayOutputStream;
import java.time.Duration;

/**
 * Writes a protobuf message in one pass. Unlike {@code CodedOutputStream}, it can begin a nested
 * message whose length is not yet known.
 */
public final class ProtoWriter extends ByteArrayOutputStream {
  private static final int LENGTH_BYTES = 5;

  public ProtoWriter() {}

  public ProtoWriter(int expectedBytes) {
    super(expectedBytes);
  }

  public ProtoWriter number(int field, int wireType, long value) {
    writeTag(field, wireType);
    if (wireType == WireFormat.WIRETYPE_VARINT) {
      writeVarint(value);
    } else {
      int bits = wireType == WireFormat.WIRETYPE_FIXED64 ? Long.SIZE : Integer.SIZE;
      for (int shift = 0; shift < bits; shift += Byte.SIZE) {
        write((int) (value >>> shift));
      }
    }
    return this;
  }

  public ProtoWriter varint(int field, long value) {
    return number(field, WireFormat.WIRETYPE_VARINT, value);
  }

  public ProtoWriter bytes(int field, byte[] value) {
    writeTag(field, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    writeVarint(value.length);
    writeBytes(value);
    return this;
  }

  public ProtoWriter text(int field, String value) {
    return bytes(field, value.getBytes(UTF_8));
  }

  public ProtoWriter message(int field, ProtoWriter value) {
    return bytes(field, value.toByteArray());
  }

  /** Writes a {@code google.protobuf.Duration}. */
  public ProtoWriter duration(int field, Duration value) {
    return message(
        field, new ProtoWriter().varint(1, value.toSeconds()).varint(2, value.toNanosPart()));
  }

  /** Leaves room for a nested message's length, and returns the start for {@link #endMessage}. */
  public int beginMessage(int field) {
    writeTag(field, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    writeBytes(new byte[LENGTH_BYTES]);
    return count;
  }

  /** Fills in the length, as a varint that may be longer than its value needs. */
  public void endMessage(int start) {
    for (int i = 0; i < LENGTH_BYTES; i++) {
      int more = i < LENGTH_BYTES - 1 ? 0x80 : 0;
      buf[start - LENGTH_BYTES + i] = (byte) ((((count - start) >>> (7 * i)) & 0x7f) | more);
    }
  }

  /** The bytes written so far, without a copy. */
  public ProtoView view() {
    return new ProtoView(buf, 0, count);
  }

  private void writeTag(int field, int wireType) {
    writeVarint(((long) field << 3) | wireType);
  }

  private void writeVarint(long value) {
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      write((int) rest | 0x80);
    }
    write((int) rest);
  }
}
