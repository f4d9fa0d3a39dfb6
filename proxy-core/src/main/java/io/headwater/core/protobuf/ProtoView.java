package io.headwater.core.protobuf;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED32;
import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;
import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_START_GROUP;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import io.headwater.core.model.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;

/**
 * A protobuf message, or a field of text or bytes, read in place. Generated classes take up to
 * fifty times a message's size in objects; this takes none.
 *
 * <p>Looking up a field that is present takes a pass over the message, so do it outside loops.
 */
public final class ProtoView {
  public static final ProtoView EMPTY = new ProtoView(new byte[0]);

  /** The messages of Sparkplug and OTLP define no field from this number on. */
  private static final int FIRST_EXTENSION = 20;

  private static final int NOT_SCANNED = -1;

  private final byte[] bytes;
  private final int offset;
  private final int length;
  private final boolean isLenient;

  /** Three bits for each field below {@link #FIRST_EXTENSION}: its {@link #lastWireType} + 1. */
  private long wireTypes = NOT_SCANNED;

  /** Takes one value of a repeated field of strings or messages. */
  public interface Visitor<E extends Exception> {
    void visit(ProtoView value) throws IOException, E;
  }

  /** Takes one value of a repeated field of numbers. */
  public interface NumberVisitor {
    void visit(long value) throws IOException;
  }

  /** The bytes are not protobuf, or a field has another wire type than its reader expects. */
  public static final class Malformed extends IOException {
    private static final long serialVersionUID = 1L;

    private final String reason;

    private Malformed(String detail, String reason) {
      super(detail);
      this.reason = reason;
    }

    /** The refusal to give the sender of the malformed message. */
    public Refusal refusal() {
      return Refusal.undecodable(reason);
    }
  }

