package io.headwater.mqtt.connection;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.headwater.mqtt.testing.RawClient;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a sender is told about a message that does not become a record, and what is kept of one that
 * does.
 */
class AnswersTest {
  private static final int RECORD_BYTES = 300_000;

  private BrokerFixture broker;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    Limits limits =
        TestLimits.of(RECORD_BYTES, Sizes.MB, 16, 16 * Sizes.MB, 100, Duration.ofSeconds(60));
    broker =
        new BrokerFixture(
            directory, limits, QueueFixture.settings(QueueSettings.SMALLEST_QUOTA * 4));
  }

  @AfterEach
  void stop() throws IOException {
    broker.close();
  }

  @ParameterizedTest
  @CsvSource({"4,1,0", "4,2,0", "5,1,0x99", "5,2,0x99"})
  void keepsWhatItCannotDecodeOrRoute(int version, int qos, int code) throws IOException {
    RawClient client = broker.connect(version, "pump-7");
    client.send(
        client.message(TABLE, qos, 1, "{}"),
        client.message(TABLE, qos, 2, "{broken"),
        client.message("no/route", qos, 3, "{}"));

    client.expectAck(qos, 1);
    RawClient.Packet answer = client.read();
    assertThat(List.of(answer.id(), answer.code())).containsExactly(2, code);
    client.expectAck(qos, 3);
    assertThat(broker.store().deadLetters())
        .extracting(DeadLetter::cause)
        .containsExactlyInAnyOrder(DeadLetter.Cause.UNDECODABLE, DeadLetter.Cause.NO_TABLE);
  }

  @ParameterizedTest
  @CsvSource({"4,300001", "5,300001", "4,5000000", "5,5000000"})
  void answersEarlierMessagesAndThenDisconnectsForOneTooLarge(int version, int bytes)
      throws IOException {
    RawClient client = broker.connect(version, "pump-7");
    client.send(
        client.message("raw/a", 1, 1, "x".repeat(RECORD_BYTES)),
        client.message("ignored/a", 1, 2, "x".repeat(bytes)),
        client.message(TABLE, 1, 3, "{}"),
        client.message(TABLE, 0, 0, "{}"));

    client.expectAck(1, 1);
    client.expectDisconnect(0x95);
    assertThat(broker.stored()).hasSize(1);
    eventually().until(() -> broker.tally(RefusalCounts.Outcome.REFUSED_UNNOTICED) == 1);
    assertThat(broker.tally(RefusalCounts.Outcome.REFUSED)).isEqualTo(2);
  }

  @Test
  void refusesAClaimedLengthWithoutWaitingForIt() throws IOException {
    RawClient client = broker.connect(5, "pump-7");
    client.send(new PacketWriter().u8(0x32).varInt(200_000_000).bytes());

    client.expectDisconnect(0x95);
  }

  @Test
  void refusesAPacketThatIsMostlyProperties() throws IOException {
    RawClient client = broker.connect(5, "pump-7");
    PacketWriter properties = new PacketWriter();
    IntStream.range(0, 30_000).forEach(n -> properties.userProperty("a", "b"));
    client.send(client.message(TABLE, 1, 1, "{}", 0, properties));

    client.expectDisconnect(0x95);
  }

  @ParameterizedTest
  @CsvSource({"4,1", "4,2", "5,1", "5,2"})
  void disconnectsWhileTheQueueIsFullButStillRelaysQos0AndIgnoredTopics(int version, int qos)
      throws IOException {
    RawClient subscriber = broker.connect(version, "subscriber");
    subscriber.subscribe("#", 0);
    RawClient client = broker.connect(version, "pump-7");
    broker.store().fill();
    client.send(
        client.message(TABLE, 0, 0, "{\"qos\":0}"),
        client.message("ignored/a", qos, 1, "on"),
        client.message(TABLE, qos, 2, "{}"),
        client.message("ignored/a", qos, 3, "off"));

    client.expectAck(qos, 1);
    client.expectDisconnect(0x97);
    assertThat(List.of(subscriber.receive(), subscriber.receive()))
        .containsExactly("{\"qos\":0}", "on");
    subscriber.expectNothing();
    assertThat(broker.stored()).isEmpty();
    assertThat(broker.tally(RefusalCounts.Outcome.REFUSED_UNNOTICED)).isEqualTo(1);
    assertThat(broker.tally(RefusalCounts.Outcome.REFUSED)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"raw/+", "raw/#"})
  void storesNothingUnderATopicThatTheBrokerRefuses(String topic) throws IOException {
    RawClient client = broker.connect(5, "pump-7");
    client.send(client.message(TABLE, 1, 1, "{}"), client.message(topic, 1, 2, "{}"));

    client.expectAck(1, 1);
    client.expectDisconnect(0x90);
    assertThat(broker.store().counts().accepted()).isEqualTo(1);
  }

  @Test
  void disconnectsForAMalformedPacketAfterTheEarlierAcks() throws IOException {
    for (byte[] bad :
        List.of(new byte[] {0x32, -1, -1, -1, -1, 1}, new byte[] {0x62, 0}, new byte[] {0, 0})) {
      RawClient client = broker.connect(4, "pump-7");
      client.send(client.message(TABLE, 1, 1, "{}"), bad);

      client.expectAck(1, 1);
      client.expectEnd();
    }
  }

  @Test
  void takesPacketsThatArriveAByteAtATime() throws IOException {
    RawClient client = broker.open(5);
    String payload = "{\"s\":\"" + "é".repeat(100) + "\"}";
    for (byte one :
        new PacketWriter()
            .raw(new ConnectBuilder(5, "slow").bytes())
            .raw(client.message(TABLE, 1, 1, payload))
            .bytes()) {
      client.send(new byte[] {one});
    }

    client.expectConnack();
    client.expectAck(1, 1);
    assertThat(broker.stored()).containsExactly(payload);
  }

  @Test
  void readsThePayloadAsItsContentTypeSays() throws IOException {
    RawClient client = broker.connect(5, "pump-7");
    client.send(
        client.message(TABLE, 1, 1, "a,b\n1,2", 0, new PacketWriter().u8(0x03).text("text/csv")));

    client.expectAck(1, 1);
    assertThat(broker.stored()).containsExactly("{\"a\":1,\"b\":2}");
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 5})
  void asksASparkplugNodeForARebirth(int version) throws IOException {
    RawClient node = broker.connect(version, "edge");
    node.subscribe("spBv1.0/plant/NCMD/edge", 1);
    // One metric that has only the alias 7.
    node.publish("spBv1.0/plant/NDATA/edge", 0, 0, "\022\002\020\007");

    assertThat(node.receive()).contains("Node Control/Rebirth").endsWith("\040\013\160\001");
    TestGateway.eventually().until(() -> broker.store().deadLetters().size() == 1);
    assertThat(broker.stored()).isEmpty();
  }

  @Test
  void resolvesAliasesAndKeepsUserPropertiesButNoCredential() throws IOException {
    RawClient client = broker.connect(5, "pump-7");
    PacketWriter properties =
        new PacketWriter()
            .u8(0x23)
            .u16(1)
            .userProperty("site", "Köln")
            .userProperty("authorization", "Bearer secret")
            .userProperty("scst_targetDestination", TABLE);
    client.send(
        client.message("line/4", 1, 1, "", 0, new PacketWriter().u8(0x23).u16(1)),
        client.message("", 1, 2, "{}", 0, properties));

    client.expectAck(1, 1);
    client.expectAck(1, 2);
    Envelope envelope = broker.store().records(TABLE).get(0).envelope();
    assertThat(envelope.source()).isEqualTo("line/4");
    assertThat(envelope.headers())
        .containsExactly(Header.of("site", "Köln"), Header.of("scst_targetDestination", TABLE));
  }
}
