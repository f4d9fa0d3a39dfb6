package io.headwater.core.forward;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.Backoff;
import io.headwater.core.destination.DeliveryFailure;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetryScheduleTest {
  @Test
  void backoffDoublesWithJitterUpToItsLimit() {
    Backoff backoff = new Backoff(Duration.ofSeconds(30));
    List<Long> millis =
        Stream.generate(
                () ->
                    backoff.next(RetrySchedule.firstWait(DeliveryFailure.Kind.PASSING)).toMillis())
            .limit(40)
            .toList();
    assertThat(millis.get(0)).isBetween(100L, 200L);
    assertThat(millis.get(3)).isBetween(800L, 1600L);
    assertThat(millis.subList(8, 40)).allMatch(wait -> wait >= 15_000 && wait <= 30_000);
    assertThat(Set.copyOf(millis.subList(8, 40))).hasSizeGreaterThan(10);

    backoff.reset();
    assertThat(backoff.next(RetrySchedule.firstWait(DeliveryFailure.Kind.SETUP)).toMillis())
        .isBetween(1000L, 2000L);
  }
}
