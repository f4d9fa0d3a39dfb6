package io.headwater.mqtt.hivemq;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.subscribe.Topic;
import io.headwater.core.limits.Limits;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.packet.PublishMapper;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.headwater.mqtt.testing.RawClient;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each thing that the broker holds in memory, pushed past its bound. */
@Tag("slow")
class BoundsTest {
  private static final String MEGABYTE = "x".repeat(Sizes.MB);

  @TempDir Path directory;

  @Test
  void stopsReadingFromAllSendersWhileTheBudgetIsSpent() throws Exception {
    ExecutorService senders = Executors.newCachedThreadPool();
    try (BrokerFixture broker = limited(Sizes.MB, 100, Duration.ofSeconds(60))) {
      List<RawClient> clients = new ArrayList<>();
      for (int n = 0; n < 16; n++) {
        clients.add(broker.connect(5, "sender-" + n));
      }
      RawClient clock = broker.connect(new ConnectBuilder(5, "clock").keepAlive(1));
      // The clock must be left alone before the budget is spent, or it is paused too.
      clients.get(0).expectNothing();
      broker.store().gate().hold();
      List<Callable<Boolean>> work =
          clients.stream().map(BoundsTest::sendAroundASubscribe).toList();
      List<Future<Boolean>> sending = work.stream().map(senders::submit).toList();
      eventually().until(() -> broker.ingest().budget().usedBytes() >= Sizes.MB);
      clock.expectDisconnect(0x8D);

      assertThat(broker.ingest().budget().usedBytes()).isLessThan(4L * Sizes.MB);
      broker.store().gate().release();
      for (Future<Boolean> sender : sending) {
        assertThat(sender.get()).isTrue();
      }
      assertThat(broker.store().counts().accepted()).isEqualTo(32);
      eventually().until(() -> broker.ingest().budget().usedBytes() == 0);
    } finally {
      senders.shutdownNow();
    }
  }

  private static Callable<Boolean> sendAroundASubscribe(RawClient client) {
    String payload = MEGABYTE.substring(Sizes.MB / 2);
    return () -> {
      client.send(
          client.subscription("other", 0),
          client.message("raw/a", 0, 0, payload),
          client.message("raw/a", 1, 1, payload));
      client.expect(0x90);
      return client.expect(RawClient.PUBACK).id() == 1;
    };
  }

  @Test
  void chargesOnlyWhatHasArrivedAndDisconnectsASenderThatNeverFinishes() throws IOException {
    try (BrokerFixture broker = limited(Sizes.MB, 100, Duration.ofSeconds(2))) {
      RawClient mute = broker.open(4);
      RawClient client = broker.connect(5, "pump-7");
      client.send(new PacketWriter().u8(0x32).varInt(8_000_000).raw(new byte[1000]).bytes());

      eventually()
          .until(() -> broker.ingest().budget().usedBytes(), used -> used > 1000 && used < 4000);
      client.expectDisconnect(0x80);
      mute.expectEnd();
      eventually().until(() -> broker.ingest().budget().usedBytes() == 0);
    }
  }

