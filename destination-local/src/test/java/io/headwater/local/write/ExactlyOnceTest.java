package io.headwater.local.write;

import static io.headwater.local.LocalFixture.ORIGIN;
import static io.headwater.local.LocalFixture.TABLE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.model.RecordId;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.text.Sizes;
import io.headwater.local.LocalFixture;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.table.ProgressTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records come again, as they do when the queue's cursor was lost. */
@Tag("slow")
class ExactlyOnceTest {
  private static final int BYTES = 100;
  private static final String LOG = DatabaseFile.FILE_NAME + ".wal";

  @TempDir Path directory;
  @TempDir Path killed;

  @Test
  void aRecordIsStoredOnceHoweverItsBatchesAreCut() throws IOException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.send(TABLE, records(90, 100));
      local.send(TABLE, records(1, 30));
      local.send(TABLE, records(50, 50));
      local.copyTo(killed);
    }
    try (LocalFixture local = new LocalFixture(killed)) {
      for (int first = 1; first < 120; first += 7) {
        local.send(TABLE, records(first, first + 6));
      }
      local.send(TABLE, records(1, 119));

      assertEachOnce(local, 119);
      assertThat(local.query("SHOW TABLES")).containsExactly('"' + TABLE + '"');
      assertThat(local.maintain().incidents()).isEmpty();
    }
  }

  @Test
  void onlyTheSameRecordInTheSamePlaceIsSkipped() {
    Row bad = LocalFixture.row("{\"s\":\"\\ud800\"}", 2, new RecordId(ORIGIN, 2));
    try (LocalFixture local = new LocalFixture(directory)) {
      List<Row> batch = List.of(row(1, 1, ORIGIN, 1), bad, row(3, 3, ORIGIN, 3));
      local.send(TABLE, batch);
      local.restart();

      assertThat(local.send(TABLE, batch)).extracting(RejectedRow::index).containsExactly(1);
      // A new queue; a dead letter imported into a restored one; a name that is numbered apart.
      local.send(TABLE, List.of(row(4, 1, new UUID(2, 2), 1), row(5, 3, ORIGIN, 2)));
      local.send("MAIN.iot.readings", List.of(row(6, 1, ORIGIN, 1)));
      assertThat(local.query("SELECT n FROM " + TABLE)).containsExactly("1", "3", "4", "5", "6");
    }
  }

  @Test
  void theProgressForgetsOnlyOldRecordsThatTheQueueHasSettled() throws SQLException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.limit(null, 4L * Sizes.MB);
      local.settle(SequenceSet.EMPTY.with(new SequenceRange(101, 10_000)));
      for (int first = 1; first < 5000; first += 100) {
        local.send(TABLE, records(first, first + 99));
      }
      local.restart();
      local.send(TABLE, records(5001, 5001));
      local.send(TABLE, records(1, 100));
      local.send(TABLE, records(4901, 5000));

      assertEachOnce(local, 5001);
    }
    try (DuckDbSession other = otherClient()) {
      String size = "SELECT sum(octet_length(runs)) FROM hw_internal.\"hw$progress\"";
      assertThat(other.number(size)).isLessThan(3L * Sizes.KB);
    }
  }

  @Test
  void rowsThatDamageToTheLogTookAreStoredAgain() throws IOException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.send(TABLE, records(1, 10));
      local.restart();
      // The first commit of this log prunes the progress.
      for (int first = 11; first < 40; first += 10) {
        local.send(TABLE, records(first, first + 9));
      }
      local.copyTo(killed.resolve("whole"));
    }
    // DuckDB writes a commit's tables in either order, and this one is the dangerous one.
    List<byte[]> entries = withProgressLast(Files.readAllBytes(killed.resolve("whole/" + LOG)));
    int rows = indexOfText(entries, LocalFixture.numbered(25, BYTES).substring(20, 40));
    Arrays.fill(entries.get(rows), (byte) 0);
    Files.write(killed.resolve("whole/" + LOG), join(entries));

    try (LocalFixture local = new LocalFixture(killed.resolve("whole"))) {
      assertThat(local.numbers(TABLE, BYTES)).hasSize(30).contains(20L, 31L);
      local.send(TABLE, records(1, 40));
      assertEachOnce(local, 40);
    }
  }

  @Test
  void rowsThatASalvageLostAreStoredAgain() throws IOException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.send("other.iot.readings", records(1, 1));
      local.send(TABLE, records(1, 10_000));
    }
    Path file = directory.resolve(DatabaseFile.FILE_NAME);
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, bytes.length / 2, bytes.length / 2 + 100, (byte) 0);
    Files.write(file, bytes);

    try (LocalFixture local = new LocalFixture(directory)) {
      assertThat(local.maintain().incidents().get(0).lost()).isPositive();
      local.send("other.iot.readings", records(1, 1));
      local.send(TABLE, records(1, 10_000));

      assertThat(local.query("SELECT count(DISTINCT n) FROM " + TABLE)).containsExactly("10000");
      assertThat(local.query("SELECT n FROM other.iot.readings")).containsExactly("1");
    }
  }

  @Test
  void rowsThatAnotherClientDeletedAreStoredAgain() throws SQLException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.send(TABLE, records(1, 10));
      local.store(TABLE, "{\"n\":0.5}");
    }
    try (DuckDbSession other = otherClient()) {
      other.execute("DROP TABLE \"main.iot\".\"readings$stored\"");
    }
    try (LocalFixture local = new LocalFixture(directory)) {
      local.send(TABLE, records(1, 10));
      assertEachOnce(local, 10);
    }
  }

  private DuckDbSession otherClient() throws SQLException {
    return LocalFixture.otherClient("jdbc:duckdb:" + directory.resolve(DatabaseFile.FILE_NAME));
  }

  private static void assertEachOnce(LocalFixture local, long last) {
    assertThat(local.numbers(TABLE, BYTES).stream().sorted().toList())
        .isEqualTo(LongStream.rangeClosed(1, last).boxed().toList());
  }

  /** Their ids have gaps, as when other tables' records come between. */
  private static List<Row> records(long first, long last) {
    return LongStream.rangeClosed(first, last)
        .mapToObj(number -> row(number, number, ORIGIN, number + number / 2))
        .toList();
  }

  private static Row row(long number, long sequence, UUID origin, long counter) {
    return LocalFixture.row(
        LocalFixture.numbered(number, BYTES), sequence, new RecordId(origin, counter));
  }

  /** The log's header and entries, with the progress of its second commit just before its end. */
  private static List<byte[]> withProgressLast(byte[] log) {
    ByteBuffer in = ByteBuffer.wrap(log).order(ByteOrder.LITTLE_ENDIAN);
    List<byte[]> entries = new ArrayList<>();
    int end = new String(log, ISO_8859_1).indexOf("\u00ff\u00ff") + 2;
    entries.add(Arrays.copyOf(log, end));
    for (int at = end; at < log.length; at = end) {
      end = at + 2 * Long.BYTES + (int) in.getLong(at);
      entries.add(Arrays.copyOfRange(log, at, end));
    }
    // Each of the last two commits has five entries: two for each table, and its end.
    List<byte[]> commit = entries.subList(entries.size() - 10, entries.size() - 6);
    if (indexOfText(commit, ProgressTable.NAME) == 0) {
      Collections.rotate(commit, 2);
    }
    assertThat(indexOfText(commit, ProgressTable.NAME)).isEqualTo(2);
    return entries;
  }

  private static int indexOfText(List<byte[]> entries, String text) {
    return entries.stream()
        .map(entry -> new String(entry, ISO_8859_1).contains(text))
        .toList()
        .indexOf(true);
  }

  private static byte[] join(List<byte[]> entries) {
    ByteBuffer joined = ByteBuffer.allocate(entries.stream().mapToInt(entry -> entry.length).sum());
    entries.forEach(joined::put);
    return joined.array();
  }
}
