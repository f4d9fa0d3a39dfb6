package io.headwater.zerobus.standin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The stand-in's type rules. */
class StandInSchemaTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TIMESTAMP               | 1700000000000000 | "2026-01-01T00:00:00Z"
          DATE                    | 20000            | "2026-01-01"
          BINARY                  | "AAEC"           | "no base64"
          DECIMAL(4,2)            | "12.50"          | 12.5
          DECIMAL(4,2)            | "-99.99"         | "100"
          VARIANT                 | "{\\"a\\":1}"    | {"a":1}
          VARIANT                 | "\\"on\\""       | "on"
          INT                     | "72"             | "72F"
          INTEGER                 | -2147483648      | 2147483648
          TINYINT                 | 127              | 128
          BIGINT                  | null             | 1.5
          BIGINT NOT NULL         | 1                | null
          DOUBLE                  | 1                | "1"
          BOOLEAN                 | true             | 1
          STRING                  | "1"              | 1
          DOUBLE                  | "NaN"            | "nan"
          DOUBLE                  | 1e308            | 1e400
          FLOAT                   | "-Infinity"      | 1e39
          BINARY                  | "-_8"            | "-/8="
          ARRAY<INT>              | [1,2]            | [1,true]
          ARRAY<STRING>           | []               | ["a",null]
          MAP<STRING,STRING>      | {}               | {"k":null}
          MAP<STRING,INT>         | {"k":1}          | {"k":[]}
          STRUCT<a:INT,v:VARIANT> | {"v":"1"}        | {"b":1}
          """)
  void takesOneValueAndRefusesAnother(String type, String good, String bad) {
    StandInSchema schema = StandInSchema.parse("c " + type);
    assertThat(schema.fault("{\"c\":" + good + "}")).isNull();
    assertThat(schema.fault("{\"c\":" + bad + "}")).containsPattern(" at line 1 column \\d+$");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"id":1}               | true  | true
          {"id":1,"rest":null}   | true  | true
          {"id":1,"new":{"a":1}} | false | true
          {"id":1,"n":"72F"}     | false | true
          {"id":1,"rest":"1"}    | true  | false
          {"id":"72F"}           | false | false
          {"n":1}                | false | false
          {"id":1} {"id":2}      | false | false
          {"id":1                | false | false
          [{"id":1}]             | false | false
          """)
  void judgesARowWithAndWithoutARescueColumn(String row, boolean without, boolean with) {
    String columns = "id BIGINT NOT NULL, n INT, rest VARIANT";
    assertThat(StandInSchema.parse(columns).fault(row) == null).isEqualTo(without);
    assertThat(StandInSchema.parse(columns + " RESCUE").fault(row) == null).isEqualTo(with);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "id NUMBER", "id INT name STRING", "a ARRAY<INT"})
  void refusesWrongColumns(String columns) {
    assertThatThrownBy(() -> StandInSchema.parse(columns))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
