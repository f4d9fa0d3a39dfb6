package io.headwater.system.speed;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.NumberFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers the figures, judges them against their targets, and writes the tables and the chart. */
final class Report {
  /** The delay at which the targets apply. */
  static final Duration JUDGED = Duration.ofMillis(5);

  private static final long RESIDENT_LIMIT = 256L * Sizes.MB;

  /** By load, then server, then delay. */
  private final Map<String, Map<String, Map<Duration, Sample>>> rates = new LinkedHashMap<>();

  private final SortedMap<Duration, String> delays = new TreeMap<>();
  private final Map<String, Long> resident = new LinkedHashMap<>();
  private final List<String> verdicts = new ArrayList<>();
  private final StringBuilder failures = new StringBuilder();

  void rate(String load, String server, Duration delay, Sample sample) {
    delays.put(delay, delay.toMillis() + " ms");
    rates
        .computeIfAbsent(load, unused -> new LinkedHashMap<>())
        .computeIfAbsent(server, unused -> new HashMap<>())
        .put(delay, sample);
  }

  void resident(String load, long bytes) {
    System.out.printf("  resident under %s: %s%n", load, Sizes.format(bytes));
    resident.merge(load, bytes, Math::max);
  }

  /** Judges one rate as a multiple of another, unless the rig may have held the other down. */
  void against(String measure, Sample own, Sample peer, double target) {
    double ratio = own.perSecond() / peer.perSecond();
    boolean isOpen = ratio >= target ? peer.mayBeLimitedByRig() : own.mayBeLimitedByRig();
    row(
        measure,
        number(ratio),
        "at least " + number(target),
        verdict(ratio >= target) + (isOpen ? " †" : ""));
  }

  void atLeast(String measure, double value, double target) {
    row(measure, number(value), "at least " + number(target), verdict(value >= target));
  }

  void atMost(String measure, double value, double target) {
    row(measure, number(value), "at most " + number(target), verdict(value <= target));
  }

  /** A figure with no target. */
  void note(String measure, double value) {
    row(measure, number(value), "", "");
  }

  void failed(String part) {
    failures
        .append("**This run failed in ")
        .append(part)
        .append(", so its figures are void.**\n\n");
  }

  void write(Path directory) throws IOException {
    resident.forEach(
        (load, bytes) ->
            atMost(
                "Peak resident MB: " + load, (double) bytes / Sizes.MB, RESIDENT_LIMIT / Sizes.MB));
    String text =
        failures
            + rateTable()
            + "\n† The rig used 0.9 of a core or more, so it may have been the limit.\n\n"
            + "| Measure, at 5 ms | Figure | Target | |\n|---|--:|---|---|\n"
            + String.join("", verdicts);
    Files.createDirectories(directory);
    Files.writeString(directory.resolve("results.md"), text);
    Files.writeString(directory.resolve("performance.svg"), chart());
    System.out.printf("%n%s%nWritten to %s%n", text, directory);
  }

  private String rateTable() {
    StringBuilder table = new StringBuilder("| Records a second | Server | ");
    table.append(String.join(" | ", delays.values())).append(" |\n|---|---|");
    table.append("--:|".repeat(delays.size())).append('\n');
    rates.forEach(
        (load, servers) -> {
          String label = load;
          for (Map.Entry<String, Map<Duration, Sample>> server : servers.entrySet()) {
            table.append("| ").append(label).append(" | ").append(server.getKey()).append(" |");
            for (Duration delay : delays.keySet()) {
              table.append(' ').append(cell(server.getValue().get(delay))).append(" |");
            }
            table.append('\n');
            label = "";
          }
        });
    return table.toString();
  }

  private String chart() {
    Chart chart =
        new Chart(
            failures.isEmpty()
                ? "Records a second, with every sync delayed by 5 ms"
                : "A run that failed");
    rates.forEach(
        (load, servers) -> {
          chart.group(load);
          servers.forEach(
              (server, samples) -> {
                Sample sample = samples.get(JUDGED);
                if (sample != null) {
                  chart.bar(
                      server, sample.perSecond(), cell(sample), server.startsWith("Headwater"));
                }
              });
        });
    return chart.svg();
  }

  private void row(String measure, String figure, String target, String verdict) {
    String row = "| %s | %s | %s | %s |%n".formatted(measure, figure, target, verdict);
    System.out.print(row);
    verdicts.add(row);
  }

  private static String verdict(boolean isMet) {
    return isMet ? "met" : "**missed**";
  }

  private static String cell(@Nullable Sample sample) {
    return sample == null
        ? ""
        : number(sample.perSecond()) + (sample.mayBeLimitedByRig() ? " †" : "");
  }

  /** Three significant digits. */
  private static String number(double value) {
    NumberFormat format = NumberFormat.getInstance(Locale.US);
    return format.format(new BigDecimal(value).round(new MathContext(3)));
  }
}
