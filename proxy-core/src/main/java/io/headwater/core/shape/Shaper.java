package io.headwater.core.shape;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.headwater.core.decode.Utf8;
import io.headwater.core.destination.Row;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Routing;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.route.Route;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;

/** Turns a queued record into its row, as its route says. Thread-safe. */
public final class Shaper {
  private static final JsonFactory JSON = new JsonFactory();
  private static final String RECEIVED_AT = "received_at";
  private static final Set<String> RAW_TIMESTAMPS = Set.of(RECEIVED_AT);

  private Shaper() {}

  /** A shaper for today's routes. Blocks. */
  public static Shaper open(List<Route> routes, RecordQueue queue) throws IOException {
    return new Shaper();
  }

  public Shaped shape(QueuedRecord record) throws UnfitException {
    Routing routing = record.envelope().routing();
    FitRules rules = routing.route().isEmpty() ? FitRules.NO_ROUTE : FitRules.PLAIN_ROUTE;
    return routing.format() == Format.RAW
        ? new Shaped(new Row(raw(record.envelope(), record.payload()), RAW_TIMESTAMPS), rules)
        : new Shaped(new Row(record.payload(), Set.of()), rules);
  }

  private static byte[] raw(Envelope envelope, byte[] payload) {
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
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return row.toByteArray();
  }
}
