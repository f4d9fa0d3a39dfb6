package io.headwater.local.write;

import static io.headwater.local.LocalFixture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.model.TableName;
import io.headwater.local.LocalFixture;
import io.headwater.local.query.QueryRunner.QueryLimits;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

  @Test
  void keepsOddKeysAndEmptyRows() {
    local.store(TABLE, "{}");
    local.restart();
    local.store(
        TABLE,
        "{\"\":1,\"a\\u0000b\":\"x\",\"q\\\"');"
            + " --\":2,\"😀\":3,\"hw_extra\":4,\"rowid\":5,\"%s.?\":6}",
        "{}");
    local.store(TABLE, "{\"q\\\"'); --\":2.5,\"rowid\":7,\"%s.?\":6.5}");

    assertThat(local.result("FROM " + TABLE).columns())
        .containsExactly("hw_extra", "q\"'); --", "😀", "hw_extra_2", "rowid", "%s.?");
    assertThat(local.query("FROM " + TABLE))
        .containsExactly(
            "null,null,null,null,null,null",
            "{\"\":1,\"a\\u0000b\":\"x\"},2,3,4,5,6",
            "null,null,null,null,null,null",
            "null,2.5,null,null,7,6.5");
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
    local.store(TABLE, "{\"n\":300000}");

    assertThat(local.query("SELECT n FROM " + TABLE + " OFFSET 200001"))
        .isEqualTo(IntStream.rangeClosed(200_001, 300_000).mapToObj(String::valueOf).toList());
  }

  @Test
  void storesRowsOfTheLargestSize() {
    String row = "{\"s\":\"" + "x".repeat(local.destination().traits().maxBatchBytes() - 8) + "\"}";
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
