package io.headwater.core.fit.convert;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.route.TimeRules;
import io.headwater.core.shape.FitRules;
import io.headwater.core.time.TimePattern;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What java.time's formatter writes, around the changes of all zones, is read back or refused. */
class TimeConverterPropertiesTest {
  private static final List<ZoneId> ZONES =
      ZoneId.getAvailableZoneIds().stream()
          .filter(id -> id.matches("(Africa|America|Asia|Atlantic|Australia|Europe|Pacific)/.*"))
          .sorted()
          .map(ZoneId::of)
          .filter(zone -> !zone.getRules().getTransitionRules().isEmpty())
          .toList();

  /** Java gives a zone that has moved its present name in all years. */
  private static final long YEAR_2024 = 1_704_067_200;

  private static final int ROUNDS = 1000;

  private final Random random = new Random(7);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "yyyy-MM-dd'T'HH:mm:ssXXX",
        "yyyyMMdd'T'HHmmssXX",
        "EEE, d MMM yyyy HH:mm:ss Z",
        "dd.MM.yy HH:mm:ss.SSS O"
      })
  void aTimeWithAnOffsetIsAlwaysRead(String text) {
    TimePattern pattern = TimePattern.of(text);
    for (int i = 0; i < ROUNDS; i++) {
      ZonedDateTime time = nearAChange();
      TimePattern given = text.startsWith("yyyy") && i % 2 == 0 ? null : pattern;
      assertThat(read(time, text, given, any(ZONES), late(time))).isEqualTo(time.toInstant());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"yyyy-MM-dd HH:mm:ss", "M/d/yy h:mm:ss a", "yyyyMMddHHmmss"})
  void aLocalTimeIsRefusedOnlyIfItIsRepeatedAndLate(String text) {
    TimePattern pattern = TimePattern.of(text);
    int repeated = 0;
    for (int i = 0; i < ROUNDS; i++) {
      ZonedDateTime time = nearAChange();
      ZoneId zone = time.getZone();
      TimeContext live =
          TimeConverterTest.timeContext(time.toInstant().plusSeconds(i % 60), true, false);
      assertThat(read(time, text, pattern, zone, live)).as("%s", time).isEqualTo(time.toInstant());
      Instant uploaded = read(time, text, pattern, zone, late(time));
      if (zone.getRules().getTransition(time.toLocalDateTime()) == null || uploaded != null) {
        assertThat(uploaded).as("%s", time).isEqualTo(time.toInstant());
      } else {
        repeated++;
      }
    }
    assertThat(repeated).isGreaterThan(10);
  }

  @Test
  void aZonesNameGivesTheRightInstantOrNone() {
    String text = "yyyy-MM-dd HH:mm:ss z";
    TimePattern pattern = TimePattern.of(text);
    int withZone = 0;
    int withoutZone = 0;
    for (int i = 0; i < ROUNDS; i++) {
      ZonedDateTime time = nearAChange();
      Instant settled = read(time, text, pattern, time.getZone(), late(time));
      Instant alone = read(time, text, pattern, null, late(time));
      assertThat(Arrays.asList(settled, alone))
          .as("%s as %s", time, format(time, text))
          .isSubsetOf(time.toInstant(), null);
      withZone += settled == null ? 0 : 1;
      withoutZone += alone == null ? 0 : 1;
    }
    assertThat(withZone).isGreaterThan(ROUNDS * 9 / 10);
    assertThat(withoutZone).isGreaterThan(ROUNDS / 5);
  }

  @Test
  void aCountSince1970IsReadTheSameByTheQuickWay() throws Misfit {
    TimeContext timeContext =
        TimeConverterTest.timeContext(Instant.parse("2026-12-31T10:00:00Z"), true, false);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      long seconds = random.nextLong(946_684_800, 1_800_000_000);
      int power = random.nextInt(4);
      long number = seconds * (long) Math.pow(1000, power);
      String unit = random.nextBoolean() ? null : List.of("s", "ms", "us", "ns").get(power);
      TimeConverter times = TimeConverterTest.times(unit, null, null, timeContext);
      try {
        assertThat(times.micros(number, false)).isEqualTo(seconds * 1_000_000);
      } catch (Misfit alsoADate) {
        refused++;
        continue;
      }
      assertThat(times.micros(Long.toString(number), false)).isEqualTo(seconds * 1_000_000);
    }
    assertThat(refused).isLessThan(3);
  }

  private ZonedDateTime nearAChange() {
    ZoneId zone = any(ZONES);
    Instant from = Instant.ofEpochSecond(YEAR_2024 + random.nextInt(8 * 365 * 86_400));
    ZoneOffsetTransition change = zone.getRules().nextTransition(from);
    return change.getInstant().plusSeconds(random.nextInt(-7200, 7200)).atZone(zone);
  }

  /** An upload, from at once to some days later. */
  private TimeContext late(ZonedDateTime time) {
    Duration delay = Duration.ofSeconds(random.nextInt(random.nextBoolean() ? 10_000 : 500_000));
    return TimeConverterTest.timeContext(time.toInstant().plus(delay), true, true);
  }

  private static @Nullable Instant read(
      ZonedDateTime time,
      String writtenAs,
      @Nullable TimePattern pattern,
      @Nullable ZoneId zone,
      TimeContext timeContext) {
    FitRules rules = new FitRules(true, new TimeRules(null, null, pattern, zone), false, Set.of());
    TimeConverter times =
        new TimeConverter(
            new FieldTimeRules(rules, FieldTimeRules.Scope.ANY_FIELD, null), timeContext);
    try {
      return Instant.EPOCH.plus(times.micros(format(time, writtenAs), false), ChronoUnit.MICROS);
    } catch (Misfit misfit) {
      return null;
    }
  }

  private static String format(ZonedDateTime time, String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(time);
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
