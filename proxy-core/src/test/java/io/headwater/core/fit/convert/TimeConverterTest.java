package io.headwater.core.fit.convert;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.route.TimeRules;
import io.headwater.core.shape.FitRules;
import io.headwater.core.time.EpochMicros;
import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.TimePattern;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a time is read as. After "!" comes a part of the reason for a dead letter. */
public class TimeConverterTest {
  private static final Instant RECEIVED = Instant.parse("2026-12-31T10:00:00Z");
  private static final TimeContext SYNCED = timeContext(RECEIVED, true, false);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1772608509          |    |                |     | 2026-03-04T07:15:09
          1.772608509e9       |    |                |     | 2026-03-04T07:15:09
          1772608509420001999 |    |                |     | 2026-03-04T07:15:09.420001
          946684800           |    |                |     | 2000-01-01T00:00
          946684799           |    |                |     | !time_unit
          2110000000          |    |                |     | 2036-11-11T07:06:40
          2147483647          |    |                |     | !time_unit
          2147483647          | s  |                |     | 2038-01-19T03:14:07
          0                   |    |                |     | !time_unit
          -1772608509         |    |                |     | !time_unit
          -1.5                | s  |                |     | 1969-12-31T23:59:58.500
          1e999999            | s  |                |     | !time_unit
          1772608509          | ms |                |     | !time_unit to s
          1772608509000       | us |                |     | !time_unit to ms
          1772608509          | ns |                |     | !time_unit to s
          1772608509000       | s  |                |     | !time_unit to ms
          5000                | ms |                |     | 1970-01-01T00:00:05
          1209600000          | ms |                |     | 1970-01-15T00:00
          800000000000        | ms |                |     | 1995-05-09T06:13:20
          20260304071509      |    |                | UTC | !time_pattern to yyyyMMddHHmmss,
          20260304071509      | ms |                | UTC | !time_pattern to yyyyMMddHHmmss,
          20260304            | s  |                | UTC | !time_pattern to yyyyMMdd,
          20260304071509      |    | yyyyMMddHHmmss |     | !time_zone
          20260304071509      | ms | yyyyMMddHHmmss | UTC | 2026-03-04T07:15:09
          2.0260304071509E13  |    | yyyyMMddHHmmss | UTC | 2026-03-04T07:15:09
          1772608509          |    | yyyyMMddHHmmss | UTC | 2026-03-04T07:15:09
          2026030407          |    |                | UTC | !time_pattern or time_unit
          2026030407150900    |    |                | UTC | !time_pattern or time_unit
          2026063071509       |    |                | UTC | !time_pattern or time_unit
          1231260959          |    |                | UTC | !time_pattern or time_unit
          1012027071509       |    |                | UTC | !time_pattern or time_unit
          01032026071509      |    |                | UTC | !time_pattern or time_unit
          01772608509         | s  |                |     | 2026-03-04T07:15:09
          2026030407          | s  |                |     | 2034-03-15T10:13:27
          2026030407          |    | yyyyMMddHH     | UTC | 2026-03-04T07:00
          2603040715          |    |                | UTC | !time_pattern
          1713261200          |    | ddMMyyHHmm     | UTC | !time_pattern
          1712011200          | s  | yyMMddHHmm     | UTC | 2024-04-01T22:40
          46085.3021875       |    |                | UTC | !spreadsheet_days
          46085.3021875       | spreadsheet_days |  |     | !time_zone
          46085.3333333333    | spreadsheet_days |  | +01:00 | 2026-03-04T07:00
          1772608509          | spreadsheet_days |  |     | 2026-03-04T07:15:09
          """)
  void readsANumberAsATimestamp(
      String text,
      @Nullable String unit,
      @Nullable String pattern,
      @Nullable String zone,
      String expected) {
    check(timestamp(times(unit, pattern, zone, SYNCED), text, false), expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          20516       |                  |          | 2026-03-04
          20516       | ms               |          | 2026-03-04
          260304      |                  |          | !time_pattern
          260304      |                  | yyMMdd   | 2026-03-04
          20260304    |                  |          | !time_pattern to yyyyMMdd,
          20260304    |                  | yyyyMMdd | 2026-03-04
          020326      |                  |          | !time_pattern
          020326      |                  | ddMMyy   | 2026-03-02
          40326       |                  | ddMMyy   | 2026-03-04
          20326       |                  | ddMMyy   | !time_field
          46085       |                  |          | !spreadsheet_days
          46085       | spreadsheet_days |          | 2026-03-04
          60          | spreadsheet_days |          | !time_unit
          -1          |                  |          | !unix_days
          -1          | unix_days        |          | 1969-12-31
          20516.5     |                  |          | !time of day
          1772582400  |                  |          | 2026-03-04
          1772578800  | s                |          | 2026-03-04
          1772608509  |                  |          | !time of day
          03/04/2026  |                  |          | !time_pattern
          01/01/70    |                  | dd/MM/yy | 1970-01-01
          31/12/69    |                  | dd/MM/yy | 1969-12-31
          01/01/36    |                  | dd/MM/yy | 2036-01-01
          01/01/50    |                  | dd/MM/yy | !{19}yy
          01/01/50    |                  | dd/MM/{19}yy | 1950-01-01
          01/01/70    |                  | dd/MM/{20}yy | 2070-01-01
          4/3/26      |                  | d/M/y    | 2026-03-04
          4/3/126     |                  | d/M/y    | !{19}yy
          4/3/2050    |                  | d/M/y    | 2050-03-04
          Thu 1/1/70  |                  | EEE d/M/yy | 1970-01-01
          """)
  void readsAValueAsADate(
      String text, @Nullable String unit, @Nullable String pattern, String expected) {
    String read;
    try {
      read = LocalDate.ofEpochDay(times(unit, pattern, "+01:00", SYNCED).days(text)).toString();
    } catch (Misfit misfit) {
      read = reason(misfit);
    }
    check(read, expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2026-07-04 07:15 BST   | Europe/London    | 2026-07-04T06:15
          2026-07-04 07:15 BST   | +01:00           | 2026-07-04T06:15
          2026-07-04 07:15 BST   |                  | !time_zone
          2026-07-04 07:15 BST   | UTC              | !time_zone
          2026-07-04 07:15 BST   | Europe/Berlin    | !time_zone
          2026-01-04 07:15 BST   | Europe/London    | !time_zone
          2026-07-04 07:15 GMT   | Europe/London    | 2026-07-04T07:15
          2026-07-04 07:15 UTC   | Europe/Berlin    | 2026-07-04T07:15
          2026-07-04 07:15 IST   |                  | !time_zone
          2026-07-04 07:15 IST   | Asia/Kolkata     | 2026-07-04T01:45
          2026-07-04 07:15 IST   | Europe/Dublin    | 2026-07-04T06:15
          2026-01-04 07:15 IST   | Asia/Jerusalem   | 2026-01-04T05:15
          2026-01-04 07:15 CST   |                  | !time_zone
          2026-01-04 07:15 CST   | America/Chicago  | 2026-01-04T13:15
          2026-07-04 07:15 CST   | America/Chicago  | !time_zone
          2026-07-04 08:15 CST   | Asia/Shanghai    | 2026-07-04T00:15
          2026-07-04 08:15 PST   | Asia/Manila      | 2026-07-04T00:15
          2026-01-04 07:15 EST   |                  | 2026-01-04T12:15
          2026-07-04 07:15 EST   |                  | !time_zone
          2026-07-04 07:15 EST   | America/New_York | !time_zone
          2026-07-04 07:15 EST   | America/Panama   | 2026-07-04T12:15
          2026-07-04 07:15 EST   | -05:00           | 2026-07-04T12:15
          2026-07-04 07:15 EST   | -04:00           | 2026-07-04T11:15
          2026-07-04 07:15 EDT   | Europe/Berlin    | 2026-07-04T11:15
          2026-10-25 02:30 CEST  |                  | 2026-10-25T00:30
          2026-10-25 02:30 CET   |                  | 2026-10-25T01:30
          2026-10-25 02:30 CEST  | Europe/Paris     | 2026-10-25T00:30
          2026-07-04 07:15 CET   | Europe/Berlin    | !time_zone
          2026-07-04 07:15 +05:30 |                 | 2026-07-04T01:45
          2026-07-04 07:15 GMT+01:00 |              | 2026-07-04T06:15
          """)
  void aZonesNameMeansTheSameWithAndWithoutAPattern(
      String text, @Nullable String zone, String expected) {
    check(timestamp(times(null, "yyyy-MM-dd HH:mm z", zone, SYNCED), text, false), expected);
    check(timestamp(times(null, null, zone, SYNCED), text, false), expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          2026-03-04T07:15:09Z          | yyyy-MM-dd'T'HH:mm:ss'Z'        | 2026-03-04T07:15:09
          4.3.2026 07:15:09.000Z        | d.M.yyyy HH:mm:ss.000'Z'        | 2026-03-04T07:15:09
          4.3.2026 07:15 UTC            | d.M.yyyy HH:mm 'UTC'            | 2026-03-04T07:15
          4 Mar 07:15 GMT 2026          | d MMM HH:mm' GMT 'yyyy          | 2026-03-04T07:15
          4.3.2026 07:15+00:00          | d.M.yyyy HH:mm'+00:00'          | 2026-03-04T07:15
          4.3.2026 07:15 -0500          | d.M.yyyy HH:mm -0500            | 2026-03-04T12:15
          4.3.2026 07:15 UTC+2          | d.M.yyyy HH:mm 'UTC+2'          | 2026-03-04T05:15
          4.3.2026 07:15 GMT+0200       | d.M.yyyy HH:mm 'GMT'Z           | 2026-03-04T05:15
          4.3.2026 07:15Z               | d.M.yyyy HH:mm['Z']             | 2026-03-04T07:15
          4.3.2026 07:15                | d.M.yyyy HH:mm['Z']             | 2026-03-04T06:15
          4.3.2026 07:15                | d.M.yyyy HH:mm[ z]              | 2026-03-04T06:15
          4.3.2026 07-15-00             | d.M.yyyy HH-mm-00               | 2026-03-04T06:15
          4.3.2026 07:15 Uhr MEZ        | d.M.yyyy HH:mm 'Uhr MEZ'        | 2026-03-04T06:15
          4.7.2026 07:15 CET            | d.M.yyyy HH:mm 'CET'            | !time_zone
          4.3.2026 07:15 Asia/Tokyo     | d.M.yyyy HH:mm VV               | 2026-03-03T22:15
          4.7.2026 07:15 Pacific Daylight Time | d.M.yyyy HH:mm zzzz      | 2026-07-04T14:15
          4.7.2026 07:15 Eastern Standard Time | d.M.yyyy HH:mm zzzz      | !time_zone
          03/04/26 12:15:09 AM          | MM/dd/yy hh:mm:ss a             | 2026-03-03T23:15:09
          3/4/2026, 7:15\u202fpm        | M/d/yyyy, h:mm a                | 2026-03-04T18:15
          3/4/2026 7:15                 | M/d/yyyy h:mm[ a]               | ?time_pattern
          28.2.2026 24:00               | d.M.yyyy HH:mm                  | 2026-02-28T23:00
          30.2.2026 24:00               | d.M.yyyy HH:mm                  | ?no such
          28.2.2026 24:30               | d.M.yyyy HH:mm                  | ?no such
          1.1.2017 00:59:60             | d.M.yyyy HH:mm:ss               | 2016-12-31T23:59:59
          1.1.2017 07:15:60             | d.M.yyyy HH:mm:ss               | ?no such
          4.3.2026 07:15:09.5           | d.M.yyyy HH:mm:ss.n             | !time_pattern
          07:15:09                      | HH:mm:ss                        | !it has no year
          2026-03-04T07:15:09Z          | HH:mm:ss                        | 2026-03-04T07:15:09
          2026-03-04T24:00:00Z          |                                 | 2026-03-05T00:00
          2026-03-04T24:00:01Z          |                                 | ?no such
          2016-12-31T23:59:60.5Z        |                                 | 2016-12-31T23:59:59.500
          2016-12-31T23:58:60Z          |                                 | ?no such
          20260304T071509Z              |                                 | 2026-03-04T07:15:09
          2026-03-04 7:15               |                                 | 2026-03-04T06:15
          2026-03-04T07:15+5:30         |                                 | 2026-03-04T01:45
          2026-03-04T07:15\u221205:00   |                                 | 2026-03-04T12:15
          2026-03-04T07:15-00:00        |                                 | 2026-03-04T07:15
          2026-03-04 07:15:09 +0900 JST |                                 | 2026-03-03T22:15:09
          2026-03-04T07:15[Asia/Tokyo]  |                                 | 2026-03-03T22:15
          2026-03-04T07:15+120          |                                 | !time_pattern
          2026-03-04T07:15 01:00        |                                 | !time_pattern
          2026-03-04 07:15 PM           |                                 | !time_pattern
          2026-03-04T07:15+19:00        |                                 | ?no such
          2026-03-29T02:30              |                                 | !time_zone
          n/a                           |                                 | ?not ISO
          """)
  void readsTextAsATimestampInTheRoutesZone(
      String text, @Nullable String pattern, String expected) {
    check(timestamp(times(null, pattern, "Europe/Berlin", SYNCED), text, false), expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1772608509            | Europe/Berlin | 2026-03-04T08:15:09
          1772608509            |               | 2026-03-04T07:15:09
          2026-03-04T07:15:09Z  | Europe/Berlin | 2026-03-04T08:15:09
          2026-03-29T02:30      | Europe/Berlin | 2026-03-29T02:30
          2026-10-25T02:30      | Europe/Berlin | 2026-10-25T02:30
          2026-07-04 07:15 CEST |               | !time_zone
          20260304071509        |               | !time_pattern
          """)
  void readsAValueAsATimestampWithNoZone(String text, @Nullable String zone, String expected) {
    check(timestamp(times(null, null, zone, SYNCED), text, true), expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2026-10-25T00:30:03Z | true  | false | 2026-10-25T00:30
          2026-10-25T00:55:00Z | true  | true  | 2026-10-25T00:30
          2026-10-25T01:30:03Z | true  | false | 2026-10-25T01:30
          2026-10-25T01:30:03Z | true  | true  | !time_zone
          2026-10-25T01:20:00Z | true  | false | !time_zone
          2026-10-25T01:45:00Z | true  | false | !time_zone
          2026-10-28T09:00:00Z | true  | false | !time_zone
          2026-10-24T09:00:00Z | true  | false | !time_zone
          2026-10-25T00:30:03Z | false | false | !time_zone
          """)
  void theHourThatRepeatsInAutumnIsSettledByTheReceiptOrRefused(
      Instant received, boolean clockIsSet, boolean isUpload, String expected) {
    TimeConverter times =
        times(null, null, "Europe/Berlin", timeContext(received, clockIsSet, isUpload));
    check(timestamp(times, "2026-10-25 02:30", false), expected);
  }

  @Test
  void aClockThatIsNotSetCountsAsTheDateOfTheRelease() {
    TimeConverter unset = times(null, null, null, timeContext(Instant.EPOCH, false, false));
    check(timestamp(unset, "2050000000", false), "2034-12-17T20:26:40");
    check(timestamp(unset, "2200000000", false), "!time_unit");
    TimeConverter later =
        times(null, null, null, timeContext(Instant.ofEpochSecond(2_026_030_400), true, false));
    check(timestamp(later, "2200000000", false), "2039-09-18T23:06:40");
    check(timestamp(later, "2026030407", false), "2034-03-15T10:13:27");
  }

  @Test
  void aDayThatHasNoMidnightBeginsAtItsFirstInstant() {
    TimeConverter times = times(null, null, "America/Santiago", SYNCED);
    check(timestamp(times, "2022-09-11", false), "2022-09-11T04:00");
  }

  public static TimeContext timeContext(Instant received, boolean clockIsSet, boolean isUpload) {
    return new TimeContext(received.getEpochSecond() * 1_000_000, clockIsSet, isUpload, false);
  }

  static TimeConverter times(
      @Nullable String unit,
      @Nullable String pattern,
      @Nullable String zone,
      TimeContext timeContext) {
    FitRules rules =
        new FitRules(
            true,
            new TimeRules(
                null,
                unit == null ? null : EpochUnit.parse(unit),
                pattern == null ? null : TimePattern.of(pattern),
                zone == null ? null : ZoneId.of(zone)),
            false,
            Set.of());
    return new TimeConverter(
        new FieldTimeRules(rules, FieldTimeRules.Scope.ANY_FIELD, null), timeContext);
  }

  private static String timestamp(TimeConverter times, String text, boolean wallClock) {
    try {
      return EpochMicros.toUtc(times.micros(text, wallClock)).toString();
    } catch (Misfit misfit) {
      return reason(misfit);
    }
  }

  /** It begins with "?" if a rescue column could take the value. */
  private static String reason(Misfit misfit) {
    return (misfit.isRescuable() ? "?" : "!") + misfit.suffix();
  }

  private static void check(String read, String expected) {
    if (Character.isDigit(expected.charAt(0))) {
      assertThat(read).isEqualTo(expected);
    } else {
      assertThat(read).startsWith(expected.substring(0, 1)).contains(expected.substring(1));
    }
  }
}
