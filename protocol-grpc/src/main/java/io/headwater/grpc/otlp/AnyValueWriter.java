package io.headwater.grpc.otlp;

import com.fasterxml.jackson.core.JsonGenerator;
import io.headwater.core.limits.BoundedOutput;
import io.headwater.core.protobuf.ProtoView;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Writes the attributes and bodies of one row as JSON values. The generator bounds their depth. */
final class AnyValueWriter {
  static final int MAX_KEYS = 50_000;

  // The fields of AnyValue.
  static final int STRING = 1;
  private static final int BOOL = 2;
  private static final int INT = 3;
  private static final int DOUBLE = 4;
  private static final int ARRAY = 5;
  private static final int MAP = 6;
  private static final int BYTES = 7;

  private final JsonGenerator json;
  private final int maxBytes;
  private int keys;

  AnyValueWriter(JsonGenerator json, int maxBytes) {
    this.json = json;
    this.maxBytes = maxBytes;
  }

  String text(ProtoView text) throws IOException {
    if (text.length() > maxBytes) {
      throw new BoundedOutput.Overflow();
    }
    return text.text();
  }

  /**
   * Writes attributes as an object. Of two values with one key the later wins. Returns how many
   * differing values were dropped.
   */
  int writeAttributes(ProtoView message, int field) throws IOException {
    int dropped = 0;
    Map<String, ProtoView> byKey = new LinkedHashMap<>();
    for (ProtoView.Cursor each = message.fields(); each.next(field); ) {
      if (++keys > MAX_KEYS) {
        throw new RowRejection("it has over " + MAX_KEYS + " attributes");
      }
      ProtoView pair = each.value();
      ProtoView earlier = byKey.put(text(pair.value(1)), pair.value(2));
      if (earlier != null && !Arrays.equals(earlier.toArray(), pair.value(2).toArray())) {
        dropped++;
      }
    }
    json.writeStartObject();
    for (Map.Entry<String, ProtoView> attribute : byKey.entrySet()) {
      json.writeFieldName(attribute.getKey());
      write(attribute.getValue());
    }
    json.writeEndObject();
    return dropped;
  }

  void write(ProtoView any) throws IOException {
    int kind = 0;
    for (ProtoView.Cursor each = any.fields(); each.next(); ) {
      kind = each.field() <= BYTES ? each.field() : kind;
    }
    switch (kind) {
      case STRING -> json.writeString(text(any.value(STRING)));
      case BOOL -> json.writeBoolean(any.varint(BOOL) != 0);
      case INT -> json.writeNumber(any.varint(INT));
      // Jackson writes NaN and the infinities as strings.
      case DOUBLE -> json.writeNumber(Double.longBitsToDouble(any.fixed64(DOUBLE)));
      case ARRAY -> {
        json.writeStartArray();
        any.value(ARRAY).forEach(1, this::write);
        json.writeEndArray();
      }
      case MAP -> writeAttributes(any.value(MAP), 1);
      case BYTES -> {
        ProtoView bytes = any.value(BYTES);
        json.writeBinary(bytes.bytes(), bytes.offset(), bytes.length());
      }
      default -> {
        UnknownFields.requireNone("a value", any, Set.of());
        json.writeNull();
      }
    }
  }
}
