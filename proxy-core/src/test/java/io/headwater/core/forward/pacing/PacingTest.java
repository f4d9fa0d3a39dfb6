package io.headwater.core.forward.pacing;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.Backoff;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.forward.context.DrainSettings;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PacingTest {
  @Test
  void backoffDoublesWithJitterUpToItsLimit() {
    Backoff backoff = new Backoff(Duration.ofSeconds(30));
    List<Long> millis =
        Stream.generate(() -> backoff.nextNanos(DeliveryFailure.Kind.PASSING) / 1_000_000)
            .limit(40)
            .toList();
    assertThat(millis.get(0)).isBetween(100L, 200L);
    assertThat(millis.get(3)).isBetween(800L, 1600L);
    assertThat(millis.subList(8, 40)).allMatch(wait -> wait >= 15_000 && wait <= 30_000);
    assertThat(Set.copyOf(millis.subList(8, 40))).hasSizeGreaterThan(10);

    backoff.reset();
    assertThat(backoff.nextNanos(DeliveryFailure.Kind.SETUP) / 1_000_000).isBetween(1000L, 2000L);
  }

  @Test
  void aServersTimerIsLearnedButOneEarlyEndIsForgotten() {
    StreamLifetime age = new StreamLifetime(Duration.ofMinutes(5), Duration.ofSeconds(60));
    age.serverEndedAt(Duration.ofMinutes(3).toNanos());
    IntStream.range(0, 100).forEach(i -> age.replaced());
    assertThat(age.nanos()).isEqualTo(Duration.ofSeconds(165).toNanos());
    IntStream.range(0, 900).forEach(i -> age.replaced());
    assertThat(age.nanos()).isEqualTo(Duration.ofMinutes(5).toNanos());

    age.serverEndedAt(Duration.ofSeconds(3).toNanos());
    assertThat(age.nanos()).isEqualTo(Duration.ofSeconds(2).toNanos());
    IntStream.range(0, 100).forEach(i -> age.replaced());
    assertThat(age.nanos()).isEqualTo(Duration.ofMinutes(5).toNanos());
  }

  @Test
  void aThrottleSpacesBatchesByTheTighterLimitAndSavesUpNothing() {
    DrainRateLimiter throttle = new DrainRateLimiter(new DrainSettings(false, 100, 4000), 0);
    assertThat(throttle.maxRecords()).isEqualTo(25);
    assertThat(throttle.maxBytes()).isEqualTo(1000);
    throttle.sent(25, 250, 0);
    assertThat(Duration.ofNanos(throttle.readyNanos())).hasMillis(250);
    long anHourLater = Duration.ofHours(1).toNanos();
    throttle.sent(1, 8000, anHourLater);
    assertThat(Duration.ofNanos(throttle.readyNanos() - anHourLater)).hasMillis(1950);
  }
}
