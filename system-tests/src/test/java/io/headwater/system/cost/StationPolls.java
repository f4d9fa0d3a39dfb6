package io.headwater.system.cost;

import java.time.Instant;
import java.util.Random;

/**
 * What the PLC of {@code examples/pumping-station.yaml} reports. Every value is noisy, the pump
 * never rests, and it trips for a minute in each hour, so the rows compress worse than most.
 */
final class StationPolls {
  static final String EXAMPLE = "pumping-station";
  static final String SOURCE = "modbus/north";
  static final String MINUTES = "main.iot.station_1m";

  private StationPolls() {}

  static String at(Instant time) {
    long second = time.getEpochSecond();
    Random noise = new Random(second * 0x9E3779B97F4A7C15L);
    long centimetres = Math.round(250 + 100 * Math.sin(second / 300.0)) + noise.nextInt(5);
    return "{\"time\":\"%s\",\"level\":%s,\"flow\":%s,\"psi\":%s,\"running\":true,\"tripped\":%s,\"high_level\":false}"
        .formatted(
            time,
            centimetres / 100.0,
            220 + 20 * noise.nextFloat(),
            (420 + noise.nextInt(30)) / 10.0,
            second % 3600 / 60 == 32);
  }
}
