package io.headwater.app.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.format.registry.WindowFormat;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.FiledDeadLetter;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A record or a dead letter as one JSON object, for exports and for the CLI. */
public final class RecordJson {
  /** Marks a record that a derived table has had. */
  private static final String DERIVED = "derived";

  private RecordJson() {}

  public static ObjectNode of(TableRecord item) {
    QueuedRecord record = item.record();
    ObjectNode head = head(record.id(), item.table(), record.sequence(), record.envelope());
    return withPayload(head, record.envelope(), record.payload());
  }

  /** A dead letter without its payload and the envelope's details. */
  public static ObjectNode summary(FiledDeadLetter filed) {
    DeadLetter letter = filed.letter();
    return head(letter.id(), letter.table(), letter.sequence(), letter.envelope())
        .put("destination", filed.destination())
        .put("cause", Json.label(letter.cause()))
        .put("reason", letter.reason());
  }

  public static ObjectNode of(FiledDeadLetter filed) {
    return withPayload(summary(filed), filed.letter().envelope(), filed.letter().payload());
  }

  /** A message that is not stored, and so has no id. */
  public static ObjectNode of(@Nullable TableName table, Envelope envelope, byte[] payload) {
    return withPayload(head(null, table, 0, envelope), envelope, payload);
  }

  /** Reads what {@link #of(TableRecord)} wrote, or throws IllegalArgumentException. */
  public static TableRecord parse(JsonNode json) {
    Envelope envelope = envelope(json);
    TableName table = new TableName(text(json, "table"));
    RecordId id = RecordId.parse(text(json, "id"));
    long sequence = json.path("sequence").asLong();
    return new TableRecord(table, new QueuedRecord(sequence, id, envelope, bytes(json, "payload")));
  }

  /** Reads what {@link #of(FiledDeadLetter)} wrote, or throws IllegalArgumentException. */
  public static FiledDeadLetter parseDeadLetter(JsonNode json) {
    DeadLetter letter =
        new DeadLetter(
            RecordId.parse(text(json, "id")),
            envelope(json),
            json.path("table").isNull() ? null : new TableName(text(json, "table")),
            json.path("sequence").asLong(),
            bytes(json, "payload"),
            DeadLetter.Cause.valueOf(text(json, "cause").toUpperCase(Locale.ROOT)),
            text(json, "reason"));
    return new FiledDeadLetter(0, text(json, "destination"), letter);
  }

  private static Envelope envelope(JsonNode json) {
    List<Header> headers =
        json.path("headers")
            .valueStream()
            .map(header -> new Header(text(header, "name"), bytes(header, "value")))
            .toList();
    Protocol protocol = Protocol.named(text(json, "protocol").toUpperCase(Locale.ROOT));
    return new Envelope(
        new Sender(protocol, text(json, "device"), text(json, "client")),
        text(json, "source"),
        headers,
        new Routing(
            text(json, "named_table"),
            text(json, "route"),
            WindowFormat.orSent(text(json, "format")),
            json.path(DERIVED).asBoolean() ? List.of(Routing.NOT_DERIVED) : List.of()),
        new Receipt(
            micros(text(json, "received_at")),
            UUID.fromString(text(json, "boot_id")),
            json.required("monotonic_micros").asLong(),
            Receipt.ClockState.valueOf(text(json, "clock").toUpperCase(Locale.ROOT))));
  }

  /** The bytes of a field that is written as text, or as base64 under its {@code _base64} twin. */
  public static byte[] bytes(JsonNode json, String field) {
    return json.has(field)
        ? text(json, field).getBytes(UTF_8)
        : Base64.getDecoder().decode(text(json, field + "_base64"));
  }

  private static ObjectNode head(
      @Nullable RecordId id, @Nullable TableName table, long sequence, Envelope envelope) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("id", id == null ? null : id.toString())
        .put("table", table == null ? null : table.name())
        .put("sequence", sequence == 0 ? null : Long.valueOf(sequence))
        .put("received_at", envelope.receipt().wallTime().toString())
        .put("protocol", envelope.sender().protocol().label())
        .put("device", envelope.sender().device())
        .put("source", envelope.source());
  }

  private static ObjectNode withPayload(ObjectNode json, Envelope envelope, byte[] payload) {
    putBytes(json, "payload", payload);
    ArrayNode headers = json.putArray("headers");
    for (Header header : envelope.headers()) {
      putBytes(headers.addObject().put("name", header.name()), "value", header.value());
    }
    Routing routing = envelope.routing();
    Receipt receipt = envelope.receipt();
    if (routing.isNotDerived()) {
      json.put(DERIVED, true);
    }
    return json.put("format", routing.format().label())
        .put("client", envelope.sender().client())
        .put("route", routing.route())
        .put("named_table", routing.namedTable())
        .put("clock", Json.label(receipt.clock()))
        .put("boot_id", receipt.bootId().toString())
        .put("monotonic_micros", receipt.monotonicMicros());
  }

  private static void putBytes(ObjectNode json, String field, byte[] value) {
    if (Utf8.isText(value)) {
      json.put(field, new String(value, UTF_8));
    } else {
      json.put(field + "_base64", Base64.getEncoder().encodeToString(value));
    }
  }

  private static long micros(String receivedAt) {
    try {
      Instant time = Instant.parse(receivedAt);
      long microsOfSeconds = Math.multiplyExact(time.getEpochSecond(), 1_000_000);
      return Math.addExact(microsOfSeconds, time.getNano() / 1000);
    } catch (DateTimeException | ArithmeticException e) {
      throw new IllegalArgumentException("received_at is not a time", e);
    }
  }

  private static String text(JsonNode json, String field) {
    if (!json.path(field).isTextual()) {
      throw new IllegalArgumentException("it lacks the text field " + field);
    }
    return json.path(field).asText();
  }
}
