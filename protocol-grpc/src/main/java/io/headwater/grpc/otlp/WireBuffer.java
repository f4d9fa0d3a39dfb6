package io.headwater.grpc.otlp;

import com.google.protobuf.WireFormat;
import io.headwater.grpc.ProtoView;
import java.io.ByteArrayOutputStream;

/** Writes protobuf in one pass, by leaving room for each nested message's length. */
final class WireBuffer extends ByteArrayOutputStream {
  private static final int LENGTH_BYTES = 5;

  WireBuffer(int expectedBytes) {
    super(expectedBytes);
  }

  void number(int field, int wireType, long value) {
    varint(((long) field << 3) | wireType);
    if (wireType == WireFormat.WIRETYPE_VARINT) {
      varint(value);
      return;
    }
    int bits = wireType == WireFormat.WIRETYPE_FIXED64 ? Long.SIZE : Integer.SIZE;
    for (int shift = 0; shift < bits; shift += Byte.SIZE) {
      write((int) (value >>> shift));
    }
  }

  void bytes(int field, byte[] value) {
    lengthDelimited(field);
    varint(value.length);
    writeBytes(value);
  }

  /** Returns what {@link #endMessage} needs. */
  int beginMessage(int field) {
    lengthDelimited(field);
    writeBytes(new byte[LENGTH_BYTES]);
    return count;
  }

  /** A varint may be longer than its value needs. */
  void endMessage(int start) {
    for (int i = 0; i < LENGTH_BYTES; i++) {
      int more = i < LENGTH_BYTES - 1 ? 0x80 : 0;
      buf[start - LENGTH_BYTES + i] = (byte) ((((count - start) >>> (7 * i)) & 0x7f) | more);
    }
  }

  ProtoView view() {
    return new ProtoView(buf, 0, count);
  }

  private void lengthDelimited(int field) {
    varint(((long) field << 3) | WireFormat.WIRETYPE_LENGTH_DELIMITED);
  }

  private void varint(long value) {
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      write((int) rest | 0x80);
    }
    write((int) rest);
  }
}
