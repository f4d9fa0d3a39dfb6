package io.headwater.core.decode;

import io.headwater.core.model.ContentType;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Refusal;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.TextRules;
import java.io.UncheckedIOException;
import java.util.Arrays;

/** Checks a payload and splits it into records, as its format and route say. Thread-safe. */
public final class PayloadDecoder {
  /** The field of a SenML or Sparkplug record that holds microseconds since 1970. */
  public static final String TIME = "time";

  private final int maxRecordBytes;
  private final int maxRequestBytes;
  private final JsonSplitter json;

  public PayloadDecoder(int maxRecordBytes, int maxRequestBytes, int maxDepth) {
    this.maxRecordBytes = maxRecordBytes;
    this.maxRequestBytes = maxRequestBytes;
    this.json = new JsonSplitter(maxRecordBytes, maxDepth);
  }

  /** Whether a message is for devices or hosts and holds no data, as a Sparkplug command does. */
  public static boolean isControl(Envelope envelope) {
    return envelope.routing().format() == Format.SPARKPLUG
        && SparkplugTopic.isControl(envelope.source());
  }

  /** Finds all the records in a message as it was sent, or refuses it whole. */
  public Decoded decode(byte[] payload, Envelope envelope, ReadRules rules, Births births)
      throws Refusal {
    Room room = Room.forPayload(payload.length, maxRecordBytes, maxRequestBytes);
    ContentType type = ContentType.of(envelope.headers());
    TextRules text = rules.text();
    Records records =
        switch (envelope.routing().format()) {
          case JSON -> json(TextEncoding.toUtf8(payload, type, text), type, envelope, rules, room);
          case RAW -> raw(payload);
          case CSV -> Csv.read(TextEncoding.toUtf8(payload, type, text), type, text, room);
          case FORM -> Form.read(payload, type, text, room);
          case CBOR -> json(Cbor.toJson(payload, room), type, envelope, rules, room);
          case SENML -> senml(payload, type, envelope, text, room);
          case SPARKPLUG ->
              Sparkplug.read(
                  payload,
                  envelope,
                  births,
                  size -> Room.forPayload(size, maxRecordBytes, maxRequestBytes));
        };
    return select(records, envelope, rules, room);
  }

  /** Applies a route to a record that was decoded before, whatever its format was. */
  public Decoded reread(byte[] record, Envelope envelope, ReadRules rules) throws Refusal {
    Room room = Room.forPayload(record.length, maxRecordBytes, maxRequestBytes);
    boolean isRaw = envelope.routing().format() == Format.RAW;
    Records records =
        isRaw ? raw(record) : json.split(OtherReadings.settle(record, rules.text().decimalMark()));
    return select(records, envelope, rules, room);
  }

  /** Checks that bytes are one record, exactly as the queue would hold it. */
  public void requireRecord(Format format, byte[] record) throws Refusal {
    Records records = format == Format.RAW ? raw(record) : json.split(record);
    if (records.count() != 1) {
      throw notOneObject();
    }
    records.forEach(
        (from, offset, length) -> {
          if (!Arrays.equals(from, offset, offset + length, record, 0, record.length)) {
            throw notOneObject();
          }
        });
  }

  private static Refusal notOneObject() {
    return Refusals.undecodable("the payload is not exactly one JSON object");
  }

  private static Decoded select(Records records, Envelope envelope, ReadRules rules, Room room)
      throws Refusal {
    boolean splits = !rules.splitPath().isEmpty() && envelope.routing().format() != Format.RAW;
    try {
      Records split = splits ? NestedSplit.split(records, rules.splitPath(), room) : records;
      return Decoded.select(split, records.skippedLines(), envelope, rules, room);
    } catch (UncheckedIOException e) {
      throw Refusals.undecodable("not JSON", e);
    }
  }

  private Records raw(byte[] payload) throws Refusal {
    if (payload.length > maxRecordBytes) {
      throw Refusals.tooLarge("the payload", payload.length, maxRecordBytes);
    }
    return Places.whole(payload);
  }

  private Records json(
      byte[] payload, ContentType type, Envelope envelope, ReadRules rules, Room room)
      throws Refusal {
    JsonSlice bare = null;
    if (envelope.routing().route().isEmpty()) {
      BareValue.requireNoForm(payload, type);
    } else {
      bare = BareValue.read(payload, type, rules.text(), room);
    }
    if (bare == null && rules.splitsTopLevel()) {
      return OtherReadings.escape(json.split(payload), room);
    }
    Expansion records = new Expansion(room);
    if (bare != null) {
      records.add(bare);
      return records;
    }
    json.splitKeepingArrays(payload)
        .forEach(
            (from, offset, length) -> {
              JsonSlice value = new JsonSlice(from, offset, length);
              records.add(value.isObject() ? value : JsonObjectWriter.wrap(value));
            });
    return OtherReadings.escape(records, room);
  }

  private Records senml(
      byte[] payload, ContentType type, Envelope envelope, TextRules text, Room room)
      throws Refusal {
    byte[] pack =
        Cbor.beginsWithArray(payload)
            ? Cbor.toJson(payload, room)
            : TextEncoding.toUtf8(payload, type, text);
    return Senml.resolve(json.split(pack), envelope.receipt().wallMicros(), room);
  }
}
