package io.headwater.mqtt.bridge;

import static io.headwater.mqtt.bridge.ScriptedBroker.publish;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BridgeCodecTest implements BridgeCodec.Receiver {
  private static final byte[] CONNACK = {0x20, 2, 0, 0};

  private final List<String> seen = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 1_000_000})
  void skipsWhatItCannotTakeHoweverTheBytesAreCut(int step) throws IOException {
    Buffer wire = Buffer.buffer(CONNACK);
    wire.appendBytes(publish("fits", 1, "x".repeat(1024)));
    wire.appendBytes(publish("over", 2, "x".repeat(1025)));
    wire.appendBytes(publish("huge", 3, "x".repeat(200_000)));
    wire.appendBytes(publish("bad/#", 4, "x"));
    wire.appendBytes(publish("last", 5, "x"));
    BridgeCodec codec = codec(MqttVersion.MQTT_3_1_1);

    for (int at = 0; at < wire.length(); at += step) {
      codec.read(wire.getBytes(at, Math.min(wire.length(), at + step)), this);
      assertThat(codec.heldBytes()).isLessThan(130 * 1024);
    }

    assertThat(seen)
        .containsExactly(
            "CONNACK",
            "1 fits 1024",
            "2 over 1024 TOO_LARGE",
            "3 huge 1024 TOO_LARGE",
            "4 bad/# 1 UNDECODABLE",
            "5 last 1");
  }

  @ParameterizedTest
  @CsvSource({
    "48545450, no CONNACK",
    "20ffffffff01, more than four bytes",
    "20ffffff7f, over 128KB",
    "20020000320300ff41, PUBLISH is malformed"
  })
  void namesWhatIsNotMqtt(String hex, String cause) {
    assertThatThrownBy(() -> codec(MqttVersion.MQTT_3_1_1).read(HexFormat.of().parseHex(hex), this))
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void readsTheRefusalOfABrokerThatLacksVersion5() throws IOException {
    codec(MqttVersion.MQTT_5).read(new byte[] {0x20, 2, 0, 1}, this);
    assertThat(seen).containsExactly("CONNACK");
  }

  @FuzzTest(maxDuration = "10m")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void anyBytesGivePacketsOrAProtocolError(byte[] bytes) {
    seen.clear();
    BridgeCodec codec = codec(MqttVersion.MQTT_5);
    try {
      codec.read(new byte[] {0x20, 3, 0, 0, 0}, this);
      codec.read(Arrays.copyOf(bytes, bytes.length / 2), this);
      codec.read(Arrays.copyOfRange(bytes, bytes.length / 2, bytes.length), this);
      assertThat(codec.heldBytes()).isLessThanOrEqualTo(bytes.length);
    } catch (ProtocolException refused) {
      assertThat(seen).startsWith("CONNACK");
    }
  }

  @Override
  public void onPublish(ReceivedPublish delivery) {
    String outcome =
        delivery.message().payload().length
            + (delivery.unstorable() == null ? "" : " " + delivery.unstorable().kind());
    seen.add(delivery.packetId() + " " + delivery.topic() + " " + outcome);
  }

  @Override
  public void onPacket(MqttMessage packet) {
    seen.add(packet.fixedHeader().messageType().name());
  }

  private static BridgeCodec codec(MqttVersion version) {
    BridgeCodec codec =
        new BridgeCodec(
            MqttMessageBuilders.connect().protocolVersion(version).clientId("id").build(), 1024);
    codec.begin();
    return codec;
  }
}
