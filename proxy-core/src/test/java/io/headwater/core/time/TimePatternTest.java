package io.headwater.core.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimePatternTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          %Y-%m-%d                | write yyyy
          YYYY-MM-DD              | write yyyy
          HH:mm:ss                | no year
          MMM dd HH:mm:ss         | no year
          yyyy-mm-dd              | no month
          yyyy-MM                 | no day
          yyyy-MM-D               | day of the year
          dd/MM/yyyy hh:mm        | 12-hour
          dd/MM/yyyy KK:mm        | 12-hour
          dd/MM/yyyy HH:MM        | mm for the minute
          dd/MM/yyyy mm:ss        | no hour
          dd/MM/yyyy HH:ss        | no minutes
          dd/MM/yyyy HH:mm:SS     | ss for the seconds
          dd/MM/yyyy HH:mm:ss.n   | SSS
          dd/MM/yyyy HH:mm v      | VV
          yyyyMd                  | fixed widths
          yyyy-MM-ddTHH:mm        | single quotes
          yyyy-MM-dd 'at          | single quotes
          """)
  void aPatternThatCannotBeReadRightlyIsRefused(String pattern, String advice) {
    assertThatThrownBy(() -> TimePattern.checked(pattern))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(advice);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "d/M/y",
        "yyyyDDD",
        "yyyyMMdd Hmm",
        "d MMM ''yy h 'o''clock' a",
        "EEE MMM ppd HH:mm:ss zzz yyyy",
        "yyyy-MM-dd[ HH:mm[:ss[.SSS]]][XXX]",
        "yyyy'Y'M'M'd'D'",
        "dd.MM.{19}yy"
      })
  void aSoundPatternHasNoFault(String pattern) {
    assertThat(TimePattern.of(pattern).fault()).isNull();
  }
}
