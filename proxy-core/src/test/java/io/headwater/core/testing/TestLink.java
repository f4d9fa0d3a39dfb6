package io.headwater.core.testing;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.type.DestinationContext;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.uplink.UplinkMeter;
import java.time.Duration;
import java.util.Map;

/** The settings of a forwarder that a destination over an uplink reads. */
public record TestLink(Duration connectTimeout, Duration ackTimeout, boolean metered) {
  public TestLink(Duration timeout) {
    this(timeout, timeout, false);
  }

  public DestinationContext context(Map<String, String> environment, UplinkMeter meter) {
    ForwardSettings usual = ForwardSettings.DEFAULTS;
    ForwardSettings forwarding =
        new ForwardSettings(
            usual.batchRecords(),
            usual.batchBytes(),
            usual.flushPeriod(),
            usual.windowBatches(),
            usual.windowBytes(),
            usual.maxStreams(),
            usual.idleTimeout(),
            usual.maxStreamAge(),
            ackTimeout,
            connectTimeout,
            usual.retryWaits(),
            usual.schemaPeriods(),
            usual.draining(),
            metered);
    return new DestinationContext(forwarding, environment, MachineClock.system(), meter, null);
  }
}