  public ProtoView(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  public ProtoView(byte[] bytes, int offset, int length) {
    this(bytes, offset, length, false);
  }

  private ProtoView(byte[] bytes, int offset, int length, boolean isLenient) {
    this.bytes = bytes;
    this.offset = offset;
    this.length = length;
    this.isLenient = isLenient;
  }

  /**
   * A view that, with its nested values, skips what generated classes take for unknown fields:
   * groups in extensions, and values whose wire type differs from that of their field's last value.
   */
  public ProtoView lenient() {
    return new ProtoView(bytes, offset, length, true);
  }

  /** The whole array that this view is a part of. */
  public byte[] bytes() {
    return bytes;
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  public Cursor fields() {
    return new Cursor(this);
  }

  public boolean has(int field) throws Malformed {
    return field < FIRST_EXTENSION ? lastWireType(field) >= 0 : fields().next(field);
  }

  /** The field's last value, or 0. */
  public long number(int field, int wireType) throws Malformed {
    long last = 0;
    if (has(field)) {
      for (Cursor each = fields(); each.next(field); ) {
        last = each.number(wireType);
      }
    }
    return last;
  }

  public long varint(int field) throws Malformed {
    return number(field, WIRETYPE_VARINT);
  }

  public int fixed32(int field) throws Malformed {
    return (int) number(field, WIRETYPE_FIXED32);
  }

  public long fixed64(int field) throws Malformed {
    return number(field, WIRETYPE_FIXED64);
  }

  /** The last value of a field of text, bytes or messages, or {@link #EMPTY}. */
  public ProtoView value(int field) throws Malformed {
    ProtoView last = EMPTY;
    if (has(field)) {
      for (Cursor each = fields(); each.next(field); ) {
        last = each.value();
      }
    }
    return last;
  }

  /** A nested message. A message that was sent in parts is merged, as protobuf requires. */
  public ProtoView message(int field) throws Malformed {
    Cursor parts = fields();
    ProtoView first = parts.next(field) ? parts.value() : EMPTY;
    if (!parts.next(field)) {
      return first;
    }
    ByteArrayOutputStream merged = new ByteArrayOutputStream();
    merged.write(bytes, first.offset, first.length);
    do {
      ProtoView part = parts.value();
      merged.write(bytes, part.offset, part.length);
    } while (parts.next(field));
    return new ProtoView(merged.toByteArray(), 0, merged.size(), isLenient);
  }

  public <E extends Exception> void forEach(int field, Visitor<E> visitor) throws IOException, E {
    for (Cursor each = fields(); each.next(field); ) {
      visitor.visit(each.value());
    }
  }

  /** Visits a repeated field of numbers, packed or not. */
  public void forEachNumber(int field, int wireType, NumberVisitor visitor) throws IOException {
    for (Cursor each = fields(); each.next(); ) {
      if (each.field() == field) {
        each.numbers(wireType, visitor);
      }
    }
  }

  public boolean isUtf8() {
    return UnsafeByteOperations.unsafeWrap(bytes, offset, length).isValidUtf8();
  }

  /** These bytes as text, with U+FFFD for what is not UTF-8. */
  public String text() {
    return new String(bytes, offset, length, UTF_8);
  }

  public byte[] toArray() {
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  /** The wire type of a field's last value, or -1 if the field is absent. */
  private int lastWireType(int field) throws Malformed {
    if (wireTypes == NOT_SCANNED) {
      long found = 0;
      for (Cursor each = fields(); each.next(); ) {
        if (each.field() < FIRST_EXTENSION) {
          int shift = 3 * each.field();
          found = (found & ~(7L << shift)) | ((each.wireType() + 1L) << shift);
        }
      }
      wireTypes = found;
    }
    return (int) ((wireTypes >>> (3 * field)) & 7) - 1;
  }

  /** A pass over the fields, in the order in which they were sent. */
  public static final class Cursor {
    private final ProtoView message;
    private final CodedInputStream in;
    private int tag;
    private long number;

    private Cursor(ProtoView message) {
      this.message = message;
      this.in = CodedInputStream.newInstance(message.bytes, message.offset, message.length);
    }

    public boolean next() throws Malformed {
      try {
        tag = in.readTag();
        if (tag != 0) {
          number = read(wireType());
        }
        return tag != 0;
      } catch (IOException e) {
        throw notProtobuf(e);
      }
    }

    /** Moves to the next value of one field. */
    public boolean next(int field) throws Malformed {
      boolean takesAnyType = !message.isLenient || field >= FIRST_EXTENSION;
      while (next()) {
        if (field() == field && (takesAnyType || wireType() == message.lastWireType(field))) {
          return true;
        }
      }
      return false;
    }

    public int field() {
      return WireFormat.getTagFieldNumber(tag);
    }

    /** How many bytes of the message the cursor has passed. */
    public int position() {
      return in.getTotalBytesRead();
    }

    /** The number at the cursor. A fixed32 comes without its sign. */
    public long number(int wireType) throws Malformed {
      if (wireType() != wireType) {
        throw new Malformed(
            "field " + field() + " has the wrong wire type",
            "the protobuf field " + field() + " has the wrong type");
      }
      return number;
    }

    public ProtoView value() throws Malformed {
      int length = (int) number(WIRETYPE_LENGTH_DELIMITED);
      return new ProtoView(
          message.bytes, message.offset + position() - length, length, message.isLenient);
    }

    /** Visits the numbers at the cursor: one, or a packed run. */
    public void numbers(int wireType, NumberVisitor visitor) throws IOException {
      if (wireType() != WIRETYPE_LENGTH_DELIMITED) {
        visitor.visit(number(wireType));
        return;
      }
      Cursor packed = value().fields();
      while (!packed.in.isAtEnd()) {
        visitor.visit(packed.readPacked(wireType));
      }
    }

    private int wireType() {
      return WireFormat.getTagWireType(tag);
    }

    private long readPacked(int wireType) throws Malformed {
      try {
        return read(wireType);
      } catch (IOException e) {
        throw notProtobuf(e);
      }
    }

    /** Reads a number, or skips a field of bytes and returns its length. */
    private long read(int wireType) throws IOException {
      return switch (wireType) {
        case WIRETYPE_VARINT -> in.readRawVarint64();
        case WIRETYPE_FIXED64 -> in.readRawLittleEndian64();
        case WIRETYPE_FIXED32 -> Integer.toUnsignedLong(in.readRawLittleEndian32());
        case WIRETYPE_LENGTH_DELIMITED -> {
          int length = in.readRawVarint32();
          in.skipRawBytes(length);
          yield length;
        }
        default -> {
          // Only an extension may be a group: JSON's first brace reads as a group in field 15.
          if (wireType != WIRETYPE_START_GROUP || field() < FIRST_EXTENSION || !message.isLenient) {
            throw new IOException("field " + field() + " has an unknown wire type");
          }
          in.skipField(tag);
          yield 0;
        }
      };
    }

    private static Malformed notProtobuf(IOException cause) {
      return new Malformed(
          String.valueOf(cause.getMessage()), "the message is not protobuf, or is cut short");
    }
  }
}
