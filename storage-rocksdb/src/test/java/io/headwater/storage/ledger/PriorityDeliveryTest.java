package io.headwater.storage.ledger;

import static io.headwater.storage.SteppedQueue.MAIN;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.text.Sizes;
import io.headwater.storage.SteppedQueue;
import io.headwater.storage.format.ValueFrame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table of ten records, of which the even ones are alarms that are delivered ahead. */
class PriorityDeliveryTest {
  private static final TableName TABLE = SteppedQueue.table(0);
  private static final int ALARM_BYTES = 100 * Sizes.KB;

  @TempDir Path directory;
  private SteppedQueue store;

  @BeforeEach
  void fill() throws IOException {
    store = new SteppedQueue(directory, Sizes.GB);
    for (int pair = 0; pair < 5; pair++) {
      store.append(TABLE, store.envelope("readings", MAIN), 1, 10);
      store.append(TABLE, store.envelope("alarms", MAIN), 1, ALARM_BYTES);
    }
  }

  @AfterEach
  void close() throws IOException {
    store.close();
  }

  @Test
  void theSpaceOfRecordsDeliveredAheadIsFreed() throws IOException {
    store.rest();
    long before = store.queue().usedBytes();
    write(alarms(2, 10, List.of()));
    store.rest();

    assertThat(before - store.queue().usedBytes()).isGreaterThan(4L * ALARM_BYTES);
    assertThat(store.drain(MAIN, TABLE)).containsExactly(1L, 3L, 5L, 7L, 9L);
    assertThat(store.counts(MAIN)).isEqualTo(new RecordCounts(10, 10, 0, 0, 0));
  }

  @Test
  void salvageKeepsTheCountsAndDeadLettersOfRecordsDeliveredAhead() throws IOException {
    write(alarms(2, 8, rejected(4)));
    store.close();
    Files.delete(directory.resolve("db/CURRENT"));
    store.open();

    assertThat(store.queue().incidents()).hasSize(1);
    assertThat(store.counts(MAIN)).isEqualTo(new RecordCounts(10, 3, 6, 1, 0));
  }

  @Test
  void salvageTellsOfLostRecordsThoughMoreHaveGoneAhead() throws IOException {
    write(alarms(2, 10, List.of()));
    store.rest();
    Path firstTen;
    try (Stream<Path> files = Files.list(directory.resolve("db"))) {
      firstTen =
          files
              .filter(file -> file.toString().endsWith(".sst"))
              .max(Comparator.comparingLong(file -> file.toFile().length()))
              .orElseThrow();
    }
    store.append(TABLE, store.envelope("alarms", MAIN), 6, 10);
    store.append(TABLE, store.envelope("readings", MAIN), 1, 10);
    write(
        new Change.Deliver(MAIN, TABLE, new SequenceRange(11, 16), 0, List.of(), Set.of("alarms")));
    store.close();
    Files.delete(firstTen);
    store.open();

    assertThat(store.queue().incidents().get(0).summary())
        .contains("lost 5 records (sequences 1-10)");
    assertThat(store.counts(MAIN)).isEqualTo(new RecordCounts(17, 11, 1, 0, 5));
  }

  @Test
  void aReaderThatIgnoresPrioritiesFindsAllTheUnsettledRecordsQueued() throws IOException {
    Ledger ledger = new Ledger(TABLE).draft(List.of(0));
    ledger.enqueue(10, 100);
    ledger.account(0).moveAhead(Set.of("alarms"), 8);
    ledger.account(0).addDelivered(4);
    ByteReader stored = ValueFrame.LEDGER.unwrap(ledger.encode());
    assertThat(stored.text()).isEqualTo(TABLE.name());
    assertThat(List.of(stored.varint(), stored.varint(), stored.varint(), stored.varint()))
        .containsExactly(10L, 100L, 1L, 0L);

    assertThat(DestinationAccount.read(stored).queued()).isEqualTo(10);
    assertThat(Ledger.decode(ledger.encode()).account(0).queued()).isEqualTo(6);
  }

  private List<DeadLetter> rejected(long sequence) throws IOException {
    QueuedRecord record = store.queue().read(TABLE, sequence, 1, 1).get(0);
    return List.of(
        new DeadLetter(
            record.id(),
            record.envelope(),
            TABLE,
            sequence,
            record.payload(),
            DeadLetter.Cause.REJECTED,
            "scripted"));
  }

  private static Change alarms(long first, long last, List<DeadLetter> rejected) {
    return new Change.Deliver(
        MAIN,
        TABLE,
        new SequenceRange(first, last),
        (last - first) / 2,
        rejected,
        Set.of("alarms"));
  }

  private void write(Change change) {
    store.queue().write(List.of(change)).join();
  }
}
