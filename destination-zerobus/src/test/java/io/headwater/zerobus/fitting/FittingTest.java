package io.headwater.zerobus.fitting;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.destination.Row;
import io.headwater.core.fit.ShapedRecord;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.route.TimeRules;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.FitRules;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.TimePattern;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each kind of value becomes in each kind of column. */
class FittingTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
  private static final Map<String, FitRules> RULES =
      Map.of(
          "named", FitRules.NO_ROUTE,
          "route", FitRules.PLAIN_ROUTE,
          "berlin", new FitRules(true, new TimeRules(null, null, null, BERLIN), false, Set.of()),
          "millis",
              new FitRules(
                  true, new TimeRules("c", EpochUnit.MILLISECONDS, null, null), false, Set.of()),
          "other",
              new FitRules(
                  true, new TimeRules("other", EpochUnit.SECONDS, null, null), false, Set.of()),
          "pattern",
              new FitRules(
                  true,
                  new TimeRules(null, null, TimePattern.of("dd/MM/yyyy[ HH:mm]"), BERLIN),
                  false,
                  Set.of()),
          "digits",
              new FitRules(
                  true,
                  new TimeRules(null, null, TimePattern.of("yyyyMMdd"), null),
                  false,
                  Set.of()),
          "drop", new FitRules(true, TimeRules.NONE, true, Set.of()),
          "asks", new FitRules(true, TimeRules.NONE, false, Set.of(SystemColumn.HW_SEQUENCE)));

  private static Fitter fitter;

  @BeforeAll
  static void open() throws IOException {
    fitter = new Fitter();
  }

  @AfterAll
  static void close() throws IOException {
    fitter.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TIMESTAMP     | route   | "2026-03-04T07:15:09Z"              | 1772608509000000
          TIMESTAMP     | named   | "2026-03-04 08:15:09+01:00"         | 1772608509000000
          TIMESTAMP     | route   | "2026-03-04T08:15:09+0100"          | 1772608509000000
          TIMESTAMP     | route   | "2026-03-04 08:15:09 +01"           | 1772608509000000
          TIMESTAMP     | route   | "2026-03-04 07:15:09 UTC"           | 1772608509000000
          TIMESTAMP     | route   | "2026-03-04T08:15:09+01:00[Europe/Berlin]" | 1772608509000000
          TIMESTAMP     | berlin  | "2026-03-04T07:15:09.123456789Z"    | 1772608509123456
          TIMESTAMP     | route   | 1772608509                          | 1772608509000000
          TIMESTAMP     | route   | 1772608509.42                       | 1772608509420000
          TIMESTAMP     | route   | "1772608509"                        | 1772608509000000
          TIMESTAMP     | named   | 1772608509420                       | 1772608509420000
          TIMESTAMP     | route   | 1772608509420001                    | 1772608509420001
          TIMESTAMP     | route   | 1772608509420001999                 | 1772608509420001
          TIMESTAMP     | millis  | 5000                                | 5000000
          TIMESTAMP     | other   | 1772608509420                       | 1772608509420000
          TIMESTAMP     | named   | 5000                                | 5000
          TIMESTAMP     | berlin  | "2026-03-04T08:15:09"               | 1772608509000000
          TIMESTAMP     | pattern | "04/03/2026 08:15"                  | 1772608500000000
          TIMESTAMP_NTZ | route   | "2026-03-04T07:15:09"               | 1772608509000000
          TIMESTAMP_NTZ | berlin  | "2026-03-04T06:15:09Z"              | 1772608509000000
          DATE          | route   | "2026-03-04"                        | 20516
          DATE          | route   | 20516                               | 20516
          DATE          | pattern | "04/03/2026"                        | 20516
          DATE          | digits  | 20260304                            | 20516
          VARIANT       | route   | {"a":[1.10]}                        | "{\\"a\\":[1.10]}"
          VARIANT       | named   | [1]                                 | "[1]"
          VARIANT       | named   | 7                                   | "7"
          VARIANT       | named   | "on"                                | "\\"on\\""
          VARIANT       | named   | "{\\"a\\":1}"                       | "{\\"a\\":1}"
          VARIANT       | route   | "7"                                 | "\\"7\\""
          DOUBLE        | route   | "21.5"                              | 21.5
          DOUBLE        | route   | "+.50"                              | 0.50
          DOUBLE        | route   | 0.10000000000000000001              | 0.10000000000000000001
          INT           | route   | 61.0                                | 61
          INT           | route   | "007"                               | 7
          BIGINT        | route   | 9.223372036854775807e18             | 9223372036854775807
          DECIMAL(4,2)  | route   | 12.5                                | "12.5"
          DECIMAL(4,2)  | route   | 12.5000                             | "12.5"
          DECIMAL(4,2)  | named   | "12.505"                            | "12.505"
          BOOLEAN       | route   | "True"                              | true
          BINARY        | route   | "AAEC"                              | "AAEC"
          STRING        | route   | 21.50                               | "21.50"
          STRING        | route   | false                               | "false"
          STRING        | route   | {"é":"🌡"}                           | "{\\"é\\":\\"🌡\\"}"
          STRING        | route   | null                                | null
          ARRAY<DATE>   | route   | ["2026-03-04", 20517]               | [20516, 20517]
          ARRAY<VARIANT> | route  | [null,1]                            | ["null","1"]
          MAP<DATE,INT> | route   | {"2026-03-04" : 1}                  | {"20516": 1}
          MAP<INT,INT>  | route   | {"01":"1"}                          | {"1":1}
          FLOAT         | route   | "NaN"                               | "NaN"
          DOUBLE        | route   | "-Infinity"                         | "-Infinity"
          DOUBLE        | route   | 1e39                                | 1e39
          DOUBLE        | route   | -0.0e-999                           | -0.0e-999
          BINARY        | route   | "-_8"                               | "+/8="
          BINARY        | route   | "AA"                                | "AA=="
          MAP<STRING,INT> | route | {"a":"1","A":2.0}                   | {"a":1,"A":2}
          ARRAY<STRUCT<at:TIMESTAMP,v:VARIANT>> | route | [{"AT":1772608509,"v":{}}] | [{"at":1772608509000000,"v":"{}"}]
          """)
  void convertsAValue(String type, String rules, String value, String sent) throws UnfitException {
    assertThat(fitter.sent("c " + type, "{\"c\":" + value + "}", RULES.get(rules)))
        .isEqualTo("{\"c\":" + sent + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TIMESTAMP     | route   | 5000                     | no unit puts it between 2000 and
          TIMESTAMP     | millis  | 1772608509420000         | time_unit to us
          TIMESTAMP     | route   | 1e999999                 | no unit
          TIMESTAMP     | route   | "2026-03-04T07:15:09"    | it has no zone
          TIMESTAMP     | named   | "2026-03-04T07:15:09"    | time_zone
          TIMESTAMP     | berlin  | "2026-03-29T02:30:00"    | skip that time
          TIMESTAMP_NTZ | route   | "2026-03-04T07:15+02:00" | its zone would be lost
          DATE          | route   | "03/04/2026"             | ambiguous
          DATE          | route   | "2026-02-30"             | no such date
          DATE          | pattern | "30/02/2026"             | route's pattern
          DATE          | route   | "2026-03-04T07:15:09Z"   | time of day
          DATE          | route   | 46085                    | as days
          INT           | route   | 1.5                      | a fraction
          INT           | named   | "72F"                    | does not fit
          INT           | route   | ""                       | does not fit
          INT           | route   | true                     | does not fit
          TINYINT       | route   | 128                      | out of range
          BIGINT        | route   | 18446744073709551615     | out of range
          DOUBLE        | route   | "72F"                    | does not fit
          FLOAT         | route   | "1e39"                   | out of range
          DECIMAL(4,2)  | route   | 100                      | out of range
          DECIMAL(4,2)  | named   | 1.005                    | rounded
          DECIMAL(4,2)  | route   | "1.005"                  | rounded
          BOOLEAN       | route   | 1                        | does not fit
          BINARY        | route   | "no base64"              | not base64
          FLOAT         | named   | 1e39                     | out of range
          FLOAT         | route   | 1e-46                    | out of range
          DOUBLE        | route   | 1e400                    | out of range
          DATE          | named   | 20260304                 | time_pattern
          BINARY        | route   | "-/8="                   | not base64
          ARRAY<INT>    | route   | {"a":1}                  | does not fit
          """)
  void namesTheColumnTheValueAndTheType(String type, String rules, String value, String why) {
    assertThatThrownBy(() -> fitter.sent("c " + type, "{\"c\":" + value + "}", RULES.get(rules)))
        .isInstanceOf(UnfitException.class)
        .hasMessageContainingAll("'c'", type, value, why);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Temp INT                   | route | {"TEMP" : 1}                 | {"Temp":1}
          n INT, r VARIANT RESCUE    | route | {"x":{"y":1},"n":"1"}        | {"x":{"y":1},"n":1}
          n INT, r VARIANT RESCUE    | route | {"n":"72F","r":null}         | {"n":"72F","r":null}
          n INT                      | drop  | {"x":1, "y":[2] ,"n":1,"z":"3"} | { "n":1}
          n INT                      | drop  | {"x":1,"y":2}                | {}
          s STRUCT<a:INT>            | drop  | {"s":{"b":1,"a":2}}          | {"s":{"a":2}}
          hw_sequence BIGINT NOT NULL | route | {"HW_Sequence":"forged"}    | {"hw_sequence":42}
          n INT, HW_SEQUENCE STRING  | route | {"hw_sequence":1,"n":1}      | {"n":1,"HW_SEQUENCE":"42"}
          hw_received_at STRING      | route | { }                          | {"hw_received_at":"2026-03-04T07:15:00Z"}
          n INT, r VARIANT RESCUE    | asks  | {"n":1,"hw_sequence":0}      | {"n":1,"hw_sequence":42}
          """)
  void fitsARow(String columns, String rules, String row, String sent) throws UnfitException {
    assertThat(fitter.sent(columns, row, RULES.get(rules))).isEqualTo(sent);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          t INT                            | route | {"t":1,"T":2}     | two fields, one of them 'T', are for the column 't'
          t INT                            | named | {"t":1,"x":2}     | no column for the field 'x', which holds '2'
          t INT                            | asks  | {"t":1}           | no column for the field 'hw_sequence'
          t INT NOT NULL                   | route | {}                | 't' is INT NOT NULL
          t INT NOT NULL, r VARIANT RESCUE | route | {"t":null}        | NOT NULL
          t INT NOT NULL, r VARIANT RESCUE | route | {"t":"72F"}       | 72F
          t INT, r VARIANT RESCUE          | named | {"r":"1"}         | rescue column
          t TIMESTAMP, r VARIANT RESCUE    | route | {"t":5000}        | no unit
          s ARRAY<STRUCT<a:INT>>           | route | {"s":[{"a":"x"}]} | the column 's[].a' is INT
          f FLOAT, r VARIANT RESCUE        | route | {"f":1e39}        | out of range
          s STRUCT<d:DATE>, r VARIANT RESCUE | route | {"s":{"d":"260304"}} | the column 's.d' is DATE
          m MAP<DATE,INT>, r VARIANT RESCUE | route | {"m":{"260304":1}} | time_pattern
          m MAP<INT,INT>                   | route | {"m":{"1":1,"01":2}} | another key
          a ARRAY<INT>                     | named | {"a":[1,null]}    | no null in an array
          m MAP<STRING,INT>                | route | {"m":{"k":null}}  | the column 'm.k' is INT
          s STRUCT<a:INT>                  | route | {"s":{"b":1}}     | no column for the field 's.b'
          """)
  void refusesARow(String columns, String rules, String row, String why) {
    assertThatThrownBy(() -> fitter.sent(columns, row, RULES.get(rules)))
        .isInstanceOf(UnfitException.class)
        .hasMessageContaining(why);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z"})
  void aLiveReadingInTheRepeatedHourGetsItsInstant(Instant meant) throws UnfitException {
    ShapedRecord draft =
        Fitter.draft(
            "{\"c\":\"2026-10-25T02:30:00\"}".getBytes(UTF_8),
            RULES.get("berlin"),
            JsonFormat.JSON,
            meant.plusSeconds(3));
    assertThat(fitter.sent("c TIMESTAMP", draft))
        .isEqualTo("{\"c\":" + meant.getEpochSecond() + "000000}");
  }

  @Test
  void aRowThatNeedsNoChangeKeepsItsArray() throws UnfitException {
    ShapedRecord draft =
        Fitter.draft(
            "{\"at\":1772608509000000, \"s\":{\"a\":[1.0]},\"d\":\"1.50\",\"day\":20516}",
            FitRules.PLAIN_ROUTE);
    TableSchema schema =
        fitter.schema("at TIMESTAMP, s STRUCT<a:ARRAY<DOUBLE>>, d DECIMAL(4,2), day DATE");
    assertThat(fitter.fit(schema, draft).row().json()).isSameAs(draft.record().payload());
  }

  @Test
  void countsDroppedFieldsButNotTheNullsOfARawRow() throws UnfitException {
    ShapedRecord raw =
        Fitter.draft(
            "{\"n\":1,\"x\":2,\"y\":null}".getBytes(UTF_8),
            RULES.get("drop"),
            RawFormat.RAW,
            Instant.EPOCH);
    assertThat(fitter.fit(fitter.schema("n INT"), raw).droppedFields()).isEqualTo(1);
    assertThat(fitter.sent("n INT", raw)).isEqualTo("{\"n\":1}");
  }

  @Test
  void fillsEverySystemColumnWithTheStoreOfTheMoment() throws UnfitException {
    String columns =
        Stream.of(SystemColumn.values())
            .map(column -> column.column() + " " + TableSchema.typeOf(column).ddl())
            .collect(Collectors.joining(", "));
    fitter.store.set(new UUID(0, 10));
    assertThat(
            new JsonObject(fitter.sent(columns, "{\"hw_gateway\":\"forged\"}", FitRules.NO_ROUTE))
                .getMap())
        .isEqualTo(
            Map.of(
                "hw_id",
                new UUID(0, 1) + ":7",
                "hw_store",
                new UUID(0, 10).toString(),
                "hw_sequence",
                42,
                "hw_received_at",
                1772608500000000L,
                "hw_clock",
                "synced",
                "hw_gateway",
                "plant-7",
                "hw_device",
                "pump \"3\"",
                "hw_protocol",
                "mqtt",
                "hw_source",
                Fitter.TABLE.name(),
                "hw_route",
                "tele/+"));
  }

  @Test
  void aGrowingTableGetsTheTimeFieldAndTheSystemColumnsThatItHas() throws UnfitException {
    TableSchema schema = TableSchema.growing(List.of("n", "hw_received_at"));
    Row row =
        fitter.fit(schema, Fitter.draft("{\"c\":5000,\"n\":\"1\"}", RULES.get("millis"))).row();
    assertThat(new String(row.json(), UTF_8))
        .isEqualTo("{\"c\":5000000,\"n\":\"1\",\"hw_received_at\":1772608500000000}");
    assertThat(row.timestampFields()).containsExactlyInAnyOrder("c", "hw_received_at");
  }

  @Test
  void mapsStayObjectsBytesStayBase64AndLocalTimesBecomeMicroseconds() throws UnfitException {
    ShapedRecord draft =
        Fitter.draft(
            "{\"m\":{\"a\" : \"AP8=\",\"b\":\"\"},\"e\":{\"k\":{}},\"t\":1772608509}",
            FitRules.PLAIN_ROUTE);
    TableSchema schema =
        fitter.schema("m MAP<STRING,BINARY>, e MAP<STRING,MAP<STRING,INT>>, t TIMESTAMP_NTZ");
    assertThat(
            new JsonObject(
                    new String(
                        fitter.maker().fit(draft, schema, Set.of(), false).row().json(), UTF_8))
                .encode())
        .isEqualTo("{\"m\":{\"a\":\"AP8=\",\"b\":\"\"},\"e\":{\"k\":{}},\"t\":1772608509000000}");
  }

  @Test
  void aSchemaPrintsAsDdlAndSurvivesTheDisk() {
    String ddl =
        "id BIGINT NOT NULL, `a-b` DECIMAL(9,2), s STRUCT<x: ARRAY<TINYINT>, m: MAP<STRING,"
            + " TIMESTAMP_NTZ> NOT NULL>, r VARIANT";
    TableSchema schema = fitter.schema(ddl + " RESCUE");
    assertThat(schema.ddl()).isEqualTo(ddl);
    assertThat(TableSchema.fromBytes(schema.toBytes())).isEqualTo(schema);
    assertThat(schema.fingerprint())
        .isEqualTo(TableSchema.fromBytes(schema.toBytes()).fingerprint())
        .isNotEqualTo(fitter.schema(ddl).fingerprint());
  }
}
