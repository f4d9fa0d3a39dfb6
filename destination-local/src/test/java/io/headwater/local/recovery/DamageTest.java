package io.headwater.local.recovery;

import static io.headwater.local.LocalFixture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.destination.database.LocalStatus.LocalIncident;
import io.headwater.core.text.Sizes;
import io.headwater.local.LocalFixture;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.Directories;
import io.headwater.local.sql.DuckDbSession;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test damages the files of a killed gateway, which had rows in its file and in its log. */
@Tag("slow")
class DamageTest {
  private static final int PAGE = 4 * Sizes.KB;
  private static final int BYTES = 100;
  private static final int IN_FILE = 10_000;
  private static final int ROWS = 11_000;
  private static final int BATCH = 50;

  @TempDir static Path shared;
  @TempDir Path directory;
  private Path file;
  private Path log;

  @BeforeAll
  static void makeDatabase() throws IOException {
    try (LocalFixture local = new LocalFixture(shared.resolve("running"))) {
      local.storeNumbered(TABLE, 0, IN_FILE, BYTES);
      local.restart();
      for (int first = IN_FILE; first < ROWS; first += BATCH) {
        local.storeNumbered(TABLE, first, first + BATCH, BYTES);
      }
      local.copyTo(shared.resolve("killed"));
    }
  }

  @BeforeEach
  void copyDatabase() throws IOException {
    for (Path source : Directories.list(shared.resolve("killed"))) {
      Files.copy(source, directory.resolve(source.getFileName()));
    }
    file = directory.resolve(DatabaseFile.FILE_NAME);
    log = directory.resolve(DatabaseFile.FILE_NAME + ".wal");
  }

