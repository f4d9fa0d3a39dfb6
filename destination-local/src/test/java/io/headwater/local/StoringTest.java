package io.headwater.local;

import static io.headwater.local.LocalFixture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoringTest {
  @TempDir Path directory;
  private LocalFixture local;

  @BeforeEach
  void open() {
    local = new LocalFixture(directory.resolve("lo;cal's"), QueryLimits.DEFAULTS);
  }

  @AfterEach
  void close() {
    local.close();
  }

  @Test
  void createsATableAndAddsColumns() {
    local.store(TABLE, "{\"t\":21,\"state\":\"ok\"}");
    local.store(
        TABLE, "{\"t\":21.5,\"on\":true,\"at\":1772608500000001,\"tags\":{\"a\": [1,\n2]}}");

    assertThat(local.result("FROM " + TABLE).columns())
        .containsExactly("t", "state", "on", "at", "tags");
    assertThat(local.query("SELECT * FROM " + TABLE))
        .containsExactly(
            "21,\"ok\",null,null,null",
            "21.5,null,true,\"2026-03-04T07:15:00.000001Z\",{\"a\":[1,2]}");
    assertThat(local.query("SELECT avg(t), max(year(\"at\")), max(tags->>'$.a[1]') FROM " + TABLE))
        .containsExactly("21.25,2026,\"2\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          JSON           | 1 1.5 "ON" {"a":1e400} [1] true null
          HUGEINT        | -9223372036854775808 18446744073709551615 -18446744073709551615
          DOUBLE         | null 21 21.5 1e+30 0.30000000000000004
          DECIMAL(38,20) | 21.5 0.10000000000000000001 -0.5 100 21.100000000000001
          DECIMAL(38,20) | 9007199254740993 0.5
          DECIMAL(38,20) | 0.5 9007199254740993
          JSON           | 18446744073709551615 0.5
          JSON           | 1e-25 0.10000000000000000001
          JSON           | 100 0 0.10000000000000000001 1e400 1e99999999999 340282366920938463463374607431768211456
          VARCHAR        | "007" "2026-01-01" "true" "" "a\\u0000b" "é😀" "a_long_string_with_\\u0000_inside"
          JSON           | "1" "{}" "null" "a\\u0000\\"b" 1
          JSON           | true 1
          BOOLEAN        | null null false
          """)
  void keepsEveryValueExactly(String type, String spaced) {
    List<String> values = List.of(spaced.split(" "));
    String[] rows = values.stream().map(value -> "{\"v\":" + value + "}").toArray(String[]::new);
    Stream.of(rows).forEach(row -> local.store("one.by.one", row));
    local.store("all.at.once", rows);

    for (String table : List.of("one.by.one", "all.at.once")) {
      assertThat(local.query("SELECT v FROM " + table)).as(table).isEqualTo(values);
      assertThat(local.query("SELECT DISTINCT typeof(v) FROM " + table))
          .containsExactly('"' + type + '"');
    }
  }

  @Test
  void readsAMixedColumnByType() {
    local.store(TABLE, "{\"t\":21}", "{\"t\":22}", "{\"t\":\"ON\"}");

    assertThat(local.query("SELECT avg(TRY_CAST(t AS DOUBLE)) FROM " + TABLE))
        .containsExactly("21.5");
    assertThat(local.query("SELECT * FROM " + TABLE + " WHERE t->>'$' = 'ON'"))
        .containsExactly("\"ON\"");
  }

  @Test
  void keepsTimesWhenTheirColumnWidens() {
    local.store(TABLE, "{\"at\":-1}");
    local.store(TABLE, "{\"at\":9223372036854775807}", "{\"at\":0}");

    assertThat(local.query("FROM " + TABLE))
        .containsExactly(
            "\"1969-12-31T23:59:59.999999Z\"", "9223372036854775807", "\"1970-01-01T00:00:00Z\"");
  }

  @Test
  void keepsKeysApartThatDifferInCase() {
    local.store(TABLE, "{\"temp\":1,\"Temp\":2}");
    local.store(TABLE, "{\"Temp_2\":3,\"Temp\":4.5,\"TEMP\":5}");
    local.restart();
    local.store("MAIN.iot.Readings", "{\"TEMP\":6,\"Temp_2\":7,\"Temp\":8,\"temp\":9}");

    assertThat(local.result("FROM " + TABLE).columns())
        .containsExactly("temp", "Temp_2", "Temp_2_2", "TEMP_3");
    assertThat(local.query("FROM " + TABLE))
        .containsExactly("1,2,null,null", "null,4.5,3,5", "9,8,7,6");
  }

  @Test
  void keepsOddKeysAndEmptyRows() {
    local.store(TABLE, "{}");
    local.restart();
    local.store(
        TABLE,
        "{\"\":1,\"a\\u0000b\":\"x\",\"q\\\"');"
            + " --\":2,\"😀\":3,\"hw_extra\":4,\"rowid\":5,\"%s.?\":6}",
        "{}");
    local.store(TABLE, "{\"q\\\"'); --\":2.5,\"rowid\":\"r\",\"%s.?\":6.5}");

    assertThat(local.result("FROM " + TABLE).columns())
        .containsExactly("hw_extra", "q\"'); --", "😀", "hw_extra_2", "rowid", "%s.?");
    assertThat(local.query("FROM " + TABLE))
        .containsExactly(
            "null,null,null,null,null,null",
            "{\"\":1,\"a\\u0000b\":\"x\"},2,3,4,5,6",
            "null,null,null,null,null,null",
            "null,2.5,null,null,\"r\",6.5");
  }

  @Test
  void boundsTheColumnsAndKeepsTheOtherFields() {
    local.store(TABLE, "{\"k0\":0}");
    local.store(TABLE, wideRow(3000));
    local.store(TABLE, Collections.nCopies(2500, "{\"k1\":7}").toArray(String[]::new));

    assertThat(local.result("FROM " + TABLE).columns()).hasSize(StoredTable.MAX_COLUMNS + 1);
    assertThat(
            local.query(
                "SELECT k499, hw_extra.k2999, len(json_keys(hw_extra)) FROM "
                    + TABLE
                    + " WHERE k1 = 1"))
        .containsExactly("499,2999,2500");
  }

  @Test
  void rejectsOnlyTheRowsThatCannotBeStored() {
    List<RejectedRow> rejected =
        local.send(
            TABLE,
            "{\"s\":\"a\"}",
            "{\"s\":\"\\ud800\"}",
            "{\"n\":[{\"x\":\"\\udc00\"}]}",
            "{\"\\ud800\":1}",
            wideRow(RowParser.MAX_FIELDS + 1),
            "{\"s\":\"\\ud83d\\ude00\"}");

    assertThat(rejected).extracting(RejectedRow::index).containsExactly(1, 2, 3, 4);
    assertThat(rejected.get(0).reason()).contains("'s'", "lone surrogate \\ud800");
    assertThat(local.query("FROM " + TABLE)).containsExactly("\"a\"", "\"😀\"");
  }

  @Test
  void keepsArrivalOrderAcrossRowGroups() {
    TableStream stream = local.destination().open(new TableName(TABLE)).join();
    for (int first = 0; first < 300_000; first += 5000) {
      String[] batch =
          IntStream.range(first, first + 5000)
              .mapToObj(n -> "{\"n\":" + n + ",\"t\":21.5,\"device\":\"sensor-" + n % 97 + "\"}")
              .toArray(String[]::new);
      assertThat(stream.send(LocalFixture.rows(batch)).join()).isEmpty();
    }
    local.store(TABLE, "{\"n\":\"last\"}");

    assertThat(local.query("SELECT n FROM " + TABLE + " OFFSET 200001"))
        .isEqualTo(
            Stream.concat(
                    IntStream.range(200_001, 300_000).mapToObj(String::valueOf),
                    Stream.of("\"last\""))
                .toList());
  }

  @Test
  void storesRowsOfTheLargestSize() {
    String row = "{\"s\":\"" + "x".repeat(local.destination().maxBatchBytes() - 8) + "\"}";
    for (int i = 0; i < 4; i++) {
      local.store(TABLE, row);
    }

    assertThat(local.query("SELECT max(strlen(s)), count(*) FROM " + TABLE))
        .containsExactly(row.length() - 8 + ",4");
  }

  private static String wideRow(int fields) {
    return IntStream.range(0, fields)
        .mapToObj(n -> "\"k" + n + "\":" + n)
        .collect(Collectors.joining(",", "{", "}"));
  }
}
