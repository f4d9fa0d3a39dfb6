package io.headwater.system.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Locale;
import java.util.Random;

/** A station's pumps, each reporting every ten seconds, with noise in every measured value. */
final class PumpReadings {
  static final String COLUMNS =
      "n BIGINT, device STRING, time TIMESTAMP, flow_m3h DOUBLE, pressure_bar DOUBLE,"
          + " current_a DOUBLE, celsius DOUBLE, vibration DOUBLE, rpm INT, state STRING,"
          + " hw_id STRING, hw_store STRING, hw_sequence BIGINT, hw_received_at TIMESTAMP,"
          + " hw_clock STRING, hw_gateway STRING";
  private static final int PUMPS = 8;

  private PumpReadings() {}

  static NumberedReadings create() {
    Random random = new Random(1);
    Instant start = Instant.parse("2026-03-01T10:00:00Z");
    byte[][] variety = new byte[NumberedReadings.VARIETIES][];
    for (int i = 0; i < variety.length; i++) {
      int pump = i % PUMPS;
      double load = 0.8 + 0.15 * Math.sin(pump + i / 4000.0);
      variety[i] =
          String.format(
                  Locale.ROOT,
                  "%s000000000,\"device\":\"pump-%02d\",\"time\":\"%s\",\"flow_m3h\":%.1f,"
                      + "\"pressure_bar\":%.2f,\"current_a\":%.1f,\"celsius\":%.1f,"
                      + "\"vibration\":%.2f,\"rpm\":%d,\"state\":\"%s\"}",
                  NumberedReadings.START,
                  pump,
                  start.plusMillis(10_000L * i / PUMPS + random.nextInt(50)),
                  120 * load + 1.5 * random.nextGaussian(),
                  6 * load + 0.05 * random.nextGaussian(),
                  32 * load + 0.4 * random.nextGaussian(),
                  40 + 25 * load + 0.3 * random.nextGaussian(),
                  2.5 * load + 0.15 * random.nextGaussian(),
                  Math.round(1480 * load + 4 * random.nextGaussian()),
                  random.nextInt(100) == 0 ? "warning" : "running")
              .getBytes(UTF_8);
    }
    return new NumberedReadings(COLUMNS, variety);
  }
}
