package io.headwater.mqtt.connection;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.testing.CommitGate;
import io.headwater.core.watch.Omission;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.headwater.mqtt.testing.RawClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No ack before the sync, and no success without one. */
class MqttDurabilityTest {
  private BrokerFixture broker;
  private CommitGate disk;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    broker = new BrokerFixture(directory);
    disk = broker.store().gate();
  }

  @AfterEach
  void stop() throws IOException {
    broker.close();
  }

  @ParameterizedTest
  @CsvSource({"4,1", "4,2", "5,1", "5,2"})
  void withholdsTheAckAndSubscribersUntilDurable(int version, int qos) throws IOException {
    RawClient subscriber = broker.connect(version, "subscriber");
    subscriber.subscribe("#", 1);
    RawClient client = broker.connect(version, "pump-7");
    disk.hold();
    client.publish(TABLE, qos, 9, "{\"n\":1}");
    disk.awaitHeld();
    client.expectNothing();
    subscriber.expectNothing();

    disk.release();
    client.expectAck(qos, 9);
    assertThat(subscriber.receive()).isEqualTo("{\"n\":1}");
    assertThat(broker.store().records(TABLE))
        .extracting(record -> record.envelope().sender())
        .containsExactly(new Sender(Protocol.MQTT, "pump-7").at("127.0.0.1"));
  }

  @ParameterizedTest
  @CsvSource({"4,1", "4,2", "5,1", "5,2"})
  void disconnectsWithoutAnAckWhenTheSyncFailsAndStoresTheResend(int version, int qos)
      throws IOException {
    RawClient client = broker.connect(new ConnectBuilder(version, "pump-7").persistent());
    disk.hold();
    client.publish(TABLE, qos, 9, "{\"n\":1}");
    disk.awaitHeld();
    client.publish("ignored/later", 1, 10, "x");
    client.expectNothing();
    disk.fail();
    client.expectDisconnect(0x89);
    assertThat(broker.tally(RefusalCounts.Outcome.REFUSED)).isEqualTo(2);

    disk.release();
    broker.store().awaitWritable();
    RawClient again = broker.connect(new ConnectBuilder(version, "pump-7").persistent());
    again.send(again.message(TABLE, qos, 9, "{\"n\":1}", RawClient.DUP, new PacketWriter()));
    again.expectAck(qos, 9);
    assertThat(broker.stored()).containsExactly("{\"n\":1}");
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 5})
  void countsQos0WhoseSyncFailsAndStillRelaysIt(int version) throws IOException {
    RawClient client = broker.connect(version, "pump-7");
    client.subscribe("#", 0);
    disk.fail();
    client.publish(TABLE, 0, 0, "{}");

    assertThat(client.receive()).isEqualTo("{}");
    client.expectNothing();
    assertThat(broker.tally(RefusalCounts.Outcome.REFUSED_UNNOTICED)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 5})
  void storesQos0FromASenderThatNeverWaits(int version) throws IOException {
    List<String> sent = new ArrayList<>();
    for (int connection = 0; connection < 10; connection++) {
      RawClient client = broker.open(version);
      PacketWriter all = new PacketWriter().raw(new ConnectBuilder(version, "sleepy").bytes());
      for (int n = 0; n < 50; n++) {
        sent.add("{\"n\":" + sent.size() + "}");
        all.raw(client.message(TABLE, 0, 0, sent.get(sent.size() - 1)));
      }
      client.send(all.bytes());
      client.close();
    }

    eventually()
        .untilAsserted(() -> assertThat(broker.stored()).containsExactlyInAnyOrderElementsOf(sent));
  }

  @Test
  void sharesAFewSyncsAmongAThousandInFlightAndAnswersInOrder() throws IOException {
    broker.connect(5, "subscriber").subscribe("raw/#", 0);
    RawClient client = broker.connect(5, "pump-7");
    List<String> topics = List.of(TABLE, "raw/a", "ignored/a");
    disk.hold();
    int syncsBefore = disk.syncs();
    for (int id = 1; id <= 1000; id++) {
      client.publish(topics.get((id - 1) % 3), 1, id, "{\"n\":" + id + "}");
    }
    client.expectNothing();
    disk.release();

    for (int id = 1; id <= 1000; id++) {
      client.expectAck(1, id);
    }
    assertThat(disk.syncs() - syncsBefore).isLessThanOrEqualTo(3);
    assertThat(broker.stored()).hasSize(667);
  }

  @Test
  void keepsOrderAroundAPayloadThatAWorkerDecodes() throws IOException {
    RawClient client = broker.connect(5, "pump-7");
    String large = "{\"s\":\"" + "x".repeat(4 * Intake.EVENT_LOOP_BYTES) + "\"}";
    List<String> sent = List.of("{\"n\":1}", large, "{\"n\":3}", large, "{\"n\":5}");
    client.send(
        IntStream.range(0, 5)
            .mapToObj(n -> client.message(TABLE, 1, n + 1, sent.get(n)))
            .toArray(byte[][]::new));

    for (int id = 1; id <= 5; id++) {
      client.expectAck(1, id);
    }
    assertThat(broker.stored().equals(sent)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 5})
  void storesQos2OnceAcrossAReconnectDuringItsCommit(int version) throws IOException {
    RawClient first = broker.connect(new ConnectBuilder(version, "pump-7").persistent());
    disk.hold();
    first.publish(TABLE, 2, 9, "{\"n\":1}");
    disk.awaitHeld();
    first.close();
    RawClient second = broker.open(version);
    byte[] resend = second.message(TABLE, 2, 9, "{\"n\":1}", RawClient.DUP, new PacketWriter());
    second.send(new ConnectBuilder(version, "pump-7").persistent().bytes(), resend, resend);
    broker.connect(version, "bystander").expectNothing();
    disk.release();

    second.expectConnack();
    second.expectAck(2, 9);
    second.expectAck(2, 9);
    assertThat(broker.stored()).hasSize(1);
    assertThat(broker.omitted(Omission.DUPLICATE)).isEqualTo(2);

    second.release(9);
    second.publish(TABLE, 2, 9, "{\"n\":1}");
    second.expectAck(2, 9);
    assertThat(broker.stored()).hasSize(2);
  }

  @Test
  void storesANewQos2MessageUnderAnIdThatWasNeverReleased() throws IOException {
    RawClient client = broker.connect(new ConnectBuilder(4, "pump-7").persistent());
    client.publish(TABLE, 2, 1, "{\"boot\":1}");
    client.expectAck(2, 1);
    RawClient restarted = broker.connect(new ConnectBuilder(4, "pump-7").persistent());
    restarted.publish(TABLE, 2, 1, "{\"boot\":2}");
    restarted.expectAck(2, 1);
    RawClient clean = broker.connect(4, "pump-7");
    clean.publish(TABLE, 2, 1, "{\"boot\":2}");
    clean.expectAck(2, 1);

    assertThat(broker.stored()).containsExactly("{\"boot\":1}", "{\"boot\":2}", "{\"boot\":2}");
  }
}
