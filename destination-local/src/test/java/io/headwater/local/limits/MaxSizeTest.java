package io.headwater.local.limits;

import static io.headwater.local.LocalFixture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.text.Sizes;
import io.headwater.local.LocalFixture;
import io.headwater.local.query.QueryRunner.QueryLimits;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class MaxSizeTest {
  private static final long MB = Sizes.MB;
  private static final String OTHER = "main.iot.other";

  @TempDir Path directory;

  @Test
  void staysNearTheBoundAndKeepsTheNewestRowsOfAllTables() throws IOException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.limit(null, 4 * MB);
      local.storeNumbered("main.iot.stopped", 0, 500, 1000);
      for (int round = 0; round < 20; round++) {
        local.clock().advance(Duration.ofMinutes(1));
        local.storeNumbered(TABLE, round * 400L, round * 400L + 400, 1000);
        local.storeNumbered(OTHER, round, round + 1, 1000);
        assertThat(Directories.sizeOf(directory)).isLessThan(4 * MB + MB / 2);
      }

      List<Long> kept = local.numbers(TABLE, 1000);
      assertThat(kept).hasSizeGreaterThan(4500).isEqualTo(newest(kept.size(), 8000));
      List<Long> others = local.numbers(OTHER, 1000);
      assertThat(others).hasSizeBetween(kept.size() / 400, kept.size() / 400 + 2);
      assertThat(local.query("FROM main.iot.stopped")).isEmpty();
      assertThat(local.maintain().deletedByMaxSize()).isEqualTo(8520 - kept.size() - others.size());
    }
  }

  @Test
  void aLowerBoundShortensTheSameFile() throws IOException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.limit(null, 16 * MB);
      local.storeNumbered(TABLE, 0, 10_000, 1000);
      local.clock().advance(Duration.ofMinutes(1));
      local.store(OTHER, "{}", "{\"rowid\":\"x\",\"j\":[1],\"d\":0.1,\"at\":0,\"none\":null}");
      Object before = fileKey();

      local.limit(null, 4 * MB);

      assertThat(Directories.sizeOf(directory)).isLessThan(4 * MB + MB / 2);
      assertThat(fileKey()).as("it needed no second file").isEqualTo(before);
      local.restart();
      List<Long> kept = local.numbers(TABLE, 1000);
      assertThat(kept).hasSizeGreaterThan(2000).isEqualTo(newest(kept.size(), 10_000));
      assertThat(local.query("FROM " + OTHER))
          .containsExactly(
              "null,null,null,null,null", "\"x\",[1],0.1,\"1970-01-01T00:00:00Z\",null");
    }
  }

  @Test
  void oneLargeRowGroupIsRewritten() throws IOException {
    try (LocalFixture local = new LocalFixture(directory)) {
      local.store(OTHER, "{\"t\":1}", "{\"t\":\"ERR\"}");
      local.storeNumbered(TABLE, 0, 10_000, 1000);

      local.limit(null, 4 * MB);

      assertThat(Directories.sizeOf(directory)).isLessThan(4 * MB + MB / 2);
      List<Long> kept = local.numbers(TABLE, 1000);
      assertThat(kept).hasSizeGreaterThan(2000).isEqualTo(newest(kept.size(), 10_000));
      local.store(OTHER, "{\"t\":\"OFF\"}");
      assertThat(local.query("FROM " + OTHER))
          .containsExactly("1,null", "null,\"ERR\"", "null,\"OFF\"");
      assertThat(local.maintain().incidents()).isEmpty();
    }
  }

  @Test
  void aLongQueryDelaysTheDeletionAndNotTheRows() {
    try (LocalFixture local = new LocalFixture(directory, new QueryLimits(10, 1000, 2))) {
      local.storeNumbered(TABLE, 0, 1500, 1000);
      local.restart();
      local.maintain();
      CompletableFuture<SqlResult> endless =
          local
              .destination()
              .query("SELECT sum(hash(range, n)) FROM range(1000000000000), " + TABLE);
      // Queries begin in order, so the first has begun once the second has ended.
      local.query("SELECT 1");

      assertThat(local.limit(null, MB).deletedByMaxSize()).isZero();
      local.storeNumbered(TABLE, 1500, 1501, 1000);
      assertThat(endless).isNotDone();

      await().until(() -> local.maintain().deletedByMaxSize() > 0);
      assertThat(local.query("SELECT max(n) FROM " + TABLE)).containsExactly("1500");
    }
  }

  private Object fileKey() throws IOException {
    return Files.readAttributes(
            directory.resolve(DatabaseFile.FILE_NAME), BasicFileAttributes.class)
        .fileKey();
  }

  private static List<Long> newest(int count, long end) {
    return LongStream.range(end - count, end).boxed().toList();
  }
}
