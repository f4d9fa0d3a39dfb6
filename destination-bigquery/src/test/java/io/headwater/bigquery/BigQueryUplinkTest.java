package io.headwater.bigquery;

import static io.headwater.bigquery.standin.BigQueryCalls.failure;
import static io.headwater.bigquery.standin.BigQueryCalls.result;
import static io.headwater.bigquery.standin.BigQueryCalls.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.headwater.bigquery.standin.BigQueryCalls;
import io.headwater.bigquery.standin.BigQueryStandIn;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Certificates;
import io.headwater.core.testing.CountingProxy;
import io.headwater.core.testing.TestLink;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the destination puts on the wire, as a proxy counts it. */
@Tag("slow")
class BigQueryUplinkTest {
  private static final TableName TABLE = new TableName("acme-1.iot.readings");
  private static final String COLUMNS = "n INT64, site STRING";
  private static final List<Row> BACKLOG =
      rows(
          IntStream.range(0, 2000)
              .mapToObj(n -> "{\"n\":" + n + ",\"site\":\"the pumping station at the harbour\"}")
              .toArray(String[]::new));

  private final AtomicLong metered = new AtomicLong();
  private BigQueryStandIn standIn;
  private CountingProxy proxy;
  private URI relay;
  private BigQueryDestination destination;

  @AfterEach
  void close() {
    destination.close();
    proxy.close();
    standIn.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void compressesOnlyWhenAskedAndTellsWhatItsRowsCost(boolean compresses) {
    startPlain(new TestLink(BigQueryCalls.TIMEOUT, BigQueryCalls.TIMEOUT, compresses));
    TableStream stream = open();
    for (int i = 0; i < 3; i++) {
      assertThat(result(stream.send(BACKLOG))).isEmpty();
    }
    assertThat(standIn.rows(TABLE.name())).hasSize(3 * BACKLOG.size());
    assertThat(standIn.counts().gzipRequestsReceived()).isEqualTo(compresses ? 3 : 0);
    double json = 3 * BACKLOG.stream().mapToInt(row -> row.json().length).sum();
    double share = proxy.bytesUp() / json;
    assertThat(share).isBetween(compresses ? 0 : 0.5, compresses ? 0.1 : 1);
    assertThat(stream.wireCost().ratio()).isCloseTo(share, withinPercentage(20));
  }

  @Test
  void metersTokensHandshakesAndRowsThroughATunnel(@TempDir Path directory) throws IOException {
    Certificates certificates = new Certificates(directory);
    standIn = BigQueryStandIn.startTls(certificates).table(TABLE.name(), COLUMNS);
    proxy = new CountingProxy(standIn.endpoint());
    Map<String, String> environment = new HashMap<>(proxy.environment());
    environment.put("SSL_CERT_FILE", certificates.ca().toString());
    start(standIn.settings(), BigQueryCalls.LINK, environment);
    TableStream stream = open();
    assertMeterAgrees(5);
    result(stream.send(BACKLOG));
    assertMeterAgrees(1);
  }

  @Test
  void metersATokenThatComesOverPlainHttpToo() {
    startPlain(BigQueryCalls.LINK);
    open();
    assertMeterAgrees(10);
  }

  @Test
  void asksForNothingTwiceAndAddsLittleToASmallBatch() {
    startPlain(BigQueryCalls.LINK);
    standIn.tokenLifetime(Duration.ofMinutes(5));
    result(destination.schema(TABLE));
    TableStream stream =
        result(destination.schema(TABLE).thenCompose(read -> destination.open(TABLE)));
    result(stream.send(rows("{\"n\":0}")));
    assertThat(standIn.counts().schemaRequests()).isEqualTo(2);
    assertThat(standIn.counts().tokensMinted()).isEqualTo(1);
    long before = proxy.bytes();
    for (int i = 0; i < 20; i++) {
      result(stream.send(rows("{\"n\":1}")));
    }
    assertThat((proxy.bytes() - before) / 20).as("bytes for a batch and its ack").isLessThan(50);
  }

  @Test
  void aConnectionThatIsLostBetweenBatchesIsNoFault() {
    startPlain(BigQueryCalls.LINK);
    TableStream quiet = open();
    result(quiet.send(rows("{\"n\":1}")));
    standIn.holdAcks();
    CompletableFuture<?> inFlight = open().send(rows("{\"n\":2}"));
    Await.until("it is in flight", () -> standIn.counts().requestsReceived() == 2);
    proxy.reset();
    assertThat(failure(inFlight).isRoutine()).isFalse();
    standIn.releaseAcks();
    open();
    assertThat(failure(quiet.send(rows("{\"n\":3}"))).isRoutine()).isTrue();
  }

  /** gRPC's own first retry would come after a second. */
  @Test
  void doesNotReconnectByItself() {
    startPlain(BigQueryCalls.LINK);
    open().close();
    standIn.down();
    failure(destination.open(TABLE));
    failure(destination.open(TABLE));
    int connections = proxy.connections().size();
    Awaitility.await()
        .during(Duration.ofMillis(1500))
        .failFast(() -> proxy.connections().size() > connections)
        .until(() -> true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStreamThatIsGivenUpOnADeadLinkSendsNoMore(boolean isSocketShared) {
    // With another stream on the socket, only its silence can end it. Alone, gRPC closes it.
    startPlain(
        new TestLink(
            BigQueryCalls.TIMEOUT,
            isSocketShared ? Duration.ofMillis(1) : BigQueryCalls.TIMEOUT,
            false));
    if (isSocketShared) {
      result(open().send(rows("{\"n\":1}")));
    }
    TableStream stream = open();
    result(stream.send(rows("{\"n\":2}")));
    proxy.stall();
    stream.send(rows("{\"site\":\"" + "x".repeat(600_000) + "\"}"));
    Await.until("the kernel has taken the row", () -> metered.get() > 600_000);
    destination.suspectConnection();
    stream.close();
    Await.until("the kernel has dropped it", () -> unsentBytesTo(relay) == 0);
    proxy.resume();
    assertThat(result(open().send(rows("{\"n\":3}")))).isEmpty();
    assertThat(proxy.bytesUp()).isLessThan(400_000);
  }

  /** The send queues of the sockets to this port, including those that have been closed. */
  private static long unsentBytesTo(URI target) throws IOException {
    long bytes = 0;
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] fields = line.strip().split(" +");
        if (fields[2].endsWith(":%04X".formatted(target.getPort()))) {
          bytes += Long.parseLong(fields[4].split(":")[0], 16);
        }
      }
    }
    return bytes;
  }

  private void assertMeterAgrees(int percent) {
    Awaitility.await()
        .untilAsserted(
            () -> assertThat(metered.get()).isCloseTo(proxy.bytes(), withinPercentage(percent)));
  }

  private void startPlain(TestLink link) {
    standIn = BigQueryStandIn.start().table(TABLE.name(), COLUMNS);
    proxy = new CountingProxy();
    relay = proxy.relay(standIn.endpoint());
    String key = standIn.keyJson().replace(standIn.endpoint().toString(), relay.toString());
    start(new BigQuerySettings(relay, ServiceAccountKey.parse(key), null), link, Map.of());
  }

  private void start(BigQuerySettings settings, TestLink link, Map<String, String> variables) {
    standIn.requireNewTokens();
    destination = new BigQueryDestination(settings, link.context(variables, metered::addAndGet));
  }

  private TableStream open() {
    return result(destination.open(TABLE));
  }
}
