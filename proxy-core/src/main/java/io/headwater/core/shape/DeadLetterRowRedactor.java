package io.headwater.core.shape;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.json.JsonText;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Sender;
import io.headwater.core.redact.Credentials;
import io.headwater.core.redact.FormRedaction;
import io.headwater.core.route.ShapeRules;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Redacts the dead-letter table's rows again as they are forwarded. A row may have been queued
 * before its source's route had today's {@code drop}, or by a version that kept credentials.
 */
final class DeadLetterRowRedactor {
  private static final String HEADER = ":hidden";

  private DeadLetterRowRedactor() {}

  /**
   * The headers that say which {@code pick} and {@code drop}, of these routes, a row was made with.
   */
  static List<Header> headers(List<RouteShape> shapes) {
    String hidden =
        shapes.stream()
            .map(RouteShape::rules)
            .filter(ShapeRules::hidesFields)
            .map(rules -> rules.pick() + rules.drop())
            .collect(Collectors.joining());
    return hidden.isEmpty() ? List.of() : List.of(Header.of(HEADER, hidden));
  }

  /**
   * Whether a record is a row of the dead-letter table. Such a row has an id that is made from a
   * name, and holds that id.
   */
  static boolean covers(QueuedRecord record) {
    if (record.id().counter() != 0 || record.id().origin().version() != 3) {
      return false;
    }
    String row = new String(record.payload(), UTF_8);
    return row.startsWith("{\"kind\":") && row.endsWith("\"hw_id\":\"" + record.id() + "\"}");
  }

  /**
   * The row without the fields and credentials that must stay in the gateway.
   *
   * @param shapesOf gives the shapes of today's routes that may take a source's records
   */
  static byte[] redact(QueuedRecord record, Function<String, List<RouteShape>> shapesOf) {
    JsonSlice row = JsonSlice.of(record.payload());
    String source = text(row, "source");
    if (source.isEmpty()) {
      return record.payload();
    }
    String device = text(row, "device");
    if (text(row, "protocol").equals(Protocol.HTTP.label())) {
      source = Credentials.outOfPath(source).value();
      device = Credentials.outOfPath(device).value();
    }
    List<RouteShape> shapes = shapesOf.apply(source);
    List<Header> today = headers(shapes);
    Envelope own = record.envelope();
    if (today.isEmpty() || today.equals(own.headers())) {
      String reason = Credentials.outOfPath(text(row, "reason")).value();
      return rewrite(row, new RedactedOrigin(source, device, false), reason);
    }
    Sender sender = new Sender(own.sender().protocol(), device);
    return rewrite(
        row,
        RedactedOrigin.byAll(
            shapes, new Envelope(sender, source, List.of(), own.routing(), own.receipt())),
        "the route of its source has drop or pick, so the details stay on the gateway");
  }

  private static byte[] rewrite(JsonSlice row, RedactedOrigin origin, String reason) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (JsonParser parser = row.parser();
        JsonGenerator json = JsonText.generator(out)) {
      parser.nextToken();
      json.writeStartObject();
      while (parser.nextValue() != JsonToken.END_OBJECT) {
        String name = parser.currentName();
        switch (name) {
          case "source" -> json.writeStringField(name, origin.source());
          case "device" -> json.writeStringField(name, origin.device());
          case "reason" -> json.writeStringField(name, reason);
          case "payload", "payload_base64" -> {
            if (!origin.hidesFields()) {
              byte[] payload =
                  name.equals("payload")
                      ? parser.getText().getBytes(UTF_8)
                      : parser.getBinaryValue();
              RawFormat.writePayload(json, FormRedaction.withoutCredentials(payload));
            }
          }
          default -> {
            json.writeFieldName(name);
            json.copyCurrentEvent(parser);
          }
        }
      }
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  private static String text(JsonSlice row, String field) {
    JsonSlice value = row.find(field);
    return value == null ? "" : value.text();
  }
}
