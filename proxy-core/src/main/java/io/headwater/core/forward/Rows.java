package io.headwater.core.forward;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.headwater.core.decode.Utf8;
import io.headwater.core.destination.Row;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Set;

/** Makes the row for a record. */
final class Rows {
  private static final JsonFactory JSON = new JsonFactory();
  private static final String RECEIVED_AT = "received_at";
  private static final Set<String> RAW_TIMESTAMPS = Set.of(RECEIVED_AT);

  private Rows() {}

  static Row of(QueuedRecord record) throws IOException {
    return switch (record.envelope().routing().format()) {
      case JSON -> new Row(record.payload(), Set.of());
      case RAW -> new Row(raw(record.envelope(), record.payload()), RAW_TIMESTAMPS);
    };
  }

  private static byte[] raw(Envelope envelope, byte[] payload) throws IOException {
    ByteArrayOutputStream row = new ByteArrayOutputStream(payload.length + 160);
    try (JsonGenerator json = JSON.createGenerator(row)) {
      json.writeStartObject();
      json.writeStringField("source", envelope.source());
      json.writeStringField("device", envelope.sender().device());
      json.writeNumberField(RECEIVED_AT, envelope.receipt().wallMicros());
      if (Utf8.firstInvalid(payload) < 0) {
        json.writeFieldName("payload");
        json.writeUTF8String(payload, 0, payload.length);
      } else {
        json.writeBinaryField("payload_base64", payload);
      }
      json.writeEndObject();
    }
    return row.toByteArray();
  }
}
