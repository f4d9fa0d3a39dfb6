package io.headwater.core.forward.pacing;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.forward.context.ForwardSettings.DrainSettings;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PacingTest {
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
