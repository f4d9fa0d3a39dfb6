package io.headwater.core.format.raw;

import com.fasterxml.jackson.core.JsonGenerator;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.PayloadSlices;
import io.headwater.core.json.JsonText;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Any bytes, as one record. Its row is made around the payload when the record is forwarded. */
public enum RawFormat implements PayloadFormat {
  RAW;

  private static final String RECEIVED_AT = "received_at";
  private static final Set<String> TIMESTAMP_FIELDS = Set.of(RECEIVED_AT);
  private static final List<String> FIELDS =
      List.of("source", "device", RECEIVED_AT, "payload", "payload_base64");
  private static final List<Column> PAYLOAD_COLUMNS =
      List.of(
          new Column("payload", Scalar.STRING, true),
          new Column("payload_base64", Scalar.STRING, true));

  @Override
  public PayloadRecords decode(Payload payload) throws Refusal {
    return whole(payload.bytes(), payload.limit());
  }

  @Override
  public boolean isRaw() {
    return true;
  }

  @Override
  public boolean isText() {
    return false;
  }

  @Override
  public Set<String> timestampFields() {
    return TIMESTAMP_FIELDS;
  }

  @Override
  public List<Column> fixedColumns() {
    return PAYLOAD_COLUMNS;
  }

  @Override
  public void checkFields(
      Section route, Map<String, List<String>> fieldsByKey, List<PayloadFormat> formats)
      throws ConfigException {
    for (Map.Entry<String, List<String>> named : fieldsByKey.entrySet()) {
      String key = named.getKey();
      for (String field : named.getValue()) {
        if (key.equals("drop") ? !canDrop(field) : !FIELDS.contains(field)) {
          throw route.error(
              key,
              "a raw payload is sent whole, so %s cannot reach %s in it; name its format, or one of %s"
                  .formatted(key, Text.quote(field), String.join(", ", FIELDS)));
        }
      }
    }
  }

  /** Whether an entry of {@code drop} names a capture or a field, and nothing in the payload. */
  public static boolean canDrop(String entry) {
    return entry.startsWith("{") || FIELDS.contains(entry.replaceFirst("^\\.", ""));
  }

  public static PayloadRecords whole(byte[] bytes, DecodeLimit limit) throws Refusal {
    limit.requireFits("the payload", bytes.length);
    return PayloadSlices.first(bytes, bytes.length);
  }

  /** A record's row, with its source and device as the route has redacted them. */
  public static byte[] row(QueuedRecord record, String source, String device) {
    ByteArrayOutputStream row = new ByteArrayOutputStream(record.payload().length + 160);
    try (JsonGenerator json = JsonText.generator(row)) {
      json.writeStartObject();
      json.writeStringField("source", source);
      json.writeStringField("device", device);
      json.writeNumberField(RECEIVED_AT, record.envelope().receipt().wallMicros());
      writePayload(json, record.payload());
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return row.toByteArray();
  }

  /** Writes bytes as {@code payload} if they are text, and as {@code payload_base64} if not. */
  public static void writePayload(JsonGenerator json, byte[] payload) throws IOException {
    if (Utf8.isText(payload)) {
      json.writeFieldName("payload");
      json.writeUTF8String(payload, 0, payload.length);
    } else {
      json.writeBinaryField("payload_base64", payload);
    }
  }
}
