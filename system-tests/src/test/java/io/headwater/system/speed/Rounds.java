package io.headwater.system.speed;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;

/** Runs contenders in turn, so that a machine whose speed drifts treats them alike. */
final class Rounds {
  static final Duration LENGTH = Duration.ofSeconds(Integer.getInteger("seconds", 3));
  static final int COUNT = Integer.getInteger("rounds", 3);

  /** These are not counted: Java compiles as it runs. */
  private static final int WARM_UPS = 2;

  private final Map<String, Callable<Sample>> contenders = new LinkedHashMap<>();
  private final Map<String, List<Sample>> samples = new HashMap<>();

  Rounds add(String name, Callable<Sample> round) {
    contenders.put(name, round);
    samples.put(name, new ArrayList<>());
    return this;
  }

  Rounds run() throws Exception {
    for (int round = -WARM_UPS; round < COUNT; round++) {
      for (Map.Entry<String, Callable<Sample>> contender : contenders.entrySet()) {
        Sample sample = contender.getValue().call();
        System.out.printf(
            Locale.ROOT,
            "  %-8s %-32s %,9.0f/s  server %6.2f us a record, rig %.2f cores%n",
            round < 0 ? "warm-up" : "round " + (round + 1),
            contender.getKey(),
            sample.perSecond(),
            sample.serverMicros(),
            sample.rigCores());
        if (round >= 0) {
          samples.get(contender.getKey()).add(sample);
        }
      }
    }
    return this;
  }

  /** Each figure's median. */
  Sample median(String name) {
    return new Sample(
        median(name, Sample::perSecond),
        median(name, Sample::rigCores),
        median(name, Sample::serverMicros));
  }

  private double median(String name, ToDoubleFunction<Sample> figure) {
    return samples.get(name).stream().mapToDouble(figure).sorted().toArray()[COUNT / 2];
  }
}
