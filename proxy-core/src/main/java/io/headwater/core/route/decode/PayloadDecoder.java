package io.headwater.core.route.decode;

import io.headwater.core.format.AlternateReadings;
import io.headwater.core.format.DecodeErrors;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.PayloadSlices;
import io.headwater.core.format.RecordBuffer;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.format.cbor.CborToJson;
import io.headwater.core.format.csv.CsvDecoder;
import io.headwater.core.format.form.FormDecoder;
import io.headwater.core.format.json.BareValue;
import io.headwater.core.format.json.JsonSplitter;
import io.headwater.core.format.senml.SenmlResolver;
import io.headwater.core.format.sparkplug.Births;
import io.headwater.core.format.sparkplug.SparkplugDecoder;
import io.headwater.core.format.sparkplug.SparkplugTopic;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Refusal;
import io.headwater.core.route.ReadRules;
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
  public DecodedMessage decode(byte[] payload, Envelope envelope, ReadRules rules, Births births)
      throws Refusal {
    DecodeLimit room = DecodeLimit.forPayload(payload.length, maxRecordBytes, maxRequestBytes);
    ContentType type = ContentType.of(envelope.headers());
    FormatOptions text = rules.text();
    PayloadRecords records =
        switch (envelope.routing().format()) {
          case JSON -> json(TextEncoding.toUtf8(payload, type, text), type, envelope, rules, room);
          case RAW -> raw(payload);
          case CSV -> CsvDecoder.read(TextEncoding.toUtf8(payload, type, text), type, text, room);
          case FORM -> FormDecoder.read(payload, type, text, room);
          case CBOR -> json(CborToJson.toJson(payload, room), type, envelope, rules, room);
          case SENML -> senml(payload, type, envelope, text, room);
          case SPARKPLUG ->
              SparkplugDecoder.read(
                  payload,
                  envelope,
                  births,
                  size -> DecodeLimit.forPayload(size, maxRecordBytes, maxRequestBytes));
        };
    return select(records, envelope, rules, room);
  }

  /** Applies a route to a record that was decoded before, whatever its format was. */
  public DecodedMessage reread(byte[] record, Envelope envelope, ReadRules rules) throws Refusal {
    DecodeLimit room = DecodeLimit.forPayload(record.length, maxRecordBytes, maxRequestBytes);
    boolean isRaw = envelope.routing().format() == Format.RAW;
    PayloadRecords records =
        isRaw
            ? raw(record)
            : json.split(AlternateReadings.settle(record, rules.text().decimalMark()));
    return select(records, envelope, rules, room);
  }

  /** Checks that bytes are one record, exactly as the queue would hold it. */
  public void requireRecord(Format format, byte[] record) throws Refusal {
    PayloadRecords records = format == Format.RAW ? raw(record) : json.split(record);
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
    return DecodeErrors.undecodable("the payload is not exactly one JSON object");
  }

  private static DecodedMessage select(
      PayloadRecords records, Envelope envelope, ReadRules rules, DecodeLimit room) throws Refusal {
    boolean splits = !rules.splitPath().isEmpty() && envelope.routing().format() != Format.RAW;
    try {
      PayloadRecords split = splits ? NestedSplit.split(records, rules.splitPath(), room) : records;
      return DecodedMessage.select(split, records.skippedLines(), envelope, rules, room);
    } catch (UncheckedIOException e) {
      throw DecodeErrors.undecodable("not JSON", e);
    }
  }

  private PayloadRecords raw(byte[] payload) throws Refusal {
    if (payload.length > maxRecordBytes) {
      throw DecodeErrors.tooLarge("the payload", payload.length, maxRecordBytes);
    }
    return PayloadSlices.whole(payload);
  }

  private PayloadRecords json(
      byte[] payload, ContentType type, Envelope envelope, ReadRules rules, DecodeLimit room)
      throws Refusal {
    JsonSlice bare = null;
    if (envelope.routing().route().isEmpty()) {
      BareValue.requireNoForm(payload, type);
    } else {
      bare = BareValue.read(payload, type, rules.text(), room);
    }
    if (bare == null && rules.splitsTopLevel()) {
      return AlternateReadings.escape(json.split(payload), room);
    }
    RecordBuffer records = new RecordBuffer(room);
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
    return AlternateReadings.escape(records, room);
  }

  private PayloadRecords senml(
      byte[] payload, ContentType type, Envelope envelope, FormatOptions text, DecodeLimit room)
      throws Refusal {
    byte[] pack =
        CborToJson.beginsWithArray(payload)
            ? CborToJson.toJson(payload, room)
            : TextEncoding.toUtf8(payload, type, text);
    return SenmlResolver.resolve(json.split(pack), envelope.receipt().wallMicros(), room);
  }
}
