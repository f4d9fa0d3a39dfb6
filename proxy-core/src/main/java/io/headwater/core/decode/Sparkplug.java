package io.headwater.core.decode;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnsafeByteOperations;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;

/** Makes a record of each metric in one Sparkplug B message. */
final class Sparkplug {
  private static final int PAYLOAD_TIMESTAMP = 1;
  private static final int PAYLOAD_METRICS = 2;
  private static final int PAYLOAD_SEQ = 3;
  private static final int PAYLOAD_UUID = 4;
  private static final int PAYLOAD_BODY = 5;

  private static final int NAME = 1;
  private static final int ALIAS = 2;
  private static final int TIMESTAMP = 3;
  private static final int DATATYPE = 4;
  private static final int IS_HISTORICAL = 5;
  private static final int IS_NULL = 7;
  private static final int PROPERTIES = 9;
  private static final int INT_VALUE = 10;
  private static final int LONG_VALUE = 11;
  private static final int BOOLEAN_VALUE = 14;
  private static final int BYTES_VALUE = 16;
  private static final int DATASET_VALUE = 17;
  private static final int TEMPLATE_VALUE = 18;

  private static final int TEMPLATE_METRICS = 2;
  private static final int TEMPLATE_IS_DEFINITION = 5;
  private static final int MAX_TEMPLATE_DEPTH = 16;
  private static final int MAX_NAME_CHARS = 1000;

  private final SparkplugTopic topic;
  private final Receipt receipt;
  private final ProtoMessage payload;
  private final Births births;
  private final Birth birth;
  private final Room room;
  private final Expansion records;
  private long session = Births.NO_SESSION;

  private Sparkplug(
      SparkplugTopic topic, Receipt receipt, ProtoMessage payload, Births births, Room room) {
    this.topic = topic;
    this.receipt = receipt;
    this.payload = payload;
    this.births = births;
    Birth known = topic.isBirth() ? null : births.find(topic, receipt);
    this.birth = known == null ? new Birth() : known;
    this.room = room;
    this.records = new Expansion(room);
  }

  static Records read(byte[] bytes, Envelope envelope, Births births, Room room) throws Refusal {
    SparkplugTopic topic = SparkplugTopic.parse(envelope.source());
    boolean isRead = false;
    try {
      ProtoMessage payload = new ProtoMessage(UnsafeByteOperations.unsafeWrap(bytes));
      Records records = new Sparkplug(topic, envelope.receipt(), payload, births, room).readAll();
      isRead = true;
      return records;
    } catch (IOException e) {
      throw Refusals.undecodable("not Sparkplug B", e);
    } finally {
      if (!isRead && topic.isBirth()) {
        // It has replaced the aliases that we knew, with ones that we cannot read.
        births.onDeath(topic, Births.NO_SESSION);
      }
    }
  }