  /** A write leaves its start, or zeros up to the end of the last synced page. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aKillAndAnUnfinishedWriteAreNoDamage(boolean leftZeros) throws IOException {
    byte[] start = {100, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 0x64, 0, 25};
    byte[] zeros = new byte[(int) (PAGE - Files.size(log) % PAGE)];
    Files.write(log, leftZeros ? zeros : start, StandardOpenOption.APPEND);
    try (LocalFixture local = new LocalFixture(directory)) {
      assertThat(local.numbers(TABLE, BYTES)).hasSize(ROWS);
      assertThat(local.maintain().incidents()).isEmpty();
    }
  }

  /** The three headers, and for -1 the metadata. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, -1})
  void aZeroedHeaderOrCatalogCostsNoRow(int page) throws IOException {
    zero(file, page >= 0 ? page * PAGE : metadataOffset());
    assertThat(lostAndCounted()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 12, 25})
  void aZeroedPageOfTheLogCostsTheBatchesThatItTouches(int page) throws IOException {
    zero(log, page * PAGE);
    assertThat(lostAndCounted()).isBetween((long) BATCH, 2L * BATCH);
    assertThat(directory.resolve("damaged/000001-headwater.duckdb.wal")).isNotEmptyFile();
  }

  @Test
  void aLogThatIsCutShortIsNoticed() throws IOException {
    cut(log, Files.size(log) / 2);
    assertThat(lostAndCounted()).isBetween(450L, 550L);
  }

  @Test
  void aQueryFindsAZeroedPageOfRowsAndIsAnswered() throws IOException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.maintain();
      zero(file, Files.size(file) / 2 / PAGE * PAGE);
      assertThat(local.numbers(TABLE, BYTES)).hasSizeBetween(ROWS - 2 * 2048, ROWS - 1);
    }
  }

  @Test
  void aStartFindsAZeroedPageOfRows() throws IOException {
    zero(file, Files.size(file) / 2 / PAGE * PAGE);
    try (LocalFixture local = new LocalFixture(directory)) {
      assertThat(local.maintain().incidents()).hasSize(1);
    }
    assertThat(lostAndCounted()).isBetween(1L, 2 * 2048L);
    assertThat(directory.resolve("damaged/000001-headwater.duckdb")).isNotEmptyFile();
  }

  @Test
  void aFileThatIsCutShortKeepsItsStartAndItsLog() throws IOException {
    cut(file, Files.size(file) / 2);
    assertThat(lostAndCounted()).isBetween(4000L, 8000L);
  }

  @Test
  void aWriteFindsDamageAndTheNextOneFlows() throws IOException, SQLException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.store(
          "a.b.c",
          IntStream.range(0, 20_000)
              .mapToObj(n -> "{\"v\":" + Math.sqrt(n) + "}")
              .toArray(String[]::new));
    }
    long block;
    try (DatabaseFile database = DatabaseFile.readOnly(directory);
        DuckDbSession session = database.connect()) {
      block = session.number("SELECT block_id FROM pragma_storage_info('\"a.b\".c')");
    }
    try (LocalFixture local = new LocalFixture(directory)) {
      local.maintain();
      zero(file, 3 * PAGE + block * 16 * Sizes.KB);
      // A number that outgrows its type has the whole column read.
      String row = "{\"v\":0.10000000000000000001}";
      assertThatThrownBy(() -> local.store("a.b.c", row)).hasMessageContaining("Corrupt");
      local.store("a.b.c", row);
      assertThat(local.maintain().incidents()).hasSize(1);
      assertThat(local.query("SELECT count(v) > 15000 FROM a.b.c")).containsExactly("true");
    }
  }

  @Test
  void aFileThatCannotBeOpenedIsKeptAndNewRowsFlow() throws IOException {
    cut(file, 5000);
    try (LocalFixture local = new LocalFixture(directory)) {
      local.store(TABLE, "{\"n\":1}");
      assertThat(local.query("FROM " + TABLE)).containsExactly("1");
      assertThat(local.maintain().incidents())
          .extracting(LocalIncident::lost)
          .containsExactly((long) ROWS);
    }
    assertThat(directory.resolve("damaged/000001-unread-headwater.duckdb")).hasSize(5000);
  }

  @Test
  void commitsBehindDamageAreDroppedIfAnotherWriterMayHaveChangedColumns() throws IOException {
    Files.delete(directory.resolve("catalog-copy"));
    zero(log, 12 * PAGE);
    assertThat(lostAndCounted()).isBetween(500L, 700L);
  }

  @Test
  void aChangeOfTypeIsNeverLostFromUnderLaterRows(@TempDir Path killed) throws IOException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.store("a.b.c", "{\"v\":1}");
      local.restart();
      local.store("a.b.c", "{\"v\":1.5}");
      for (int batch = 0; batch < 60; batch++) {
        local.store("a.b.c", "{\"v\":2.5}");
      }
      local.copyTo(killed);
    }
    zero(killed.resolve(log.getFileName()), 0);
    try (LocalFixture local = new LocalFixture(killed)) {
      assertThat(local.query("SELECT DISTINCT v FROM a.b.c ORDER BY v"))
          .containsExactly("1", "2.5");
    }
  }

  @Test
  void damagedFilesMakeWayBeforeRowsDo() throws IOException {
    zero(file, Files.size(file) / 2 / PAGE * PAGE);
    try (LocalFixture local = new LocalFixture(directory)) {
      List<Long> saved = local.numbers(TABLE, BYTES);
      long bound = Directories.sizeOf(directory) - 1;
      local.limit(null, bound);
      assertThat(directory.resolve("damaged")).isEmptyDirectory();
      assertThat(Directories.sizeOf(directory)).isLessThan(bound);
      assertThat(local.numbers(TABLE, BYTES)).isEqualTo(saved);
    }
  }

  @Test
  void aSalvageUnderMaxSizeDeletesNoRowForTheFileThatItSetsAside() throws IOException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.storeNumbered(TABLE, ROWS, 15 * ROWS, BYTES);
      local.restart();
      // The rows take about 10 MB.
      assertThat(local.limit(null, 15L * Sizes.MB).deletedByMaxSize()).isZero();
      zero(file, Files.size(file) / 2 / PAGE * PAGE);
      local.restart();
      local.maintain();

      assertThat(local.query("SELECT count(DISTINCT text) > 13 * " + ROWS + " FROM " + TABLE))
          .containsExactly("true");
      assertThat(local.maintain().incidents()).hasSize(1);
      assertThat(local.maintain().deletedByMaxSize()).isZero();
    }
  }

  @Test
  void aLogOfAnotherDatabaseCostsNoRowOfTheFile(@TempDir Path other) throws IOException {
    try (LocalFixture local = new LocalFixture(other.resolve("running"))) {
      local.store("a.b.c", "{\"v\":1}");
      Path foreign = local.copyTo(other.resolve("killed")).resolve(log.getFileName());
      Files.copy(foreign, log, StandardCopyOption.REPLACE_EXISTING);
    }

    assertThat(lostAndCounted()).isEqualTo(ROWS - IN_FILE);
  }

  @Test
  void aLaterIncidentKeepsALargeFileOfWhichNothingWasSaved() throws IOException {
    DamagedFiles damaged = new DamagedFiles(directory);
    cut(file, 200L * Sizes.MB);
    damaged.keep(List.of(file), true);

    damaged.keep(List.of(log), false);

    assertThat(directory.resolve("damaged/000001-unread-headwater.duckdb")).exists();
  }

  @Test
  void lostRowsDoNotPassTheirAgeOn(@TempDir Path killed) throws IOException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.limit(Duration.ofDays(100), null);
      local.storeNumbered(TABLE, ROWS, ROWS + 100, BYTES);
      local.clock().advance(Duration.ofDays(40));
      local.maintain();
      // Too soon for the ages to be saved again.
      local.storeNumbered(TABLE, 20_000, 20_500, BYTES);
      local.copyTo(killed);
    }
    zero(killed.resolve(log.getFileName()), 0);
    try (LocalFixture local = new LocalFixture(killed)) {
      assertThat(local.limit(Duration.ofDays(30), null).deletedByRetention()).isPositive();
      assertThat(local.query("SELECT count(*) FROM " + TABLE + " WHERE n >= 20000"))
          .containsExactly("500");
    }
  }

  @Test
  void aQueryCannotFeignDamage() {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.refusal("SELECT error('Data Corruption Error: Corrupt database file')");
      assertThat(local.maintain().incidents()).isEmpty();
    }
  }

  @Test
  void aSwapThatThePowerCutIsCompleted() throws Exception {
    try (DatabaseFile database = DatabaseFile.writable(directory)) {
      new DatabaseRebuild(database, Sizes.MB).copyWhole();
    }
    Files.delete(directory.resolve("catalog-copy"));
    Files.move(directory.resolve("rebuild.duckdb"), directory.resolve("rebuild.ready"));
    Files.delete(log);
    try (LocalFixture local = new LocalFixture(directory)) {
      assertThat(local.numbers(TABLE, BYTES)).hasSize(ROWS).isSorted();
    }
  }

  /** Checks that what is left is right, that one incident counts the rest, and that rows flow. */
  private long lostAndCounted() {
    try (LocalFixture local = new LocalFixture(directory)) {
      List<Long> saved = local.numbers(TABLE, BYTES);
      long lost = ROWS - saved.size();
      assertThat(saved).isSorted().doesNotHaveDuplicates();
      local.storeNumbered(TABLE, ROWS, ROWS + 1, BYTES);
      local.restart();
      assertThat(local.numbers(TABLE, BYTES)).hasSize(saved.size() + 1).endsWith((long) ROWS);
      assertThat(local.maintain().incidents())
          .extracting(LocalIncident::lost)
          .containsExactly(lost);
      return lost;
    }
  }

  /** The newer header names the first block of the metadata. */
  private long metadataOffset() throws IOException {
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "r")) {
      ChecksumReader reader = new ChecksumReader(open);
      long header = reader.number(PAGE + 8, 8) > reader.number(2 * PAGE + 8, 8) ? PAGE : 2 * PAGE;
      return 3 * PAGE + reader.number(header + 16, 7) * 16 * Sizes.KB;
    }
  }

  private static void zero(Path file, long at) throws IOException {
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
      open.seek(at);
      open.write(new byte[PAGE]);
    }
  }

  private static void cut(Path file, long length) throws IOException {
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
      open.setLength(length);
    }
  }
}
