package io.headwater.core.testing;

import io.headwater.core.limits.Limits;
import java.time.Duration;

/** Limits for a test that sets only the main ones. */
public final class TestLimits {
  private TestLimits() {}

  /** One address may have all the connections, and connecting may take as long as a request. */
  public static Limits of(
      int recordBytes,
      int requestBytes,
      int nestingDepth,
      long bufferBytes,
      int connections,
      Duration timeout) {
    return new Limits(
        recordBytes,
        requestBytes,
        nestingDepth,
        bufferBytes,
        connections,
        timeout,
        connections,
        timeout);
  }
}
