package io.headwater.storage.quota;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Rerouter;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.shape.Shaper;
import io.headwater.core.text.Sizes;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.disk.QueueSettings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class QuotaPolicyTest {
  private static final long QUOTA = 8 * Sizes.MB;
  private static final TableName TABLE = new TableName("main.iot.readings");

  @TempDir Path directory;
  private QueueFixture fixture;
  private Ingest ingest;
  private final Random random = new Random(1);

  @BeforeEach
  void open() throws IOException {
    fixture = new QueueFixture(directory, QueueFixture.settings(QUOTA));
    ingest = fixture.ingest();
  }

  @AfterEach
  void close() throws IOException {
    fixture.close();
  }

  @Test
  void everyFileCountsAgainstTheQuotaAndDeliveryMakesRoom() {
    AtomicLong devices = new AtomicLong();
    AtomicLong most = new AtomicLong();
    fillUntilSettled(
        () -> {
          most.accumulateAndGet(bytesOnDisk(), Math::max);
          return send(TABLE, "device-" + devices.incrementAndGet(), noise());
        });
    assertThat(most.get()).isBetween(QUOTA * 3 / 4, QUOTA);

    settleAll(List.of());
    await().atMost(Duration.ofSeconds(60)).until(() -> bytesOnDisk() < QUOTA / 16);
    assertThat(send(TABLE, "device", noise())).isNull();
  }

  @Test
  void aLoopingDeviceIsPushedBackBeforeItsNeighbours() {
    fillUntilSettled(() -> send(TABLE, "looping", noise()));
    assertThat(send(TABLE, "looping", noise())).isNotNull().isEqualTo(fixture.queue().pushback());
    for (int n = 0; n < 50; n++) {
      assertThat(send(TABLE, "quiet", "{\"n\":" + n + "}")).isNull();
    }
  }

  @Test
  void aStuckTableIsPushedBackBeforeTheOthersEvenAfterARestart() throws IOException {
    AtomicLong devices = new AtomicLong();
    fillUntilSettled(() -> send(TABLE, "device-" + devices.incrementAndGet(), noise()));
    fixture.restart();
    ingest = fixture.ingest();
    fillUntilSettled(() -> send(TABLE, "device-" + devices.incrementAndGet(), noise()));
    assertThat(send(new TableName("main.iot.other"), "device", noise())).isNull();
  }

  @Test
  void deadLettersFoundWhileForwardingAlwaysFitAndThenPushBackOnlyTheirSenders()
      throws IOException, Refusal {
    for (int n = 0; n < 100; n++) {
      assertThat(send(TABLE, "odd", noise())).isNull();
    }
    settleAll(fixture.records(TABLE.name()));
    assertThat(fixture.counts()).isEqualTo(new RecordCounts(100, 0, 0, 100, 0));
    assertThat(send(TABLE, "odd", "{}")).contains("dead letters");
    assertThat(send(TABLE, "sound", "{}")).isNull();

    await().atMost(Duration.ofSeconds(60)).until(() -> bytesOnDisk() < 2 * Sizes.MB);
    new DeadLetterOperations(
            fixture.queue(), new Rerouter(ingest, name -> null), Shaper.of(List.of()))
        .purge(letter -> true, Long.MAX_VALUE, done -> {});
    assertThat(send(TABLE, "odd", "{}")).isNull();
    settleAll(List.of());
    await().atMost(Duration.ofSeconds(60)).until(() -> bytesOnDisk() < QUOTA / 16);
  }

  @Test
  void aRequestThatCanNeverFitIsTooLargeAndASmallQuotaHasFewTables() {
    assertThat(send(TABLE, "device", noise().repeat(300))).contains("can never fit a queue of 8MB");
    List<String> refusals =
        IntStream.range(0, 60)
            .mapToObj(n -> send(new TableName("a.b.t" + n), "device" + n, "{}"))
            .toList();
    assertThat(fixture.queue().progress(QueueFixture.DESTINATION))
        .filteredOn(table -> table.table() != null)
        .hasSize(41);
    assertThat(refusals).containsOnlyNulls();
    assertThat(fixture.deadLetters().get(0).reason()).contains("queue.max_size");
    assertThat(fixture.queue().pushback()).isNull();
  }

  @Test
  void aBanEndsSoonerTheLessTheDeadLettersAreOver() {
    AtomicLong nanos = new AtomicLong();
    DeadLetterThrottle throttle = new DeadLetterThrottle(nanos::get);
    throttle.add(QueueFixture.envelope("odd"), true);
    nanos.addAndGet(TimeUnit.MINUTES.toNanos(5));
    assertThat(throttle.isBanned(QueueFixture.envelope("odd"), 10)).isTrue();
    assertThat(throttle.isBanned(QueueFixture.envelope("odd"), 2)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"ZSTD, 0, 500", "LZ4, 0, 800", "NONE, 1500, 9000"})
  void compressionIsASetting(QueueSettings.Compression compression, long leastKb, long mostKb)
      throws IOException {
    fixture.close();
    fixture = new QueueFixture(directory, QueueFixture.settings(Sizes.GB, compression, 9));
    ingest = fixture.ingest();
    String readings =
        IntStream.range(0, 30_000)
            .mapToObj(
                n -> "{\"device\":\"tank-7\",\"unit\":\"metres\",\"ok\":true,\"n\":" + n + "}")
            .collect(Collectors.joining());
    assertThat(send(TABLE, "device", readings)).isNull();
    fixture.restart();
    assertThat(bytesOnDisk() / Sizes.KB).isBetween(leastKb, mostKb);
  }

  /** Sends until a refusal, and again after each flush has made room, until one makes none. */
  private void fillUntilSettled(Supplier<String> sendOne) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(50))
        .during(Duration.ofMillis(1500))
        .until(
            () -> {
              int taken = 0;
              while (sendOne.get() == null) {
                taken++;
              }
              return taken == 0;
            });
  }

  private void settleAll(List<QueuedRecord> rejected) {
    List<DeadLetter> letters =
        rejected.stream()
            .map(
                r ->
                    new DeadLetter(
                        r.id(),
                        r.envelope(),
                        TABLE,
                        r.sequence(),
                        r.payload(),
                        DeadLetter.Cause.REJECTED,
                        "no"))
            .toList();
    long last = fixture.queue().progress(QueueFixture.DESTINATION, TABLE).lastSequence();
    fixture
        .queue()
        .write(
            List.of(
                new Change.Deliver(
                    QueueFixture.DESTINATION,
                    TABLE,
                    new SequenceRange(1, last),
                    0,
                    letters,
                    Set.of())))
        .join();
  }

  /** Returns the reason if it is refused, else null. */
  private String send(TableName table, String device, String json) {
    Intake intake = ingest.begin(new Sender(Protocol.MQTT, device));
    Verdict verdict = intake.add(new Message(table.name(), null, List.of(), json.getBytes(UTF_8)));
    intake.commit().join();
    return verdict instanceof Verdict.Refused refused ? refused.why().reason() : null;
  }

  private String noise() {
    byte[] noise = new byte[12_000];
    random.nextBytes(noise);
    return "{\"n\":\"" + Base64.getEncoder().encodeToString(noise) + "\"}";
  }

  /** By inode, since a rewritten file has two names while RocksDB takes it in. */
  private long bytesOnDisk() {
    Map<Object, Long> sizes = new HashMap<>();
    for (Path folder : List.of(directory, directory.resolve("db"))) {
      for (File file : folder.toFile().listFiles(File::isFile)) {
        try {
          BasicFileAttributes found =
              Files.readAttributes(file.toPath(), BasicFileAttributes.class);
          sizes.put(found.fileKey(), found.size());
        } catch (IOException deletedMeanwhile) {
          // It takes no room.
        }
      }
    }
    return sizes.values().stream().mapToLong(Long::longValue).sum();
  }
}
