package io.headwater.zerobus.standin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArrowSchemasTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a INT NOT NULL, b STRING | a INT NOT NULL         | ''
          a INT NOT NULL, b STRING | b STRING               | MISSING_REQUIRED_COLUMN
          a INT, b STRING          | b STRING, a INT        | FIELD_OUT_OF_ORDER
          a INT, b STRING          | A INT                  | FIELD_NOT_IN_TABLE
          a INT                    | a INT, b INT           | FIELD_COUNT_MISMATCH,FIELD_NOT_IN_TABLE
          a INT                    | a INT NOT NULL         | TYPE_INCOMPATIBLE
          a TIMESTAMP              | a TIMESTAMP_NTZ        | TYPE_INCOMPATIBLE
          a STRUCT<x:INT, y:INT>   | a STRUCT<y:INT, x:INT> | TYPE_INCOMPATIBLE
          a ARRAY<ARRAY<INT>>      | a ARRAY<ARRAY<INT>>    | TYPE_INCOMPATIBLE
          a MAP<DOUBLE, INT>       | a MAP<DOUBLE, INT>     | TYPE_INCOMPATIBLE
          """)
  void namesWhyASchemaDoesNotFit(String table, String sent, String causes) {
    assertThat(
            ArrowSchemas.mismatches(
                StandInSchema.parse(table), ArrowSchemas.fields(StandInSchema.parse(sent).row())))
        .isEqualTo(causes);
  }
}
