package io.headwater.app.fleet;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PullScheduleTest {
  private final PullSchedule schedule = new PullSchedule(ofMinutes(15), new Random(1));

  @Test
  void pullsAreSpreadAndNeverLaterThanThePeriod() {
    assertThat(schedule.atStart(false)).isZero();
    assertThat(schedule.atStart(true)).isPositive().isLessThan(ofSeconds(5));
    assertThat(Stream.generate(schedule::afterAnswer).limit(100))
        .doesNotHaveDuplicates()
        .allSatisfy(wait -> assertThat(wait).isBetween(ofSeconds(810), ofMinutes(15)));
  }

  @Test
  void aFailureIsRetriedSoonAndThenNoMoreOftenThanTheUsualPull() {
    List<Duration> waits = Stream.generate(() -> schedule.afterFailure(0)).limit(30).toList();
    schedule.afterAnswer();

    assertThat(List.of(waits.get(0), schedule.afterFailure(0)))
        .allSatisfy(wait -> assertThat(wait).isBetween(ofSeconds(5), ofSeconds(10)));
    assertThat(waits.subList(10, 30))
        .allSatisfy(wait -> assertThat(wait).isBetween(ofMinutes(15), ofMinutes(30)));
  }

  @Test
  void downloadsThatKeepBreakingOffBecomeRare() {
    assertThat(Stream.generate(() -> schedule.afterFailure(500_000)).limit(30).skip(10))
        .allSatisfy(wait -> assertThat(wait).isBetween(ofHours(4), ofHours(8)));
  }
}
