package io.headwater.local.limits;

import static io.headwater.local.LocalFixture.TABLE;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Receipt;
import io.headwater.core.text.Sizes;
import io.headwater.local.LocalFixture;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.Directories;
import io.headwater.local.sql.DuckDbSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RetentionTest {
  private static final String ALL = "FROM " + TABLE;

  @TempDir Path directory;
  private LocalFixture local;

  @BeforeEach
  void open() {
    local = new LocalFixture(directory);
  }

  @AfterEach
  void close() {
    local.close();
  }

  @Test
  void deletesByReceiptAndNotByDelivery() {
    local.limit(ofDays(30), null);
    Receipt old = local.clock().now();
    local.clock().advance(ofDays(20));
    local.storeReceived(old, "{\"n\":1}");
    local.storeReceived(local.clock().now(), "{\"n\":2}");

    local.clock().advance(ofDays(10).minusMinutes(1));
    local.maintain();
    assertThat(local.query(ALL)).containsExactly("1", "2");

    local.clock().advance(ofHours(1));
    assertThat(local.maintain().deletedByRetention()).isEqualTo(1);
    assertThat(local.query(ALL)).containsExactly("2");
    local.restart();
    assertThat(local.maintain().deletedByRetention()).isEqualTo(1);
  }

  @Test
  void aStepOfTheClockDeletesNothing() {
    local.limit(ofDays(30), null);
    local.clock().step(ofDays(-20_000));
    local.storeReceived(local.clock().now(), "{\"n\":1}");
    Receipt queuedBeforeTheReboot = local.clock().now();
    local.clock().advance(ofDays(20));
    local.clock().step(ofDays(20_000));
    local.maintain();
    local.destination().close();
    local.clock().reboot();
    local.clock().step(ofDays(400));
    local.restart();
    local.storeReceived(queuedBeforeTheReboot, "{\"n\":2}");
    local.clock().advance(ofDays(9));
    local.maintain();
    assertThat(local.query(ALL)).containsExactly("1", "2");

    local.clock().step(ofDays(-1000));
    local.clock().advance(ofDays(2));
    local.maintain();
    assertThat(local.query(ALL)).isEmpty();
  }

  @Test
  void rowsOfUnknownAgeCountFromTheFirstStart() throws IOException {
    local.store(TABLE, "{\"n\":1}");
    local.destination().close();
    Files.delete(directory.resolve("ages"));
    local.clock().advance(ofDays(100));
    local.restart();
    local.limit(ofDays(30), null);
    local.clock().advance(ofDays(29));
    local.store(TABLE, "{\"n\":2}");
    assertThat(local.query(ALL)).containsExactly("1", "2");

    local.clock().advance(ofDays(2));
    local.maintain();
    assertThat(local.query(ALL)).containsExactly("2");
  }

  @Test
  void rowsThatAnotherClientDeletedDoNotPassTheirAgeOn() throws SQLException {
    local.store(TABLE, "{\"n\":1}", "{\"n\":2}");
    local.clock().advance(ofDays(40));
    local.store(TABLE, "{\"n\":3}");
    local.destination().close();
    try (DatabaseFile database = DatabaseFile.writable(directory);
        DuckDbSession other = database.connect()) {
      other.execute("DELETE FROM \"main.iot\".readings WHERE n = 1");
    }
    local.restart();

    assertThat(local.limit(ofDays(30), null).incidents()).isEmpty();
    assertThat(local.query(ALL)).containsExactly("3");
  }

  @Test
  void aFieldNamedRowidIsOnlyData() {
    local.limit(ofDays(1), null);
    local.store(TABLE, "{\"RowId\":7}");
    local.clock().advance(ofDays(1));
    local.store(TABLE, "{\"RowId\":0}", "{\"RowId\":-1}");
    local.clock().advance(ofHours(1));
    local.maintain();
    local.store(TABLE, "{\"RowId\":5}");

    assertThat(local.result(ALL).columns()).containsExactly("RowId");
    assertThat(local.query(ALL)).containsExactly("0", "-1", "5");
  }

  @Test
  void freesTheDiskAndDoesNotGrowWithTime() throws IOException {
    local.storeNumbered(TABLE, 0, 6000, 1000);
    local.limit(ofDays(3), null);
    assertThat(Directories.sizeOf(directory)).isGreaterThan(5L * Sizes.MB);
    local.restart();
    for (int day = 0; day < 40; day++) {
      local.clock().advance(ofDays(1));
      local.storeNumbered(TABLE, 6000 + day, 6001 + day, 1000);
      local.maintain();
    }

    assertThat(local.numbers(TABLE, 1000)).containsExactly(6036L, 6037L, 6038L, 6039L);
    assertThat(Directories.sizeOf(directory)).isLessThan(Sizes.MB);
  }

  @Test
  void agesTakeBoundedRoomAndNeverMakeARowOlder() {
    TableAges ages = new TableAges();
    long seconds = 3_000_000;
    for (long second = 1; second <= seconds; second++) {
      ages.add(1, second);
    }
    for (long time = 1; time < seconds; time += 997) {
      assertThat(ages.rowsBy(time)).isBetween(time - (seconds - time) / 14 - 1, time);
    }
    ByteWriter stored = new ByteWriter(16);
    ages.writeTo(stored);
    assertThat(stored.size()).isLessThan(8 * Sizes.KB);
  }
}
