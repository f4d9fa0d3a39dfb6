package io.headwater.mqtt.hivemq;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.mqtt.testing.PacketWriter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What odd firmware sends, and what the gateway makes of it. */
final class SloppyPackets {
  static final String ID = "dev";
  static final String TOPIC = "raw/a";

  private static final int CLEAN = 0x02;
  private static final int WILL = 0x04;
  private static final int USER = 0x80;
  private static final int PASSWORD = 0x40;
  private static final byte[] NOTHING = {};

  private final List<Case> cases = new ArrayList<>();

  /**
   * A CONNECT and the packets after it.
   *
   * @param stored how many records those give
   * @param listing a pattern for the refusal in the list of devices, or null if the sender is taken
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Case(
      String name, int version, byte[] connect, byte[] rest, int stored, @Nullable String listing) {
    @Override
    public String toString() {
      return name + ", level " + version;
    }
  }

  private SloppyPackets() {}

  static List<Case> all() {
    SloppyPackets table = new SloppyPackets();
    table.protocols();
    for (int version : List.of(3, 4, 5)) {
      table.connects(version);
      table.publishes(version);
      table.others(version);
    }
    table.version5Connects();
    table.version5Packets();
    return table.cases;
  }

  private void protocols() {
    connects("a bridge", 3, connect("MQIsdp", 0x83, CLEAN, id()), null);
    connects("a bridge", 4, connect("MQTT", 0x84, CLEAN, id()), null);
    connects("the old name", 4, connect("MQIsdp", 4, CLEAN, id()), null);
    connects("the new name", 3, connect("MQTT", 3, CLEAN, id()), "dev: .*MQTT and level 3");
    connects("level 6", 4, connect("MQTT", 6, CLEAN, id()), "dev: .*MQTT and level 6");
    connects("a name in lower case", 4, connect("mqtt", 4, CLEAN, id()), "dev: .*protocol name");
    connects("no name", 4, connect("", 4, CLEAN, id()), "127.0.0.1: .*protocol name");
    connects("an empty CONNECT", 4, hex("1000"), "127.0.0.1: .*protocol name");
    connects("no CONNECT", 4, hex("c000"), "127.0.0.1: .*no CONNECT");
    connects("HTTP", 4, "GET / HTTP/1.0\r\n\r\n".getBytes(ISO_8859_1), "127.0.0.1: .*no CONNECT");
    byte[] flagged = connect(4, CLEAN, id());
    flagged[0] |= 2;
    connects("flags on CONNECT", 4, flagged, "dev: .*fixed header");
  }

  private void connects(int v) {
    boolean old = v == 3;
    connects("a plain sender", v, connect(v, CLEAN, id()), null);
    connects("a padded length", v, padded(connect(v, CLEAN, id())), null);
    connects("the reserved flag", v, connect(v, CLEAN | 1, id()), old ? null : "dev: .*flags");
    connects("will QoS, no will", v, connect(v, CLEAN | 0x08, id()), old ? null : "dev: .*will");
    connects("will retain, no will", v, connect(v, CLEAN | 0x20, id()), old ? null : "dev: .*will");
    connects("will QoS 3", v, connect(v, CLEAN | WILL | 0x18, will(v, "w")), "dev: .*will");
    connects("a will on $SYS", v, connect(v, CLEAN | WILL, will(v, "$SYS/a")), null);
    connects("a will on $aws", v, connect(v, CLEAN | WILL, will(v, "$aws/a")), null);
    connects("a will on +", v, connect(v, CLEAN | WILL, will(v, "a/+")), "dev: .*wildcard");
    connects("a will on no topic", v, connect(v, CLEAN | WILL, will(v, "")), "dev: .*will");
    connects(
        "a user flag alone", v, connect(v, CLEAN | USER, id()), old ? null : "dev: .*username");
    connects(
        "a password flag alone",
        v,
        connect(v, CLEAN | USER | PASSWORD, id().text("u")),
        old ? null : "dev: .*password");
    connects(
        "half a user",
        v,
        connect(v, CLEAN | USER, id().u16(9).u8('u')),
        old ? null : "dev: .*username");
    connects("empty credentials", v, connect(v, CLEAN | USER | PASSWORD, id().u32(0)), null);
    connects(
        "a password with no user",
        v,
        connect(v, CLEAN | PASSWORD, id().text("p")),
        v == 5 ? null : "dev: .*password");
    connects("bytes after the fields", v, connect(v, CLEAN, id().u16(7)), null);
    connects("no id", v, connect(v, CLEAN, text("")), old ? "127.0.0.1: .*clientID" : null);
    connects(
        "no id, and a session",
        v,
        connect(v, 0, text("")),
        v == 5 ? null : "127.0.0.1: .*clientID");
    connects("the longest id", v, connect(v, CLEAN, text("x".repeat(0xFFFF))), null);
    connects("an odd id", v, connect(v, CLEAN, text(" /+#$ é🌡")), null);
    connects("a line end in the id", v, connect(v, CLEAN, text("a\n")), "a.u000a: .*client id");
  }

  private void publishes(int v) {
    stores("DUP on QoS 0", v, publish(v, 0x38, TOPIC));
    stores("DUP on a first QoS 1", v, publish(v, 0x3A, TOPIC));
    stores("a padded PUBLISH", v, padded(publish(v, 0x30, TOPIC)));
    stores(
        "a zero after a packet", v, new PacketWriter().raw(publish(v, 0x30, TOPIC)).u8(0).bytes());
    for (String topic : List.of("raw//a", "raw/", "raw/ a ", "raw/$a", "raw/\uFEFFé", "raw/*")) {
      stores("the topic " + topic, v, publish(v, 0x32, topic));
    }
    for (String topic : List.of("/", "$", "$SYS/a", "$share/a/b", "a/".repeat(150))) {
      follows(
          "the topic " + topic.substring(0, 1) + topic.length(), v, publish(v, 0x33, topic), null);
    }
    follows("+ in a topic", v, publish(v, 0x32, "raw/+"), "wildcard.*raw/\\+");
    follows("# in a level", v, publish(v, 0x30, "raw/a#1"), "wildcard.*raw/a#1");
    follows("no topic", v, publish(v, 0x30, ""), "topic");
    follows("a zero in a topic", v, publish(v, 0x30, "raw/a\0"), "topic");
    follows("a Latin-1 topic", v, hex("30050001b00031"), "UTF-8.*topic");
    follows("a topic past the end", v, hex("3003000961"), "length.*topic");
    follows("QoS 3", v, publish(v, 0x36, TOPIC), "QoS");
    follows("packet id 0", v, hex("320700016100000031"), "identifier 0");
    follows("no packet id", v, hex("3203000161"), "PUBLISH");
    follows("five bytes of length", v, hex("308080808000"), "remaining length");
  }

  private void others(int v) {
    boolean old = v == 3;
    follows("flags on PINGREQ", v, hex("c200"), null);
    follows("bytes in PINGREQ", v, hex("c00100"), null);
    follows("a PINGRESP", v, hex("d000"), null);
    follows("a SUBACK", v, hex(v == 5 ? "900400010000" : "9003000100"), null);
    follows("an UNSUBACK", v, hex(v == 5 ? "b00400010000" : "b0020001"), null);
    for (String ack : List.of("40", "42", "50", "52", "62", "70", "72")) {
      follows("a stray " + ack, v, hex(ack + "020007"), null);
      follows("a long " + ack, v, hex(ack + "0500070100ff"), null);
    }
    follows("no flags on PUBREL", v, hex("60020007"), old ? null : "PUBREL");
    follows("no flags on SUBSCRIBE", v, subscribe(v, 0x80, "a", 0), old ? null : "SUBSCRIBE");
    follows("DUP on SUBSCRIBE", v, subscribe(v, 0x8A, "a", 0), old ? null : "SUBSCRIBE");
    byte[] noFilter = new PacketWriter().u16(1).properties(v, new PacketWriter()).packet(0x82);
    follows("a SUBSCRIBE with no filter", v, noFilter, old ? null : "SUBSCRIBE");
    follows("QoS 3 in SUBSCRIBE", v, subscribe(v, 0x82, "a", 3), "SUBSCRIBE");
    follows("a subscription to $SYS", v, subscribe(v, 0x82, "$SYS/none/#", 0), null);
    PacketWriter filter = new PacketWriter().u16(1).properties(v, new PacketWriter()).text("a/#");
    follows("an UNSUBSCRIBE of nothing", v, filter.packet(0xA2), null);
    follows("DUP on UNSUBSCRIBE", v, filter.packet(0xAA), old ? null : "UNSUBSCRIBE");
    follows("a second CONNECT", v, connect(v, CLEAN, id()), "second CONNECT");
    follows("a CONNACK", v, hex("20020000"), "CONNACK");
    follows("type 0", v, hex("0000"), "type 0");
    follows("an AUTH", v, hex("f000"), v == 5 ? "AUTH" : "type '15'");
  }

  private void version5Connects() {
    connects("a bridge", 5, connect("MQTT", 0x85, CLEAN, new PacketWriter().u8(0).text(ID)), null);
    connects("data with no method", 5, withProperties(new PacketWriter().u8(0x16).text("x")), null);
    connects(
        "a method", 5, withProperties(new PacketWriter().u8(0x15).text("x")), "dev: .*enhanced");
    connects(
        "Receive Maximum 0",
        5,
        withProperties(new PacketWriter().u8(0x21).u16(0)),
        "dev: .*maximum");
    connects(
        "an unknown property", 5, withProperties(new PacketWriter().u8(0x7F)), "dev: .*property");
    PacketWriter odd =
        new PacketWriter().u8(0x01).u8(2).u8(0x08).text("").u8(0x18).u32(1).userProperty("", "");
    connects(
        "an odd will",
        5,
        connect(5, CLEAN | WILL, id().properties(5, odd).text("w").text("x")),
        null);
  }

  private void version5Packets() {
    stores("a subscription identifier", 5, publish(TOPIC, new PacketWriter().u8(0x0B).varInt(300)));
    stores(
        "payload format 2", 5, publish(TOPIC, new PacketWriter().u8(0x01).u8(2).u8(0x02).u32(0)));
    stores("an empty response topic", 5, publish(TOPIC, new PacketWriter().u8(0x08).text("")));
    stores("# in a response topic", 5, publish(TOPIC, new PacketWriter().u8(0x08).text("a/#")));
    stores(
        "empty properties",
        5,
        publish(TOPIC, new PacketWriter().u8(0x03).u16(0).userProperty("", "")));
    PacketWriter alias = new PacketWriter().u8(0x23).u16(1);
    byte[] aliased = new PacketWriter().raw(publish(TOPIC, alias)).raw(publish("", alias)).bytes();
    cases.add(new Case("a topic alias", 5, connect(5, CLEAN, id()), aliased, 2, null));
    follows("an unknown alias", 5, publish("", alias), "alias");
    follows("alias 0", 5, publish(TOPIC, new PacketWriter().u8(0x23).u16(0)), "alias");
    follows(
        "a property twice", 5, publish(TOPIC, new PacketWriter().u16(0x100).u16(0x100)), "once");
    follows("no local on a share", 5, subscribe(5, 0x82, "$share/g/a", 4), null);
    follows("an unknown failure in PUBREC", 5, hex("50030007ff"), null);
  }

  private void connects(String name, int version, byte[] connect, @Nullable String listing) {
    cases.add(new Case(name, version, connect, NOTHING, 0, listing));
  }

  private void follows(String name, int version, byte[] rest, @Nullable String cause) {
    String listing = cause == null ? null : ID + ": .*(" + cause + ")";
    cases.add(new Case(name, version, connect(version, CLEAN, id()), rest, 0, listing));
  }

  private void stores(String name, int version, byte[] rest) {
    cases.add(new Case(name, version, connect(version, CLEAN, id()), rest, 1, null));
  }

  private static PacketWriter id() {
    return text(ID);
  }

  private static PacketWriter text(String text) {
    return new PacketWriter().text(text);
  }

  private static PacketWriter will(int version, String topic) {
    return id().properties(version, new PacketWriter()).text(topic).text("0");
  }

  private static byte[] connect(int version, int flags, PacketWriter fields) {
    PacketWriter rest =
        new PacketWriter().properties(version, new PacketWriter()).raw(fields.bytes());
    return connect(version == 3 ? "MQIsdp" : "MQTT", version, flags, rest);
  }

  /** Its keep-alive is 0. */
  private static byte[] connect(String name, int level, int flags, PacketWriter rest) {
    return text(name).u8(level).u8(flags).u16(0).raw(rest.bytes()).packet(0x10);
  }

  private static byte[] withProperties(PacketWriter properties) {
    return connect("MQTT", 5, CLEAN, new PacketWriter().properties(5, properties).text(ID));
  }

  private static byte[] publish(int version, int header, String topic) {
    PacketWriter body = (header & 0x06) == 0 ? text(topic) : text(topic).u16(1);
    return body.properties(version, new PacketWriter()).u8('1').packet(header);
  }

  private static byte[] publish(String topic, PacketWriter properties) {
    return text(topic).properties(5, properties).u8('1').packet(0x30);
  }

  private static byte[] subscribe(int version, int header, String filter, int options) {
    return new PacketWriter()
        .u16(1)
        .properties(version, new PacketWriter())
        .text(filter)
        .u8(options)
        .packet(header);
  }

  /** The same short packet, with its length in four bytes. */
  private static byte[] padded(byte[] packet) {
    PacketWriter padded = new PacketWriter().u8(packet[0]).u8(packet[1] | 0x80).u16(0x8080).u8(0);
    for (int index = 2; index < packet.length; index++) {
      padded.u8(packet[index]);
    }
    return padded.bytes();
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }
}
