package io.headwater.app.tls;

import io.headwater.core.model.Receipt;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;

/** When a certificate is good. */
public record Validity(Instant from, Instant until) {
  /**
   * Good by any clock, even one that was never set. RFC 5280 gives this end to a certificate that
   * is to last as long as its device.
   */
  public static final Validity ALWAYS =
      new Validity(Instant.EPOCH, Instant.parse("9999-12-31T23:59:59Z"));

  /** From a day ago, for clocks that are a little behind or in the wrong zone. */
  public static Validity lasting(Duration length, Receipt now) throws IOException {
    if (now.clock() == Receipt.ClockState.UNSYNCED) {
      throw new IOException("this machine's clock is not set; set it, or leave out --valid-for");
    }
    return new Validity(now.wallTime().minus(Duration.ofDays(1)), now.wallTime().plus(length));
  }
}
