package io.headwater.grpc.arrow;

import io.headwater.core.arrow.VariantTypes;
import io.headwater.core.text.Text;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes rows as JSON objects. A null field is left out, which keeps a sparse row small. */
record RowWriter(JsonBuffer out) {
  /** Writes a row, and returns why it is not sound JSON, if it is not. */
  @Nullable String write(ArrowArray columns, int row) {
    String reason = null;
    out.add('{');
    int start = out.size();
    for (ArrowArray column : columns.children()) {
      member(column, row, start);
      String fault = out.takeFault();
      if (fault != null && reason == null) {
        reason = "the column " + Text.quote(column.field().name()) + " has " + fault;
      }
    }
    out.add('}');
    return reason;
  }

  private void member(ArrowArray array, int slot, int objectStart) {
    if (!array.isNull(slot)) {
      separate(objectStart);
      out.add(array.field().key());
      value(array, slot);
    }
  }

  private void separate(int start) {
    if (out.size() > start) {
      out.add(',');
    }
  }

  private void value(ArrowArray array, int slot) {
    ArrowField.FieldType type = array.field().type();
    switch (array.isNull(slot) ? ArrowField.Layout.NULL : type.layout()) {
      case NULL -> out.ascii("null");
      case BITS -> out.ascii(array.isTrue(slot) ? "true" : "false");
      case FIXED ->
          Objects.requireNonNull(type.writer()).write(array.values(), slot * type.width(), out);
      case TEXT, TEXT_VIEW -> out.string(array.bytes(slot));
      case BINARY, BINARY_VIEW -> out.base64(array.bytes(slot));
      case LIST, FIXED_LIST -> list(array, slot);
      case MAP -> map(array, slot);
      case STRUCT -> struct(array, slot);
      case VARIANT -> variant(array.children(), slot);
    }
  }

  private void struct(ArrowArray array, int slot) {
    out.add('{');
    int start = out.size();
    for (ArrowArray field : array.children()) {
      member(field, slot, start);
    }
    out.add('}');
  }

  private void list(ArrowArray array, int slot) {
    out.add('[');
    int start = out.size();
    for (int i = (int) array.offset(slot), end = (int) array.offset(slot + 1); i < end; i++) {
      separate(start);
      value(array.children().get(0), i);
    }
    out.add(']');
  }

  private void map(ArrowArray array, int slot) {
    ArrowArray entries = array.children().get(0);
    ArrowArray keys = entries.children().get(0);
    out.add('{');
    int start = out.size();
    for (int i = (int) array.offset(slot), end = (int) array.offset(slot + 1); i < end; i++) {
      separate(start);
      if (entries.isNull(i) || keys.isNull(i)) {
        out.fault("a map with a null key", "null");
      } else {
        key(keys, i);
      }
      out.add(':');
      value(entries.children().get(1), i);
    }
    out.add('}');
  }

  private void key(ArrowArray keys, int slot) {
    int start = out.size();
    value(keys, slot);
    // A fault's stand-in ends in a bracket, and must not become a sound key.
    if (out.at(start) != '"' && out.at(out.size() - 1) != ')') {
      out.string(ByteBuffer.wrap(out.takeFrom(start, Integer.MAX_VALUE)));
    }
  }

  private void variant(List<ArrowArray> parts, int slot) {
    int metadataAt = parts.get(0).field().name().equals(VariantTypes.METADATA_FIELD) ? 0 : 1;
    ArrowArray metadata = parts.get(metadataAt);
    ArrowArray value = parts.get(1 - metadataAt);
    if (value.isNull(slot)) {
      out.ascii("null");
    } else {
      ByteBuffer keys = metadata.isNull(slot) ? ByteBuffer.allocate(0) : metadata.bytes(slot);
      VariantToJson.write(keys, value.bytes(slot), out);
    }
  }
}
