package io.headwater.app.letters;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LetterCauseTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          the table has no column for the field 'a[3].b', which holds '1'                    | UNKNOWN_FIELD | a[…].b
          the table has no column for the field 'it's'                                       | UNKNOWN_FIELD | it's
          Record decoder/encoder error: unrecognized field name "rssi" at line 1 column 9.   | UNKNOWN_FIELD | rssi
          Record decoder/encoder error: unknown field `rssi`, expected `n`                   | UNKNOWN_FIELD | rssi
          the column 'id' is STRING NOT NULL, and the row has no value for it                | MISSING_VALUE | id
          BigQuery refused it: Field value of id cannot be empty.                            | MISSING_VALUE | id
          the column 'n' is INT, and '"unknown field `x`"' does not fit                      | WRONG_VALUE   | n
          the column 'n' is INT, and '" NOT NULL, and the row has no"' does not fit          | WRONG_VALUE   | n
          the column 'b' is BYTES, and its value does not fit: it is not base64              | WRONG_VALUE   | b
          Record decoder/encoder error: invalid type: string "x", expected i64 at line 1     | WRONG_TYPE    | i64
          its row has 11000000 bytes, and 'unknown field "x"'                                | OTHER         | its row has … bytes, and …
          """)
  void aReasonGivesItsKindAndSubjectWhateverItQuotes(
      String reason, LetterCause.Kind kind, String subject) {
    assertThat(LetterCause.ofRow(reason)).isEqualTo(new LetterCause(kind, subject));
  }
}
