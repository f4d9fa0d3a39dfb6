package io.headwater.zerobus.metered;

import static io.headwater.zerobus.ZerobusFixture.TABLE;
import static io.headwater.zerobus.ZerobusFixture.eventually;
import static io.headwater.zerobus.ZerobusFixture.failure;
import static io.headwater.zerobus.ZerobusFixture.result;
import static io.headwater.zerobus.metered.MeteredFixture.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.testing.CountingProxy;
import io.headwater.zerobus.ZerobusFixture;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Flight client's connection, over TLS with a private CA and through a proxy. */
@Tag("slow")
class FlightConnectionTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static ZerobusStandIn standIn;

  private final CountingProxy proxy = standIn.proxy();
  private MeteredFixture rig;

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    standIn = ZerobusStandIn.startTls(directory).table(TABLE.name(), MeteredFixture.COLUMNS);
  }

  @AfterAll
  static void stop() {
    standIn.close();
  }

  @AfterEach
  void close() {
    rig.close();
    proxy.close();
    standIn.heal();
  }

  @Test
  void tunnelsWithALoginAndCountsWhatTheProxyDoes() {
    proxy.requireLogin("site:p@ss");
    connect("site:p%40ss@", MINUTE);
    TableStream stream = rig.open();
    proxy.reset();
    assertThat(failure(stream.send(rows(1, 1))).problem()).isEqualTo(Problem.UNREACHABLE);
    long lost = rig.bytes.get();
    result(rig.open().send(rows(1, 500)));
    eventually(() -> rig.bytes.get() - lost == bytesOf(proxy.connections().get(1)));
  }

  @Test
  void resumesItsTlsSession() {
    connect("", MINUTE);
    TableStream stream = rig.open();
    result(stream.send(rows(1, 1)));
    proxy.reset();
    failure(stream.send(rows(2, 2)));
    result(rig.open().send(rows(2, 2)));
    List<CountingProxy.Connection> connections = proxy.connections();
    assertThat(connections).hasSize(2);
    assertThat(connections.get(1).bytesDown()).isLessThan(connections.get(0).bytesDown() / 3);
  }

  @Test
  void namesAProxyThatRefusesTheTunnel() {
    proxy.requireLogin("site:secret");
    connect("site:wrong@", MINUTE);
    DeliveryFailure failure = failure(rig.opening());
    assertThat(failure.problem()).isEqualTo(Problem.INTERCEPTED);
    assertThat(failure.detail() + failure.advice()).contains("407").doesNotContain("wrong");
  }

  @Test
  void refusesACertificateForAnotherName() {
    URI other = URI.create("https://127.0.0.2:" + standIn.endpoint().getPort());
    try (CountingProxy toOther = new CountingProxy(other)) {
      Map<String, String> environment = new HashMap<>(standIn.environment());
      environment.put("grpc_proxy", "http://" + toOther.address());
      WorkspaceSettings settings =
          new WorkspaceSettings(
              standIn.workspaceUrl(),
              other,
              ZerobusStandIn.CLIENT_ID,
              ZerobusStandIn.CLIENT_SECRET);
      rig = new MeteredFixture(settings, environment, MINUTE);
      DeliveryFailure failure = failure(rig.opening());
      assertThat(failure.problem()).as(failure.detail()).isEqualTo(Problem.TLS);
      assertThat(failure.detail()).contains("127.0.0.2");
    }
  }

  @Test
  void findsASilentlyDroppedConnectionWithAPingAndNoRows() {
    connect("", Duration.ofMillis(1800));
    TableStream stream = rig.open();
    result(stream.send(rows(1, 1)));
    long idleSince = System.nanoTime();
    standIn.freezeConnections();
    eventually(() -> System.nanoTime() - idleSince > Duration.ofMillis(300).toNanos());
    long before = rig.bytes.get();
    assertThat(failure(stream.send(noise(10_000))).isRoutine()).isTrue();
    assertThat(rig.bytes.get() - before).isBetween(1L, 100L);
    result(rig.open().send(rows(2, 2)));
  }

  @Test
  void dropsTheConnectionWithAStreamWhoseBytesMayStillBeSent() {
    connect("", MINUTE);
    TableStream givenUp = rig.open();
    TableStream other = rig.open();
    proxy.stall();
    long before = rig.bytes.get();
    CompletableFuture<?> large = givenUp.send(noise(40_000));
    eventually(() -> rig.bytes.get() - before > 40_000);
    givenUp.close();
    failure(large);
    assertThat(failure(other.send(rows(1, 1))).isRoutine()).isTrue();
    proxy.resume();
    eventually(() -> !proxy.connections().get(0).isOpen());
  }

  @Test
  void keepsTheConnectionWhenOnlyOneStreamIsSilent() {
    connect("", MINUTE);
    TableStream silent = rig.open();
    TableStream other = rig.open();
    long batches = standIn.counts().batchesReceived();
    standIn.goSilent();
    CompletableFuture<?> large = silent.send(noise(40_000));
    eventually(() -> standIn.counts().batchesReceived() > batches);
    standIn.heal();
    result(other.send(rows(1, 1)));
    rig.destination.suspectConnection();
    silent.close();
    failure(large);
    result(other.send(rows(2, 2)));
    assertThat(proxy.connections()).hasSize(1);
  }

  @Test
  void closesAConnectionThatNoStreamHasUsedForLong() {
    connect("", Duration.ofMillis(5));
    TableStream stream = rig.open();
    long openedNanos = System.nanoTime();
    eventually(() -> System.nanoTime() - openedNanos > Duration.ofMillis(400).toNanos());
    assertThat(proxy.connections()).singleElement().matches(CountingProxy.Connection::isOpen);
    stream.close();
    eventually(() -> !proxy.connections().get(0).isOpen());
  }

  /** Only rows go through the proxy. */
  private void connect(String login, Duration ackTimeout) {
    Map<String, String> environment = new HashMap<>(standIn.environment());
    environment.put("grpc_proxy", "http://" + login + proxy.address());
    rig = new MeteredFixture(standIn.settings(), environment, ackTimeout);
  }

  private static long bytesOf(CountingProxy.Connection connection) {
    return connection.bytesUp() + connection.bytesDown();
  }

  /** One row that compresses to no less than so many bytes. */
  private static List<Row> noise(int bytes) {
    byte[] random = new byte[bytes];
    new Random(1).nextBytes(random);
    return ZerobusFixture.rows(
        "{\"id\":1,\"name\":\"" + Base64.getEncoder().encodeToString(random) + "\"}");
  }
}