  @Test
  void closesConnectionsPastTheLimit() throws IOException {
    try (BrokerFixture broker = limited(Sizes.MB, 2, Duration.ofSeconds(60))) {
      RawClient first = broker.connect(5, "first");
      broker.connect(5, "second");
      broker.open(5).expectEnd();

      first.disconnect();
      broker.connect(5, "third").expectNothing();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void dropsForASubscriberThatDoesNotReadAndForNoOther(int qos) throws IOException {
    try (BrokerFixture broker = new BrokerFixture(directory)) {
      RawClient stuck = broker.connect(4, "stuck");
      stuck.subscribe("ignored/#", qos);
      RawClient healthy = broker.connect(4, "healthy");
      healthy.subscribe("ignored/#", qos);
      RawClient client = broker.connect(4, "camera");
      for (int id = 1; id <= 40; id++) {
        client.publish("ignored/frame", 1, id, MEGABYTE);
        client.expectAck(1, id);
        assertThat(healthy.receive().length()).isEqualTo(Sizes.MB);
      }

      assertThat(stuck.countUntilQuiet()).isBetween(5, 25);
    }
  }

  @Test
  void disconnectsAClientThatAsksForMoreThanItReads() throws IOException {
    try (BrokerFixture broker = new BrokerFixture(directory)) {
      RawClient client = broker.connect(4, "camera");
      for (int n = 0; n < 10; n++) {
        retain(client, "ignored/frame/" + n, MEGABYTE);
      }
      RawClient greedy = broker.connect(new ConnectBuilder(4, "greedy").will(TABLE, "{}"));
      PacketWriter request = new PacketWriter().u16(1);
      List.of("#", "+/#", "+/+/#", "+/+/+", "ignored/#", "ignored/+/+")
          .forEach(filter -> request.text(filter).u8(0));
      greedy.send(request.packet(0x82));

      eventually().until(() -> broker.stored().size() == 1);
      assertThat(broker.refusals()).singleElement().asString().contains("greedy", "does not read");
      client.expectNothing();
    }
  }

  @Test
  void retainsUpToItsLimitAndNeverServesAnOutdatedMessage() throws IOException {
    try (BrokerFixture broker = new BrokerFixture(directory)) {
      RawClient client = broker.connect(4, "camera");
      retain(client, "ignored/state", "old");
      for (int n = 0; n < 20; n++) {
        retain(client, "ignored/" + n, MEGABYTE);
      }
      retain(client, "ignored/state", MEGABYTE);
      client.subscribe("ignored/state", 0);
      client.subscribe("ignored/19", 0);
      client.expectNothing();

      retain(client, "ignored/0", "");
      retain(client, "ignored/new", MEGABYTE);
      client.subscribe("ignored/new", 0);
      assertThat(client.receive().length()).isEqualTo(Sizes.MB);
    }
  }

  @Test
  void listsOnlySoManyRetainedTopicsAtOnce() {
    RetainedMessages retained = new RetainedMessages(2L * Sizes.MB);
    for (int n = 0; n < 1000; n++) {
      retained.replace(
          PublishMapper.fromGateway("t/" + n, new byte[1], QoS.AT_MOST_ONCE, true), null);
    }
    IntStream.range(0, 101).forEach(n -> assertThat(retained.getAllTopics("#", 0)).hasSize(1000));

    assertThat(retained.getAllTopics("#", 0)).isEmpty();
    SubscriptionPolicy policy = new SubscriptionPolicy(id -> null);
    IntStream.range(0, 1000)
        .mapToObj(n -> new Topic("t/" + n, QoS.AT_MOST_ONCE))
        .forEach(topic -> assertThat(retained.claim("s", topic, policy)).isTrue());
    assertThat(retained.getAllTopics("#", 0)).hasSize(1000);
  }

  @ParameterizedTest
  @CsvSource({"4,0x80", "5,0x97"})
  void refusesSubscriptionsPastOneSessionsShare(int version, int code) throws IOException {
    try (BrokerFixture broker = new BrokerFixture(directory)) {
      RawClient client = broker.connect(version, "greedy");
      String wide = "x".repeat(60_000);
      int granted = 0;
      while (granted < 100 && client.subscribe(granted + wide, 0) == 0) {
        granted++;
      }

      assertThat(granted).isBetween(10, 99);
      assertThat(client.subscribe(granted + wide, 0)).isEqualTo(code);
      RawClient other = broker.connect(version, "other");
      assertThat(other.subscribe(wide, 0)).isZero();
      assertThat(other.subscribe("a/".repeat(200), 0)).isEqualTo(code);
    }
  }

  @Test
  void endsTheOldestOfflineSessionsPastTheirLimit() throws IOException {
    try (BrokerFixture broker = new BrokerFixture(directory)) {
      for (int n = 0; n < 50; n++) {
        RawClient client = broker.connect(new ConnectBuilder(4, "device-" + n).persistent());
        client.subscribe("x".repeat(60_000), 1);
        client.disconnect();
      }

      assertThat(broker.connect(new ConnectBuilder(4, "device-0").persistent()).sessionPresent())
          .isFalse();
      assertThat(broker.connect(new ConnectBuilder(4, "device-48").persistent()).sessionPresent())
          .isTrue();
    }
  }

  private static void retain(RawClient client, String topic, String payload) throws IOException {
    client.send(client.message(topic, 1, 1, payload, RawClient.RETAIN, new PacketWriter()));
    client.expectAck(1, 1);
  }

  private BrokerFixture limited(long bufferBytes, int connections, Duration requestTimeout)
      throws IOException {
    Limits limits =
        TestLimits.of(8 * Sizes.MB, 8 * Sizes.MB, 16, bufferBytes, connections, requestTimeout);
    return new BrokerFixture(directory, limits, QueueSettings.DEFAULTS);
  }
}
