package io.headwater.local.query;

import static io.headwater.local.LocalFixture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.database.SqlResult;
import io.headwater.local.LocalFixture;
import io.headwater.local.query.QueryRunner.QueryLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest {
  @TempDir static Path directory;
  private static LocalFixture local;

  @BeforeAll
  static void open() throws IOException {
    local = new LocalFixture(directory.resolve("local"), new QueryLimits(100, 100_000, 60));
    local.store(TABLE, "{\"t\":1}");
    Files.writeString(directory.resolve("other.csv"), "a\nprivate\n");
    Files.writeString(
        Files.createDirectories(directory.resolve("local/spill")).resolve("own.csv"),
        "a\nprivate\n");
  }

  @AfterAll
  static void close() {
    local.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "temp.iot.readings",
        "system.main.t",
        "memory.main.t",
        "local.default.messages",
        "site-1.2026.9-a",
        "1.2.3",
        "headwater.main.select",
        "Mixed.Case.Name"
      })
  void findsATableByTheNameThatWasSent(String name) {
    local.store(name, "{\"name\":\"" + name + "\"}");
    String quoted = '"' + name + '"';

    for (String spelling :
        List.of(
            name,
            name.toUpperCase(Locale.ROOT),
            quoted.replace(".", "\".\""),
            '`' + name.replace(".", "`.`") + '`')) {
      assertThat(local.query("SELECT " + spelling + ".name FROM " + spelling + "--note\n; "))
          .containsExactly(quoted);
    }
    assertThat(local.query("show tables;")).contains(quoted);
    assertThat(local.query("DESCRIBE " + name).get(0)).startsWith("\"name\",\"VARCHAR\"");
  }

  @Test
  void leavesLiteralsAndCommentsAlone() {
    assertThat(
            local.query(
                """
                SELECT 'it''s main.iot.readings', /* ' /* " */ ' */ E'\\' main.iot.readings', -- don't
                  $x$main.iot.readings$x$, readings.t AS "main.iot.readings" FROM main.iot.readings\
                """))
        .containsExactly(
            "\"it's main.iot.readings\",\"' main.iot.readings\",\"main.iot.readings\",1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT 1 AS a, 2 AS a, NULL, true                                   | 1,2,null,true
          SELECT 1.50, 0.5::DECIMAL(2,2), 'nan'::DOUBLE, 100::DOUBLE, 1e100   | 1.50,0.50,"nan",100,1e+100
          SELECT TIMESTAMPTZ '2026-01-01 12:00:00+02', DATE '2026-01-02'      | "2026-01-01T10:00:00Z","2026-01-02"
          SELECT [1, 2], {a: 'x'}, MAP {'k': 1}, (1, 2)[1], ['nan'::DOUBLE]   | [1,2],{"a":"x"},{"k":1},1,"[NaN]"
          WITH r AS (FROM main.iot.readings) SELECT t FROM r, range(1)        | 1
          SELECT a.t FROM main.iot.readings a JOIN main.iot.readings b USING (t) | 1
          SELECT count(*) > 0 FROM information_schema.tables                  | true
          SELECT "min" FROM (SUMMARIZE main.iot.readings)                     | "1"
          """)
  void givesValuesAsJson(String sql, String expected) {
    assertThat(local.query(sql)).containsExactly(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DROP TABLE main.iot.readings",
        "DELETE FROM main.iot.readings",
        "SELECT 1; DELETE FROM main.iot.readings",
        "WITH gone AS (DELETE FROM main.iot.readings RETURNING t) FROM gone",
        "SELECT 1) AS q(c0)); DELETE FROM main.iot.readings; --",
        "SELECT 1; SELECT 2",
        "",
        "COMMIT",
        "COPY main.iot.readings TO 'DIR/local/spill/out.csv'",
        "ATTACH 'DIR/new.duckdb'",
        "INSTALL 'DIR/none'",
        "LOAD json",
        "SET threads = 8",
        "PRAGMA enable_profiling",
        "CALL checkpoint()",
        "FROM enable_logging()",
        "FROM read_csv('DIR/other.csv')",
        "FROM 'DIR/other.csv'",
        "FROM glob('DIR/*')",
        "FROM 'DIR/local/spill/own.csv'",
        "FROM \"DIR/local/spill/own\".csv",
        "DESCRIBE 'DIR/local/spill/own.csv'",
        "SHOW 'DIR/local/spill/own.csv'",
        "SUMMARIZE 'DIR/local/spill/own.csv'",
        "SELECT (SELECT size FROM system.main.READ_BLOB('DIR/local/headwater.duckdb'))",
        "FROM read_blob('DIR/local/headwater.duckdb.wal')",
        "FROM query('FROM read_text(''DIR/local/spill/own.csv'')')",
        "FROM query_table('DIR/local/spill/own.csv')",
        "SELECT json_serialize_plan('FROM ''DIR/local/spill/own.csv''')"
      })
  void refusesWritesAndFiles(String sql) {
    assertThat(local.refusal(sql.replace("DIR", directory.toString()))).doesNotContain("private");
    assertThat(local.query("FROM " + TABLE)).containsExactly("1");
    assertThat(directory.resolve("local/spill/out.csv")).doesNotExist();
  }

  @Test
  void locksTheSettings() {
    assertThat(
            local.query(
                "SELECT current_setting('enable_external_access'),"
                    + " current_setting('lock_configuration'),"
                    + " current_setting('autoload_known_extensions'),"
                    + " current_setting('autoinstall_known_extensions')"))
        .containsExactly("false,true,false,false");
  }

  @Test
  void namesTheCauseOfAnError() {
    assertThat(local.refusal("FROM local.default.nope"))
        .startsWith("there is no table 'local.default.nope'")
        .contains("the tables are");
    assertThat(local.refusal("FROM main.iot.nope")).startsWith("there is no table 'main.iot.nope'");
    assertThat(local.refusal("FROM readings")).startsWith("there is no table 'readings'");
    assertThat(local.refusal("SELECT nope FROM " + TABLE))
        .contains("\"nope\" not found")
        .doesNotContain("LINE");
    assertThat(local.refusal("SELECT error('boom') FROM " + TABLE))
        .isEqualTo("Invalid Input Error: boom");
    assertThat(local.refusal("SELEC 1")).contains("syntax error");
    assertThat(local.refusal("SELECT 1" + " ".repeat(70_000))).contains("longer than 64KB");
    assertThat(local.refusal("SELECT 1" + "+1".repeat(900))).contains("too deep");
  }

  @Test
  void cutsAResultAtItsBounds() {
    SqlResult whole = local.result("FROM range(100) ORDER BY 1 DESC");
    SqlResult manyRows = local.result("FROM range(1000000000000)");
    SqlResult manyBytes = local.result("SELECT repeat('x', 30000) FROM range(10)");

    assertThat(whole.truncated()).isFalse();
    assertThat(LocalFixture.lines(whole)).hasSize(100).startsWith("99", "98");
    assertThat(manyRows.truncated()).isTrue();
    assertThat(manyRows.rows()).hasSize(100);
    assertThat(manyBytes.truncated()).isTrue();
    assertThat(manyBytes.rows()).hasSize(3);
  }
}
