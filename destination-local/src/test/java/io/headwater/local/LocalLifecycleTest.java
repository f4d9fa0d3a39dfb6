package io.headwater.local;

import static io.headwater.local.LocalFixture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.destination.database.QueryException;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.model.TableName;
import io.headwater.local.query.QueryRunner.QueryLimits;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.DuckDbSession;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LocalLifecycleTest {
  private static final String ENDLESS =
      "SELECT sum(hash(range, t::VARCHAR)) FROM range(1000000000000), " + TABLE;

  @TempDir Path directory;

  /** A gateway in another process: it stores rows, says so, and waits to be killed. */
  static final class OtherProcess {
    public static void main(String[] arguments) throws IOException {
      LocalFixture local = new LocalFixture(Path.of(arguments[0]), QueryLimits.DEFAULTS);
      for (String value : List.of("null", "1", "1.5", "0.10000000000000000001", "\"ON\"")) {
        local.store(TABLE, "{\"v\":" + value + "}");
      }
      local.store(TABLE, "{\"V\":\"x\",\"at\":0}");
      local.store(TABLE, "{\"V\":2,\"at\":true}");
      local.store("other.kinds.t", "{\"b\":true,\"d\":0.5,\"i\":1,\"j\":[]}");
      local.store("other.kinds.t", "{\"b\":1,\"d\":[],\"i\":{},\"k\":{}}");
      System.out.println("confirmed");
      System.in.read();
    }
  }

  @Test
  void confirmedRowsSurviveAKill() throws Exception {
    Process other =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                System.getProperty("java.class.path"),
                OtherProcess.class.getName(),
                directory.toString())
            .redirectError(directory.resolve("stderr").toFile())
            .start();
    try (BufferedReader output = other.inputReader()) {
      assertThat(output.readLine()).isEqualTo("confirmed");
      assertThatThrownBy(() -> queryStopped(directory, "SELECT 1"))
          .isInstanceOf(QueryException.class)
          .hasMessageStartingWith("another process has the local database open");
    } finally {
      other.toHandle().destroyForcibly();
      other.waitFor();
    }

    assertThat(LocalFixture.lines(queryStopped(directory, "SELECT v FROM " + TABLE)))
        .containsExactly("null", "1", "1.5", "0.10000000000000000001", "null", "null", "2");
    try (LocalFixture local = new LocalFixture(directory, QueryLimits.DEFAULTS)) {
      local.store(TABLE, "{\"V\":3}");
      assertThat(local.query("SELECT v, v_odd FROM " + TABLE + " OFFSET 4"))
          .containsExactly("null,\"ON\"", "null,\"x\"", "2,null", "3,null");
    }
  }

  @Test
  void saysWhenThereIsNoDatabase() {
    assertThatThrownBy(() -> queryStopped(directory, "SELECT 1"))
        .isInstanceOf(QueryException.class)
        .hasMessageContaining("no local database");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void reportsAnUnusableDirectoryAndRecovers() throws IOException {
    Path blocked = Files.createFile(directory.resolve("local"));
    try (LocalFixture local = new LocalFixture(blocked, QueryLimits.DEFAULTS)) {
      assertThatThrownBy(() -> local.send(TABLE, "{}"))
          .cause()
          .isInstanceOf(DeliveryFailure.class)
          .hasMessageContaining("cannot be opened");

      Files.delete(blocked);
      Files.createFile(Files.createDirectory(blocked).resolve(DatabaseFile.FILE_NAME));
      local.store(TABLE, "{\"t\":1}");
      assertThat(local.query("FROM " + TABLE)).containsExactly("1");
    }
  }

  @Test
  void aFailedBatchIsNotOvertaken() throws Exception {
    try (LocalFixture local = new LocalFixture(directory, QueryLimits.DEFAULTS);
        DatabaseFile same = DatabaseFile.writable(directory);
        DuckDbSession meddler = same.connect()) {
      meddler.execute(
          "CREATE SCHEMA \"main.iot\"; CREATE TABLE \"main.iot\".readings (t BIGINT CHECK (t >"
              + " 0))");
      TableStream stream = local.destination().open(new TableName(TABLE)).join();
      List<CompletableFuture<List<RejectedRow>>> sent =
          List.of(
              stream.send(LocalFixture.rows("{\"t\":1}", "{\"t\":-1}")),
              stream.send(LocalFixture.rows("{\"t\":2}")));

      sent.forEach(
          batch -> assertThatThrownBy(batch::join).hasCauseInstanceOf(DeliveryFailure.class));
      local.store(TABLE, "{\"t\":3}");
      assertThat(local.query("FROM " + TABLE)).containsExactly("3");
    }
  }

  @Test
  void longQueriesHoldUpNeitherDeliveryNorClosing() {
    List<CompletableFuture<SqlResult>> queries;
    try (LocalFixture local = new LocalFixture(directory, new QueryLimits(10, 1000, 600))) {
      local.store(TABLE, "{\"t\":1}");
      queries = Stream.generate(() -> local.destination().query(ENDLESS)).limit(18).toList();
      assertThat(local.refusal("SELECT 1")).contains("too many queries");
      for (int i = 0; i < 20; i++) {
        local.store(TABLE, "{\"t\":\"on\",\"k" + i + "\":1}");
      }
      assertThat(queries).noneMatch(CompletableFuture::isDone);
    }
    await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> queries.stream().allMatch(CompletableFuture::isCompletedExceptionally));
  }

  @Test
  void stopsAQueryAtTheTimeLimit() {
    try (LocalFixture local = new LocalFixture(directory, new QueryLimits(10, 1000, 1))) {
      local.store(TABLE, "{\"t\":1}");
      assertThat(local.refusal(ENDLESS)).contains("time limit of 1s");
    }
  }

  private static SqlResult queryStopped(Path directory, String sql) throws QueryException {
    return new LocalDestinationType.LocalSettings(directory, LocalLimits.NONE).queryStopped(sql);
  }
}
