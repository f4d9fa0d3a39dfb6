package io.headwater.grpc;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED32;
import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;
import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.headwater.core.model.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;

/**
 * A protobuf message, read in place. Generated classes take up to fifty times a message's size in
 * objects; this takes none. Bytes that are not protobuf give an UNDECODABLE refusal.
 */
public record ProtoView(byte[] bytes, int offset, int length) {
  public static final ProtoView EMPTY = new ProtoView(new byte[0]);

  public ProtoView(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  public Cursor fields() {
    return new Cursor(this);
  }

  public boolean has(int field) throws Refusal {
    return fields().next(field);
  }

  /** The field's last value, or 0. */
  public long number(int field, int wireType) throws Refusal {
    long last = 0;
    for (Cursor cursor = fields(); cursor.next(field); ) {
      last = cursor.number(wireType);
    }
    return last;
  }

  public long varint(int field) throws Refusal {
    return number(field, WIRETYPE_VARINT);
  }

  /** The last value of a field of text or bytes, or nothing. */
  public ProtoView value(int field) throws Refusal {
    ProtoView last = EMPTY;
    for (Cursor cursor = fields(); cursor.next(field); ) {
      last = cursor.value();
    }
    return last;
  }

  /** A nested message. One that was sent in parts is merged, as protobuf asks. */
  public ProtoView message(int field) throws Refusal {
    Cursor cursor = fields();
    ProtoView first = cursor.next(field) ? cursor.value() : EMPTY;
    if (!cursor.next(field)) {
      return first;
    }
    ByteArrayOutputStream merged = new ByteArrayOutputStream();
    first.copyTo(merged);
    do {
      cursor.value().copyTo(merged);
    } while (cursor.next(field));
    return new ProtoView(merged.toByteArray());
  }

  /** These bytes as text, with U+FFFD for what is not UTF-8. */
  public String text() {
    return new String(bytes, offset, length, UTF_8);
  }

  public byte[] toArray() {
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  private void copyTo(ByteArrayOutputStream out) {
    out.write(bytes, offset, length);
  }

  /** Takes the values of a repeated field. */
  public interface NumberSink {
    void accept(long value) throws Refusal, IOException;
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

    public boolean next() throws Refusal {
      try {
        tag = in.readTag();
        if (tag == 0) {
          return false;
        }
        number = read(WireFormat.getTagWireType(tag));
        return true;
      } catch (IOException e) {
        throw malformed();
      }
    }

    /** Moves to the next value of one field. */
    public boolean next(int field) throws Refusal {
      while (next()) {
        if (field() == field) {
          return true;
        }
      }
      return false;
    }

    public int field() {
      return WireFormat.getTagFieldNumber(tag);
    }

    /** How many bytes of the message lie behind the cursor. */
    public int position() {
      return in.getTotalBytesRead();
    }

    /** A fixed32 comes without its sign. */
    public long number(int wireType) throws Refusal {
      if (WireFormat.getTagWireType(tag) != wireType) {
        throw new Refusal(
            Refusal.Kind.UNDECODABLE, "the protobuf field " + field() + " has the wrong type");
      }
      return number;
    }

    public ProtoView value() throws Refusal {
      int length = (int) number(WIRETYPE_LENGTH_DELIMITED);
      return new ProtoView(message.bytes, message.offset + position() - length, length);
    }

    /** The numbers of a repeated field that are here: one, or a packed run. */
    public void numbers(int wireType, NumberSink sink) throws Refusal, IOException {
      if (WireFormat.getTagWireType(tag) != WIRETYPE_LENGTH_DELIMITED) {
        sink.accept(number(wireType));
        return;
      }
      Cursor packed = value().fields();
      while (!packed.in.isAtEnd()) {
        sink.accept(packed.read(wireType));
      }
    }

    private long read(int wireType) throws Refusal {
      try {
        return switch (wireType) {
          case WIRETYPE_VARINT -> in.readRawVarint64();
          case WIRETYPE_FIXED64 -> in.readRawLittleEndian64();
          case WIRETYPE_FIXED32 -> Integer.toUnsignedLong(in.readRawLittleEndian32());
          case WIRETYPE_LENGTH_DELIMITED -> {
            int length = in.readRawVarint32();
            in.skipRawBytes(length);
            yield length;
          }
          default -> throw malformed();
        };
      } catch (IOException e) {
        throw malformed();
      }
    }

    private static Refusal malformed() {
      return new Refusal(Refusal.Kind.UNDECODABLE, "the message is not protobuf, or is cut short");
    }
  }
}
