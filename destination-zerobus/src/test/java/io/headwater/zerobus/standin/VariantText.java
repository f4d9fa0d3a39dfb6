package io.headwater.zerobus.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Arrays;
import org.apache.parquet.variant.Variant;

/** A binary Variant as JSON text, by way of Apache Parquet's reader. */
final class VariantText {
  private VariantText() {}

  static String of(byte[] metadata, byte[] value) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = StandInSchema.JSON.createGenerator(text)) {
      // Java 17's own text for a double is not always the shortest.
      json.enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER.mappedFeature());
      write(json, new Variant(value, metadata));
    }
    return text.toString();
  }

  private static void write(JsonGenerator json, Variant variant) throws IOException {
    switch (variant.getType()) {
      case OBJECT -> writeObject(json, variant);
      case ARRAY -> {
        json.writeStartArray();
        for (int i = 0; i < variant.numArrayElements(); i++) {
          write(json, variant.getElementAtIndex(i));
        }
        json.writeEndArray();
      }
      case NULL -> json.writeNull();
      case BOOLEAN -> json.writeBoolean(variant.getBoolean());
      case BYTE, SHORT, INT, LONG -> json.writeNumber(variant.getLong());
      case DECIMAL4, DECIMAL8, DECIMAL16 -> json.writeNumber(variant.getDecimal());
      case DOUBLE -> json.writeNumber(variant.getDouble());
      case STRING -> json.writeString(variant.getString());
      default -> throw new IOException("JSON text never becomes a " + variant.getType());
    }
  }

  /** Readers search an object's keys by halving, so the format demands their order. */
  private static void writeObject(JsonGenerator json, Variant object) throws IOException {
    json.writeStartObject();
    byte[] previous = null;
    for (int i = 0; i < object.numObjectElements(); i++) {
      Variant.ObjectField field = object.getFieldAtIndex(i);
      byte[] key = field.key.getBytes(UTF_8);
      if (previous != null && Arrays.compareUnsigned(previous, key) >= 0) {
        throw new IOException("a variant's keys are out of order at " + field.key);
      }
      previous = key;
      json.writeFieldName(field.key);
      write(json, field.value);
    }
    json.writeEndObject();
  }
}
