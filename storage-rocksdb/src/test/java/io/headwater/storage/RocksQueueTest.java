package io.headwater.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headwater.core.format.influx.InfluxFormat;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.text.Sizes;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.StoredState;
import io.headwater.storage.ledger.DestinationRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class RocksQueueTest {
  private static final TableName TABLE = new TableName("main.iot.readings");

  @TempDir Path directory;

  @Test
  void keepsItsIdentityAcrossARestart() throws IOException {
    try (QueueFixture fixture = new QueueFixture(directory)) {
      append(fixture, 4, 10);
      UUID identity = fixture.queue().id();

      fixture.restart();

      assertThat(fixture.queue().id()).isEqualTo(identity);
    }
  }

  @Test
  void refusesASecondUserOfItsDirectory() throws IOException {
    try (QueueFixture first = new QueueFixture(directory)) {
      assertThatThrownBy(() -> new QueueFixture(directory))
          .hasMessageContaining(directory.toRealPath() + " is in use by another Headwater process");
      assertThat(append(first, 1, 10)).isEqualTo(1);
    }
  }

  @Test
  void refusesANewerFormat() throws IOException {
    new QueueFixture(directory).close();
    Path identity = directory.resolve("store.properties");
    Files.writeString(identity, Files.readString(identity).replace("format=2", "format=4"));
    assertThatThrownBy(() -> new QueueFixture(directory))
        .hasMessageContaining("has store format 4, newer than");
  }

  @ParameterizedTest
  @ValueSource(strings = {"record", "dead letter", "derived table"})
  void staysInFormat2UntilItHoldsWhatThatReleaseWouldMisread(String what) throws IOException {
    Path identity = directory.resolve("store.properties");
    try (QueueFixture fixture = new QueueFixture(directory)) {
      UUID id = fixture.queue().id();
      append(fixture, 1, 10);
      assertThat(identity).content().startsWith("format=2");

      Envelope influx =
          QueueFixture.envelope("a")
              .withRouting(new Routing("", "", InfluxFormat.INFLUX, List.of()));
      switch (what) {
        case "record" -> fixture.append(TABLE, influx, "{}");
        case "dead letter" ->
            fixture.write(
                new Change.AddDeadLetter(
                    new DeadLetter(
                        new RecordId(id, 1),
                        influx,
                        TABLE,
                        0,
                        new byte[1],
                        DeadLetter.Cause.UNDECODABLE,
                        "no")));
        default -> {
          fixture.queue().derivedCursors().add(new TableName("main.iot.derived"), TABLE);
          append(fixture, 1, 10);
        }
      }
      assertThat(identity).content().startsWith("format=3");
      fixture.restart(
          List.of(new DestinationRef(QueueFixture.DESTINATION, false), DestinationRef.ANY_DERIVED));
      assertThat(identity).content().startsWith("format=3");
      assertThat(fixture.queue().id()).isEqualTo(id);
      assertThat(fixture.queue().incidents()).isEmpty();
    }
  }

  @Test
  void givesBackSpaceOnlyBelowTheCursorAndNeverReusesANumber() throws IOException {
    try (QueueFixture fixture = new QueueFixture(directory)) {
      for (int i = 0; i < 30; i++) {
        append(fixture, 100, 10_000);
      }
      deliver(fixture, QueueFixture.DESTINATION, 1, 2050);
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> fixture.queue().usedBytes() < 16 * Sizes.MB);
      assertThat(fixture.queue().read(TABLE, 2051, 9999, Long.MAX_VALUE)).hasSize(950);

      deliver(fixture, QueueFixture.DESTINATION, 2051, 3000);
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> fixture.queue().usedBytes() < 500 * Sizes.KB);
      fixture.restart();
      assertThat(fixture.records(TABLE.name())).isEmpty();
      assertThat(append(fixture, 1, 10)).isEqualTo(3001);
      assertThat(fixture.counts()).isEqualTo(new RecordCounts(3001, 3000, 1, 0, 0));
    }
  }

  @Test
  void eachDestinationHasItsOwnCursorAndALaterOneOwesNothingEarlier() throws IOException {
    try (QueueFixture fixture = new QueueFixture(directory)) {
      append(fixture, 5, 10);
    }
    try (RocksQueue queue =
        open(new DestinationRef("main", false), new DestinationRef("copy", true))) {
      queue.write(List.of(enqueue(10, new Random(1)))).join();
      assertThat(queue.progress("main", TABLE).counts()).isEqualTo(new RecordCounts(6, 0, 6, 0, 0));
      assertThat(queue.progress("copy", TABLE).counts()).isEqualTo(new RecordCounts(1, 0, 1, 0, 0));
    }
  }

  @Test
  void aRenamedDestinationKeepsItsBacklogButItNeverFallsToTheLocalOne() throws IOException {
    try (QueueFixture fixture = new QueueFixture(directory)) {
      append(fixture, 5, 10);
      deliver(fixture, QueueFixture.DESTINATION, 1, 2);
    }
    try (RocksQueue queue = open(new DestinationRef("databricks", false))) {
      assertThat(queue.progress("databricks", TABLE).counts())
          .isEqualTo(new RecordCounts(5, 2, 3, 0, 0));
    }
    assertThatThrownBy(
            () -> open(new DestinationRef("staging", false), new DestinationRef("prod", false)))
        .hasMessageContaining("for the destination 'databricks'");
    assertThatThrownBy(() -> open(new DestinationRef("local", true)))
        .hasMessageContaining("holds 3 records and dead letters for the destination 'databricks'");
  }

  @Test
  void aValueWithAFlippedBitFailsItsChecksum() throws IOException {
    byte[] value = new StoredState("a", "b", new byte[] {1, 2, 3}).encode();
    assertThat(StoredState.decode(value).value()).containsExactly(1, 2, 3);
    for (int i = 0; i < value.length; i++) {
      byte[] damaged = value.clone();
      damaged[i] ^= 4;
      assertThatThrownBy(() -> StoredState.decode(damaged))
          .isInstanceOf(DamagedValueException.class);
    }
  }

  private RocksQueue open(DestinationRef... destinations) throws IOException {
    return RocksQueue.open(directory, QueueSettings.DEFAULTS, List.of(destinations));
  }

  private static long append(QueueFixture fixture, int records, int bytes) {
    Random random = new Random(records);
    return fixture
        .queue()
        .write(Stream.generate(() -> enqueue(bytes, random)).limit(records).toList())
        .join();
  }

  private static Change enqueue(int bytes, Random random) {
    byte[] noise = new byte[bytes];
    random.nextBytes(noise);
    return new Change.Enqueue(
        TABLE,
        RecordGroup.of(new RecordId(UUID.randomUUID(), 1), QueueFixture.envelope("a"), noise));
  }

  private static void deliver(QueueFixture fixture, String destination, long first, long last) {
    fixture
        .queue()
        .write(
            List.of(
                new Change.Deliver(
                    destination, TABLE, new SequenceRange(first, last), 0, List.of(), Set.of())))
        .join();
  }
}
