package io.headwater.core.format.sparkplug;

import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.MeasurementFormat;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.RecordBuffer;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.text.Text;
import io.headwater.core.time.EpochMicros;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Makes a record of each metric in one Sparkplug B message. */
final class SparkplugDecoder {
  static final int PAYLOAD_TIMESTAMP = 1;
  static final int PAYLOAD_METRICS = 2;
  static final int PAYLOAD_SEQ = 3;
  static final int PAYLOAD_UUID = 4;
  static final int PAYLOAD_BODY = 5;

  /** The end of the year 9999. A time in microseconds is above this from 1978 on. */
  private static final long LAST_MILLIS = EpochMicros.YEAR_10000 / 1000 - 1;

  private static final long YEAR_SECONDS = TimeUnit.DAYS.toSeconds(366);

  /** For its decode limit, a compressed payload counts as at most this many times its size. */
  private static final int MAX_CREDITED_RATIO = 16;

  private final SparkplugTopic topic;
  private final Envelope envelope;
  private final BirthLookup births;
  private final Birth birth;
  private final SparkplugValues values;
  private final RecordBuffer records;
  private @Nullable JsonSlice seq;
  private long session = BirthLookup.NO_SESSION;

  private SparkplugDecoder(
      SparkplugTopic topic, Envelope envelope, BirthLookup births, DecodeLimit limit) {
    this.topic = topic;
    this.envelope = envelope;
    this.births = births;
    Birth known = topic.isBirth() ? null : births.find(topic, envelope);
    this.birth = known == null ? new Birth() : known;
    this.values = new SparkplugValues(limit);
    this.records = new RecordBuffer(limit);
  }

  static PayloadRecords read(Payload sent) throws Refusal {
    Envelope envelope = sent.envelope();
    BirthLookup births = sent.state() instanceof BirthLookup known ? known : BirthLookup.NONE;
    SparkplugTopic topic = SparkplugTopic.find(envelope.source());
    if (topic == null) {
      throw Refusal.undecodable(
          Text.quote(envelope.source()) + " is not of the form spBv1.0/group/type/node[/device]");
    }
    boolean isRead = false;
    try {
      ProtoView payload = new ProtoView(sent.bytes()).lenient();
      DecodeLimit limit = sent.limit();
      if (SparkplugCompression.isCompressed(payload)) {
        payload = SparkplugCompression.unpack(payload, limit);
        long size = sent.bytes().length;
        long credited = Math.min(MAX_CREDITED_RATIO * size, Math.max(size, payload.length()));
        limit = limit.forPayload((int) credited);
      }
      PayloadRecords records =
          new SparkplugDecoder(topic, envelope, births, limit).readAll(payload);
      isRead = true;
      return records;
    } catch (IOException e) {
      throw Refusal.undecodable("not Sparkplug B", e.getMessage());
    } finally {
      if (!isRead && topic.isBirth()) {
        // This birth has replaced the known aliases with ones that cannot be read.
        births.onDeath(topic, envelope, BirthLookup.NO_SESSION);
      }
    }
  }

  /** The payload of an NCMD that asks a node to publish its births again. */
  static byte[] rebirthCommand(long nowMillis) {
    ProtoWriter metric =
        new ProtoWriter()
            .text(SparkplugMetric.NAME, "Node Control/Rebirth")
            .varint(SparkplugMetric.TIMESTAMP, nowMillis)
            .varint(SparkplugMetric.DATATYPE, SparkplugValues.BOOLEAN)
            .varint(SparkplugMetric.BOOLEAN_VALUE, 1);
    return new ProtoWriter()
        .varint(PAYLOAD_TIMESTAMP, nowMillis)
        .message(PAYLOAD_METRICS, metric)
        .toByteArray();
  }

