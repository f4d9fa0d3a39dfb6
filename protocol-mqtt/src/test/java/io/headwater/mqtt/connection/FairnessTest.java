package io.headwater.mqtt.connection;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.limits.Limits;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.BrokerSetup;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.headwater.mqtt.testing.RawClient;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One client, or many connections that never sign in, leaves room for the others. */
class FairnessTest {
  private static final BrokerLimits SMALL =
      new BrokerLimits(64 * Sizes.KB, 64 * Sizes.KB, 16 * Sizes.KB);
  private static final String KILOBYTE = "x".repeat(Sizes.KB);

  private final BrokerSetup setup = new BrokerSetup();
  @TempDir Path directory;

  @Test
  void madeUpIdsDoNotUseUpSubscriptions() throws IOException {
    try (BrokerFixture broker =
        setup.start(directory, Limits.DEFAULTS, SMALL, BrokerSetup.GUARDED)) {
      int made = 0;
      while (broker
              .connect(new ConnectBuilder(5, "id" + made).as("rival"))
              .subscribe("x".repeat(200), 0)
          == 0) {
        made++;
      }

      assertThat(made).isGreaterThan(10);
      assertThat(broker.connect(new ConnectBuilder(5, "a").as("screen")).subscribe(KILOBYTE, 0))
          .isZero();
    }
  }

  @Test
  void madeUpIdsDoNotPushOutAnotherClientsOfflineSession() throws IOException {
    try (BrokerFixture broker =
        setup.start(directory, Limits.DEFAULTS, SMALL, BrokerSetup.GUARDED, BrokerSetup.OPEN)) {
      broker.connect(new ConnectBuilder(4, "a").persistent().as("pump")).disconnect();
      for (int n = 0; n < 60; n++) {
        ConnectBuilder connect = new ConnectBuilder(4, "id" + n).persistent();
        RawClient client = broker.sendConnect(1, n % 2 == 0 ? connect.as("rival") : connect);
        client.expectConnack();
        client.disconnect();
      }

      assertThat(
              broker
                  .connect(new ConnectBuilder(4, "id0").persistent().as("rival"))
                  .sessionPresent())
          .isFalse();
      assertThat(
              broker.connect(new ConnectBuilder(4, "a").persistent().as("pump")).sessionPresent())
          .isTrue();
    }
  }

  @Test
  void oneClientDoesNotUseUpRetainedMessages() throws IOException {
    try (BrokerFixture broker =
        setup.start(directory, Limits.DEFAULTS, SMALL, BrokerSetup.GUARDED)) {
      RawClient rival = broker.connect(new ConnectBuilder(4, "a").as("rival"));
      for (int id = 1; id < 100; id++) {
        rival.send(
            rival.message("ignored/" + id, 1, id, KILOBYTE, RawClient.RETAIN, new PacketWriter()));
        rival.expectAck(1, id);
      }
      RawClient screen = broker.connect(new ConnectBuilder(4, "a").as("screen"));
      screen.send(
          screen.message(
              "ignored/own", 1, 1, KILOBYTE.repeat(3), RawClient.RETAIN, new PacketWriter()));
      screen.expectAck(1, 1);

      screen.subscribe("ignored/own", 0);
      assertThat(screen.countUntilQuiet()).isEqualTo(1);
    }
  }

  @Test
  void oneClientsOfflineSessionsDoNotUseUpTheQueues() throws IOException {
    try (BrokerFixture broker = setup.start(directory, BrokerSetup.GUARDED)) {
      for (int n = 0; n < 20; n++) {
        RawClient rival = broker.connect(new ConnectBuilder(4, "id" + n).persistent().as("rival"));
        rival.subscribe("ignored/large", 1);
        rival.disconnect();
      }
      RawClient screen = broker.connect(new ConnectBuilder(4, "a").as("screen"));
      screen.subscribe("ignored/own", 0);
      screen.publish("ignored/large", 1, 1, "x".repeat(Sizes.MB));
      screen.expectAck(1, 1);
      screen.publish("ignored/own", 1, 2, "heard");
      screen.expectAck(1, 2);

      assertThat(screen.countUntilQuiet()).isEqualTo(1);
    }
  }

  @Test
  void unfinishedConnectsAreBoundedAndPauseNobody() throws IOException {
    try (BrokerFixture broker = setup.start(directory, BrokerSetup.GUARDED)) {
      RawClient pump = broker.connect(new ConnectBuilder(5, "a").as("pump"));
      byte[] almostWhole =
          new PacketWriter().u8(0x10).varInt(128_000).raw(new byte[127_000]).bytes();
      Limits limits = broker.ingest().limits();
      long count = MqttServer.PRE_AUTH_BYTES / almostWhole.length + 20;
      for (int n = 0; n < count; n++) {
        broker.open(5).send(almostWhole);
      }

      eventually()
          .atMost(limits.connectTimeout().dividedBy(2))
          .until(() -> setup.openConnections() < count - 10);
      assertThat(broker.ingest().budget().usedBytes()).isZero();
      eventually().until(() -> !broker.refusals().isEmpty());
      assertThat(broker.refusals()).singleElement().asString().contains("at their memory limit");
      pump.publish(TABLE, 1, 1, "{}");
      pump.expectAck(1, 1);
      broker.connect(new ConnectBuilder(5, "b").as("pump"));
    }
  }

  @Test
  void aFirstPacketThatIsNoConnectIsNotWaitedFor() throws IOException {
    try (BrokerFixture broker = setup.start(directory, BrokerSetup.GUARDED)) {
      RawClient client = broker.open(5);
      client.send(new PacketWriter().u8(0x30).varInt(8_000_000).bytes());

      client.expectEnd();
      assertThat(broker.refusals()).singleElement().asString().contains("no CONNECT");
    }
  }
}
