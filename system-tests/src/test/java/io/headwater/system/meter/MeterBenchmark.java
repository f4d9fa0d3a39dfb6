package io.headwater.system.meter;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.system.meter.CountedSite.Reading;
import io.headwater.system.meter.CountedSite.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Prints the meter's error against a counting proxy, for each kind of traffic and of server. */
class MeterBenchmark {
  private static final double TARGET = 0.15;
  private static final int REPEATS = 10;

  private final Map<String, List<Reading>> byKind = new LinkedHashMap<>();

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void measuresTheMetersError(@TempDir Path directory) throws IOException {
    for (Server server : Server.values()) {
      try (CountedSite site = new CountedSite(directory.resolve(server.name()), server)) {
        measureAll(site);
      }
    }
    System.out.println("| Traffic | " + join(Arrays.asList(Server.values())) + " | Within 15% |");
    byKind.forEach(
        (kind, readings) ->
            System.out.printf(
                "| %s | %s | %s |%n",
                kind,
                join(readings.stream().map(MeterBenchmark::describe).toList()),
                readings.stream().allMatch(MeterBenchmark::isMet) ? "met" : "missed"));
    assertThat(byKind.values().stream().flatMap(List::stream)).allMatch(MeterBenchmark::isMet);
  }

  private void measureAll(CountedSite site) throws IOException {
    Traffic traffic = new Traffic(site, REPEATS);
    site.configure(Traffic.KEYS);
    site.gateway.start();
    measure(site, "The first row", traffic::firstRow);
    measure(site, "A backlog", traffic::backlog);
    measure(site, "A trickle of tiny rows", traffic::trickle);
    measure(site, "A stream for each row", traffic::shortStreams);
    measure(site, "Failed sign-ins", traffic::failedSignIns);
    measure(site, "Failed opens", traffic::failedOpens);
    measure(site, "Resends", traffic::resends);
    measure(
        site,
        "A dead link that returns",
        () -> {
          traffic.deadLink();
          traffic.linkReturns();
        });
    site.gateway.stop();
    site.configure("schema_refresh: 200ms", "flush_period: 1ms");
    site.gateway.start();
    // The schema of a table with a dead letter is read again and again.
    site.post(CountedSite.TABLE, "{\"n\":\"bad\"}");
    site.gateway.awaitDrained();
    measure(
        site,
        "Schema reads alone",
        () -> Traffic.awaitMore(() -> site.standIn.counts().schemaRequests(), REPEATS));
    measure(site, "A search for bad rows", traffic::badRowSearch);
  }

  private void measure(CountedSite site, String kind, Runnable traffic) {
    byKind.computeIfAbsent(kind, unused -> new ArrayList<>()).add(site.measure(traffic));
  }

  private static boolean isMet(Reading reading) {
    return Math.abs(reading.error()) <= TARGET;
  }

  private static String describe(Reading reading) {
    return String.format(Locale.ROOT, "%+.1f%% of %d", 100 * reading.error(), reading.counted());
  }

  private static String join(List<?> cells) {
    return cells.stream().map(String::valueOf).collect(Collectors.joining(" | "));
  }
}
