package io.headwater.core.clock;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LogThrottleTest {
  @Test
  void eachKindIsLoggedOnceAndOnlySoManyKinds() {
    LogThrottle throttle = new LogThrottle(2, Duration.ofDays(1));

    assertThat(Stream.of("a", "a", "b", "c").filter(throttle::allows)).containsExactly("a", "b");
  }

  @Test
  void aNewPeriodForgetsWhatWasLogged() {
    LogThrottle throttle = new LogThrottle(1, Duration.ZERO);

    assertThat(Stream.of("a", "a", "b").filter(throttle::allows)).hasSize(3);
  }
}
