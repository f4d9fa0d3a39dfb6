package io.headwater.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.format.influx.InfluxFormat;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.RecordTag;
import io.headwater.system.rig.sink.BigQuerySink;
import io.headwater.system.rig.sink.LocalSink;
import io.headwater.system.rig.sink.Sink;
import io.headwater.system.rig.sink.ZerobusSink;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What every destination promises, on one packaged gateway that has them all. The tests are the
 * steps of one story, which begins in an outage.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DestinationsTest {
  private static final String TABLE = "acme-1.iot.readings";
  private static final List<String> KEYS =
      List.of("max_backoff: 200ms", "flush_period: 10ms", "schema_refresh: 300ms");

  private final Map<String, List<Integer>> arrived = new HashMap<>();
  private final Map<String, String> lastRows = new ConcurrentHashMap<>();
  private final List<Sink> sinks = new ArrayList<>();
  private GatewayProcess gateway;
  private Path earlierQueue;

  @BeforeAll
  void start(@TempDir Path directory) throws IOException {
    earlierQueue = directory.resolve("earlier-queue");
    sinks.add(new ZerobusSink(List.of(TABLE), arrivalsAt("zerobus")));
    sinks.add(new ZerobusSink(List.of(TABLE), arrivalsAt("metered"), true));
    sinks.add(new BigQuerySink(directory, List.of(TABLE), arrivalsAt("bigquery")));
    sinks.add(new LocalSink(List.of(TABLE), arrivalsAt("local")));
    String routes =
        sinks.stream()
            .map(
                sink ->
                    "  - {match: %1$s, table: %2$s, destinations: %1$s}\n"
                        .formatted(sink.name(), TABLE))
            .collect(Collectors.joining("", "routes:\n", ""));
    gateway = new GatewayProcess(directory, Sink.settings(sinks, any -> KEYS) + routes);
    sinks.forEach(sink -> gateway.with(sink.environment()));
    gateway.with(GatewayProcess.SHORT_LIVED).start();
    sinks.forEach(sink -> sink.beginOutage(gateway));
  }

  @AfterAll
  void close() {
    gateway.close();
    sinks.forEach(Sink::close);
  }

  Stream<Arguments> sinks() {
    return sinks.stream().map(sink -> Arguments.argumentSet(sink.name(), sink));
  }

  @Order(1)
  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("sinks")
  void anOutageHoldsRecordsAndShowsItsCause(Sink sink) {
    post(sink, record(1), record(2));
    Await.until("the outage shows", () -> status(sink).has("problem"));
    post(sink, record(3));

    assertThat(status(sink).required("last_error").asText()).isNotBlank();
    assertThat(status(sink).required("advice").asText()).isNotBlank();
    assertThat(status(sink).required("queued").asInt()).isEqualTo(3);
    assertThat(gateway.admin("/readyz").statusCode()).isEqualTo(200);
  }

  @Order(2)
  @Test
  void aKillKeepsEveryBacklog() throws IOException {
    gateway.close();
    copy(queue(), earlierQueue);
    gateway.start();

    assertThat(sinks)
        .allSatisfy(sink -> assertThat(status(sink).required("queued").asInt()).isEqualTo(3));
  }

  @Order(3)
  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("sinks")
  void theBacklogDrainsInOrderWithNoNewTraffic(Sink sink) {
    Await.until("the outage shows again", () -> status(sink).has("problem"));
    sink.heal();

    assertThat(onceDrained(sink)).containsExactly(1, 2, 3);
    Await.until("it is healthy", () -> !status(sink).has("problem"));
  }

  @Order(4)
  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("sinks")
  void aBadRowIsADeadLetterAndHoldsUpNoOther(Sink sink) {
    post(sink, record(4), sink.unfitRecord(), record(5));

    assertThat(onceDrained(sink)).containsExactly(1, 2, 3, 4, 5);
    assertThat(status(sink).required("dead_letters").asInt()).isEqualTo(1);
  }

  @Order(5)
  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("sinks")
  void aNewColumnIsTakenUp(Sink sink) {
    sink.addColumn(TABLE, "later");
    post(sink, record(6).replace("}", ",\"later\":\"yes\"}"));

    Await.until("it arrives", () -> onceDrained(sink).contains(6));
  }

  @Order(6)
  @Test
  void aCleanRestartSendsNothingTwice() {
    Program.Result stopped = gateway.stop();
    stopped.ok();
    assertThat(stopped.err()).isEmpty();
    gateway.start();
    sinks.forEach(sink -> post(sink, record(7)));

    assertThat(sinks)
        .allSatisfy(sink -> assertThat(onceDrained(sink)).containsExactly(1, 2, 3, 4, 5, 6, 7));
  }

  /** The earlier queue has lost the cursors, as in a crash, and gives later numbers out again. */
  @Order(7)
  @Test
  void theLocalDestinationStoresNoRecordTwiceAndSkipsNoNewOne() throws IOException {
    Sink local = sinks.get(sinks.size() - 1);
    gateway.close();
    Files.move(queue(), earlierQueue.resolveSibling("later-queue"));
    Files.move(earlierQueue, queue());
    gateway.start();
    post(local, IntStream.range(8, 30).mapToObj(DestinationsTest::record).toArray(String[]::new));

    assertThat(onceDrained(local)).isEqualTo(IntStream.range(1, 30).boxed().toList());
  }

  /** The time is too old for a guess at its unit to be plausible. */
  @Order(8)
  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("sinks")
  void aLinesNanosecondsBecomeATimestamp(Sink sink) {
    HttpRequest.Builder line =
        HttpRequest.newBuilder(URI.create(gateway.url("/ingest/" + sink.name())))
            .header("Content-Type", InfluxFormat.MEDIA_TYPE)
            .POST(HttpRequest.BodyPublishers.ofString("m body=\"@test#30;\" 473385600123456789"));
    assertThat(GatewayProcess.send(line).join().statusCode()).isEqualTo(200);

    assertThat(onceDrained(sink)).endsWith(30);
    String row =
        sink instanceof LocalSink
            ? gateway.cli("sql", "SELECT max(epoch_us(time)) FROM " + TABLE).ok()
            : lastRows.get(sink.name());
    assertThat(row).containsPattern("\\b473385600123456\\b|1985-01-01T00:00:00.123456Z");
  }

  private Path queue() {
    return gateway.dataDir().resolve("queue");
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
  }

  private Consumer<String> arrivalsAt(String name) {
    List<Integer> numbers = new CopyOnWriteArrayList<>();
    arrived.put(name, numbers);
    return row -> {
      lastRows.put(name, row);
      numbers.add(RecordTag.in(row).number());
    };
  }

  private List<Integer> onceDrained(Sink sink) {
    try {
      Await.until(sink.name() + " is drained", () -> status(sink).required("queued").asInt() == 0);
    } catch (RuntimeException e) {
      throw new AssertionError(status(sink).toString(), e);
    }
    sink.collect(gateway);
    return arrived.get(sink.name());
  }

  private void post(Sink sink, String... records) {
    assertThat(gateway.post(sink.name(), String.join("\n", records)).join().statusCode())
        .isEqualTo(200);
  }

  private JsonNode status(Sink sink) {
    return gateway.status("destinations", sink.name());
  }

  private static String record(int number) {
    return new RecordTag("test", number).json(0);
  }
}