  private PayloadRecords readAll(ProtoView payload) throws IOException, Refusal {
    boolean hasKnownField = false;
    for (int field = PAYLOAD_TIMESTAMP; !hasKnownField && field <= PAYLOAD_BODY; field++) {
      hasKnownField = payload.has(field);
    }
    // Much short text is also valid protobuf, with fields that Sparkplug lacks.
    if (!hasKnownField && !topic.isDeath()) {
      throw new IOException("it has none of a payload's fields");
    }
    if (payload.has(PAYLOAD_SEQ)) {
      seq = JsonSlice.of(Long.toUnsignedString(payload.varint(PAYLOAD_SEQ)));
    }
    long micros = micros(payload.varint(PAYLOAD_TIMESTAMP), envelope.receipt().wallMicros());
    payload.forEach(
        PAYLOAD_METRICS, metric -> metric(new SparkplugMetric(metric, values), "", micros, 0));
    if (payload.has(PAYLOAD_BODY) || records.count() == 0) {
      JsonObjectWriter row = row(micros);
      if (payload.has(PAYLOAD_BODY)) {
        row.add("data_value", SparkplugValues.base64(payload.value(PAYLOAD_BODY)));
      }
      if (payload.has(PAYLOAD_UUID)) {
        JsonSlice uuid = values.text(payload, PAYLOAD_UUID);
        row.add("properties", new JsonObjectWriter().add("hw_uuid", uuid).finish());
      }
      records.add(row.finish());
    }
    if (topic.isBirth()) {
      births.onBirth(topic, envelope, session, birth);
    } else if (topic.isDeath()) {
      births.onDeath(topic, envelope, session);
    }
    return records;
  }

  private void metric(SparkplugMetric metric, String parent, long parentMicros, int depth)
      throws IOException, Refusal {
    String name = name(metric, parent);
    int type = metric.type() != SparkplugValues.UNKNOWN ? metric.type() : birth.type(name);
    if (topic.isBirth()) {
      birth.define(name, type);
      if (metric.hasAlias() && !birth.alias(metric.alias(), name)) {
        throw Refusal.undecodable(
            "the birth gives two metrics the alias " + Long.toUnsignedString(metric.alias()));
      }
    }
    long micros = micros(metric.millis(), parentMicros);
    if (name.equals("bdSeq")) {
      session = metric.integer();
    } else if (type == SparkplugValues.UNKNOWN && !topic.isBirth() && metric.mayBeNegative()) {
      throw missing("whether the metric " + Text.quote(name) + " has a sign");
    }
    // An instance's own row is skipped if it only repeats the template that the birth named.
    if (!metric.isInstance()
        || metric.saysMoreThanItsMembers()
        || (topic.isBirth() && metric.namesItsTemplate())) {
      records.add(metric.describe(row(micros).addText("name", name), type, depth).finish());
    }
    if (metric.isInstance()) {
      metric.forEachMember(
          depth,
          member -> metric(new SparkplugMetric(member, values), name + "/", micros, depth + 1),
          parameter ->
              records.add(metric.describeParameter(row(micros), name + "/", parameter).finish()));
    }
  }

  private String name(SparkplugMetric metric, String parent) throws IOException, Refusal {
    String own = metric.name();
    if (!own.isEmpty()) {
      return SparkplugMetric.join(parent, own);
    }
    if (!metric.hasAlias() || topic.isBirth()) {
      throw Refusal.undecodable("a Sparkplug metric has no name");
    }
    String name = birth.name(metric.alias());
    if (name == null) {
      throw missing("what the alias " + Long.toUnsignedString(metric.alias()) + " stands for");
    }
    return name;
  }

  private JsonObjectWriter row(long micros) {
    JsonObjectWriter row =
        new JsonObjectWriter().addText("group_id", topic.group()).addText("node_id", topic.node());
    if (!topic.device().isEmpty()) {
      row.addText("device_id", topic.device());
    }
    row.addText("message_type", topic.type()).addIfPresent("seq", seq);
    return row.add(MeasurementFormat.TIME, JsonSlice.ofLong(micros));
  }

  private Refusal missing(String what) {
    births.onMissing(topic, envelope);
    return Refusal.undecodable("no Sparkplug birth that holds for this message says " + what);
  }

  /** Converts a timestamp to microseconds. A timestamp of 0 gives {@code otherwise}. */
  private long micros(long millis, long otherwise) throws Refusal {
    // An NDEATH is a will, so its timestamp is the time of its CONNECT and not of the death.
    if (millis == 0 || topic.type().equals("NDEATH")) {
      return otherwise;
    }
    Receipt receipt = envelope.receipt();
    boolean isNowInSeconds =
        receipt.clock() != Receipt.ClockState.UNSYNCED
            && Math.abs(millis - receipt.wallTime().getEpochSecond()) < YEAR_SECONDS;
    if (millis < 0 || millis > LAST_MILLIS || isNowInSeconds) {
      throw Refusal.undecodable(
          "the timestamp " + Long.toUnsignedString(millis) + " is not in milliseconds");
    }
    return millis * 1000;
  }
}
