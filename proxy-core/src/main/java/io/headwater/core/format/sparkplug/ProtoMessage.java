package io.headwater.core.format.sparkplug;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.headwater.core.model.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One protobuf message, read without a generated class so that repeated fields are not held. */
final class ProtoMessage {
  private static final int FIELDS = 20;

  private final ByteString encoded;
  private final long[] numbers = new long[FIELDS];
  private final @Nullable ByteString[] sized = new ByteString[FIELDS];
  private final int[] tags = new int[FIELDS];

  /** Takes one value of a repeated field. */
  @FunctionalInterface
  interface Visitor {
    void visit(ByteString value) throws IOException, Refusal;
  }

  ProtoMessage(ByteString encoded) throws IOException {
    this.encoded = encoded;
    CodedInputStream in = open();
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      int field = WireFormat.getTagFieldNumber(tag);
      if (field >= FIELDS) {
        skip(in, tag);
        continue;
      }
      tags[field] = tag;
      switch (WireFormat.getTagWireType(tag)) {
        case WireFormat.WIRETYPE_VARINT -> numbers[field] = in.readRawVarint64();
        case WireFormat.WIRETYPE_FIXED32 -> numbers[field] = in.readFixed32();
        case WireFormat.WIRETYPE_FIXED64 -> numbers[field] = in.readFixed64();
        case WireFormat.WIRETYPE_LENGTH_DELIMITED -> sized[field] = in.readBytes();
        default -> throw new IOException("field " + field + " has an unknown wire type");
      }
    }
  }

  boolean has(int field) {
    return tags[field] != 0;
  }

  /** An integer or a boolean; 0 if it is absent. */
  long varint(int field) throws IOException {
    require(field, WireFormat.WIRETYPE_VARINT);
    return numbers[field];
  }

  float asFloat(int field) throws IOException {
    require(field, WireFormat.WIRETYPE_FIXED32);
    return Float.intBitsToFloat((int) numbers[field]);
  }

  double asDouble(int field) throws IOException {
    require(field, WireFormat.WIRETYPE_FIXED64);
    return Double.longBitsToDouble(numbers[field]);
  }

  ByteString bytes(int field) throws IOException {
    require(field, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    return Objects.requireNonNullElse(sized[field], ByteString.EMPTY);
  }

  String text(int field) throws IOException {
    return text(bytes(field));
  }

  static String text(ByteString bytes) throws IOException {
    if (!bytes.isValidUtf8()) {
      throw new IOException("a string is not UTF-8");
    }
    return bytes.toStringUtf8();
  }

  /** Visits a repeated field of strings or messages. */
  void forEach(int field, Visitor visitor) throws IOException, Refusal {
    require(field, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    CodedInputStream in = open();
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      if (tag == tags[field]) {
        visitor.visit(in.readBytes());
      } else {
        skip(in, tag);
      }
    }
  }

  /** The first values of a repeated field of integers, packed or not. */
  List<Integer> integers(int field, int most) throws IOException {
    List<Integer> values = new ArrayList<>();
    CodedInputStream in = open();
    for (int tag = in.readTag(); tag != 0 && values.size() < most; tag = in.readTag()) {
      if (WireFormat.getTagFieldNumber(tag) != field) {
        skip(in, tag);
      } else if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT) {
        values.add(in.readUInt32());
      } else {
        CodedInputStream packed = in.readBytes().newCodedInput();
        while (!packed.isAtEnd() && values.size() < most) {
          values.add(packed.readUInt32());
        }
      }
    }
    return values;
  }

  private CodedInputStream open() {
    CodedInputStream in = encoded.newCodedInput();
    in.enableAliasing(true);
    return in;
  }

  private void require(int field, int wireType) throws IOException {
    if (has(field) && WireFormat.getTagWireType(tags[field]) != wireType) {
      throw new IOException("field " + field + " has the wrong wire type");
    }
  }

  private static void skip(CodedInputStream in, int tag) throws IOException {
    if (!in.skipField(tag)) {
      throw new IOException("a group ends that never began");
    }
  }
}