  /** The payload of an NCMD that asks a node to publish its births again. */
  static byte[] rebirthCommand(long nowMillis) {
    try {
      ByteString.Output metric = ByteString.newOutput();
      CodedOutputStream out = CodedOutputStream.newInstance(metric, 64);
      out.writeString(NAME, "Node Control/Rebirth");
      out.writeUInt64(TIMESTAMP, nowMillis);
      out.writeUInt32(DATATYPE, SparkplugValues.BOOLEAN);
      out.writeBool(BOOLEAN_VALUE, true);
      out.flush();
      ByteArrayOutputStream command = new ByteArrayOutputStream();
      out = CodedOutputStream.newInstance(command, 64);
      out.writeUInt64(PAYLOAD_TIMESTAMP, nowMillis);
      out.writeBytes(PAYLOAD_METRICS, metric.toByteString());
      out.flush();
      return command.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Records readAll() throws IOException, Refusal {
    if (payload.text(PAYLOAD_UUID).equals("SPBV1.0_COMPRESSED")) {
      throw Refusals.undecodable("the Sparkplug payload is compressed: turn that off in the node");
    }
    // A death's own time is that of the CONNECT that left it as a will.
    boolean hasTime = payload.has(PAYLOAD_TIMESTAMP) && !topic.type().equals("NDEATH");
    long micros = hasTime ? micros(payload.varint(PAYLOAD_TIMESTAMP)) : receipt.wallMicros();
    payload.forEach(PAYLOAD_METRICS, metric -> metric(new ProtoMessage(metric), "", micros, 0));
    if (payload.has(PAYLOAD_BODY)) {
      records.add(row(micros).addText("data_value", base64(payload.bytes(PAYLOAD_BODY))).finish());
    } else if (records.count() == 0 && (topic.isBirth() || topic.isDeath())) {
      records.add(row(micros).finish());
    }
    if (topic.isBirth()) {
      births.onBirth(topic, receipt, session, birth);
    } else if (topic.isDeath()) {
      births.onDeath(topic, session);
    }
    return records;
  }

  private void metric(ProtoMessage metric, String parent, long parentMicros, int depth)
      throws IOException, Refusal {
    String name = name(metric, parent);
    int type = metric.varint(DATATYPE) != 0 ? (int) metric.varint(DATATYPE) : birth.type(name);
    if (topic.isBirth()) {
      birth.define(name, type);
      if (metric.has(ALIAS) && !birth.alias(metric.varint(ALIAS), name)) {
        throw Refusals.undecodable("the birth gives two metrics the alias " + alias(metric));
      }
    }
    boolean hasTime = metric.has(TIMESTAMP) && !topic.type().equals("NDEATH");
    long micros = hasTime ? micros(metric.varint(TIMESTAMP)) : parentMicros;
    if (metric.has(TEMPLATE_VALUE)) {
      ProtoMessage template = new ProtoMessage(metric.bytes(TEMPLATE_VALUE));
      if (depth == MAX_TEMPLATE_DEPTH) {
        throw Refusals.undecodable("templates nest deeper than " + MAX_TEMPLATE_DEPTH + " levels");
      }
      if (template.varint(TEMPLATE_IS_DEFINITION) == 0) {
        template.forEach(
            TEMPLATE_METRICS,
            member -> metric(new ProtoMessage(member), name + "/", micros, depth + 1));
      }
      return;
    }
    long integer = metric.varint(INT_VALUE) | metric.varint(LONG_VALUE);
    if (name.equals("bdSeq")) {
      session = integer;
    } else if (type == SparkplugValues.UNKNOWN && !topic.isBirth() && integer >>> 7 != 0) {
      throw missing("whether the metric " + Text.quote(name) + " has a sign");
    }
    records.add(values(metric, type, row(micros).addText("name", name)).finish());
  }

  private String name(ProtoMessage metric, String parent) throws IOException, Refusal {
    String own = metric.text(NAME);
    if (parent.length() + own.length() > MAX_NAME_CHARS) {
      throw Refusals.undecodable("a metric's name has more than " + MAX_NAME_CHARS + " characters");
    }
    if (!own.isEmpty()) {
      return parent + own;
    }
    if (!metric.has(ALIAS) || topic.isBirth()) {
      throw Refusals.undecodable("a Sparkplug metric has no name");
    }
    String name = birth.name(metric.varint(ALIAS));
    if (name == null) {
      throw missing("what the alias " + alias(metric) + " stands for");
    }
    return name;
  }

  private JsonObjectWriter values(ProtoMessage metric, int type, JsonObjectWriter row)
      throws IOException, Refusal {
    row.addText("datatype", SparkplugValues.typeName(type));
    if (metric.varint(IS_NULL) == 0) {
      JsonSlice scalar = SparkplugValues.scalar(metric, INT_VALUE, type, room);
      if (scalar != null) {
        row.add(
            scalar.isString() ? "string_value" : scalar.isBoolean() ? "bool_value" : "value",
            scalar);
      } else if (metric.has(BYTES_VALUE)) {
        row.addText("data_value", base64(metric.bytes(BYTES_VALUE)));
      } else if (metric.has(DATASET_VALUE)) {
        ProtoMessage set = new ProtoMessage(metric.bytes(DATASET_VALUE));
        row.add("dataset_value", SparkplugValues.dataSet(set, room));
      }
    }
    if (metric.varint(IS_HISTORICAL) != 0) {
      row.add("is_historical", JsonSlice.of("true"));
    }
    if (metric.has(PROPERTIES)) {
      row.add(
          "properties",
          SparkplugValues.properties(new ProtoMessage(metric.bytes(PROPERTIES)), 0, room));
    }
    return row;
  }

  private JsonObjectWriter row(long micros) throws IOException {
    JsonObjectWriter row =
        new JsonObjectWriter().addText("group_id", topic.group()).addText("node_id", topic.node());
    if (!topic.device().isEmpty()) {
      row.addText("device_id", topic.device());
    }
    row.addText("message_type", topic.type());
    if (payload.has(PAYLOAD_SEQ)) {
      row.add("seq", JsonSlice.of(Long.toUnsignedString(payload.varint(PAYLOAD_SEQ))));
    }
    return row.add(PayloadDecoder.TIME, Scalars.ofLong(micros));
  }

  private Refusal missing(String what) {
    births.onMissing(topic, receipt);
    return Refusals.undecodable("no Sparkplug birth that holds for this message says " + what);
  }

  private static long micros(long millis) throws Refusal {
    if (millis < 0 || millis > Long.MAX_VALUE / 1000) {
      throw Refusals.undecodable(
          "the timestamp " + Long.toUnsignedString(millis) + " is not in milliseconds");
    }
    return millis * 1000;
  }

  private static String alias(ProtoMessage metric) throws IOException {
    return Long.toUnsignedString(metric.varint(ALIAS));
  }

  private static String base64(ByteString bytes) {
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }
}
