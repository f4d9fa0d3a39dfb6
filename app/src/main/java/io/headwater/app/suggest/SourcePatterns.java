package io.headwater.app.suggest;

import io.headwater.core.format.influx.InfluxFormat;
import io.headwater.core.route.SourcePattern;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Groups sources into patterns. */
final class SourcePatterns {
  /** Sources that would need more patterns than this are left out. */
  static final int MAX_PATTERNS = 100;

  /** Topics on which publishers describe themselves, and send no readings. */
  static final List<SourcePattern> ANNOUNCEMENTS =
      patterns(
          "homeassistant/#", "tasmota/discovery/#", "esphome/discover/#", "zigbee2mqtt/bridge/#");

  /** Well-known topic layouts, which need only one device. Each + becomes the level as sent. */
  private static final List<SourcePattern> CONVENTIONS =
      patterns(
          "spBv1.0/#",
          "tele/{device}/+",
          "stat/{device}/+",
          "{device}/events/rpc",
          "shellies/{device}/+/{channel}/+",
          "zigbee2mqtt/{device}/availability",
          "zigbee2mqtt/{device}/set",
          "zigbee2mqtt/{device...}",
          "{device}/sensor/{sensor}/state",
          "{device}/binary_sensor/{sensor}/state",
          "{device}/switch/{switch}/state",
          "v3/{application}/devices/{device}/+");

  private static final Pattern LITERAL = Pattern.compile("[^+#*{}\\p{C}\\p{Zl}\\p{Zp}]*");

  private final Set<String> conventional = new LinkedHashSet<>();
  private final List<Cluster> clusters = new ArrayList<>();

  /** Sources with as many levels and similar payloads, which have a level in common. */
  private static final class Cluster {
    private final DecodedSample first;
    private final List<Set<String>> values = new ArrayList<>();

    Cluster(DecodedSample first, List<String> levels) {
      this.first = first;
      levels.forEach(level -> values.add(new HashSet<>(Set.of(level))));
    }

    boolean adopt(DecodedSample decoded, List<String> levels) {
      IntPredicate isShared =
          i -> !levels.get(i).isEmpty() && isLiteral(i) && values.get(i).contains(levels.get(i));
      boolean belongs =
          levels.size() == values.size()
              && first.resembles(decoded)
              && (decoded.sample().source().equals(first.sample().source())
                  || IntStream.range(0, levels.size()).anyMatch(isShared));
      for (int i = 0; belongs && i < levels.size(); i++) {
        values.get(i).add(levels.get(i));
      }
      return belongs;
    }

    boolean isLiteral(int level) {
      return values.get(level).size() == 1
          && LITERAL.matcher(values.get(level).iterator().next()).matches();
    }

    /** The likeliest level for the device's id: ids tend to have digits, and outnumber sites. */
    int deviceLevel() {
      Comparator<Integer> likelier =
          Comparator.<Integer, Boolean>comparing(
                  i -> values.get(i).stream().allMatch(value -> value.matches("(?s).*\\d.*")))
              .thenComparing(i -> values.get(i).size());
      return IntStream.range(0, values.size())
          .filter(i -> !isLiteral(i))
          .boxed()
          .max(likelier)
          .orElse(-1);
    }

    String pattern() {
      int device = deviceLevel();
      List<String> levels = new ArrayList<>();
      for (int i = 0; i < values.size(); i++) {
        String capture = i == device ? "{device}" : "{level_" + (i + 1) + "}";
        levels.add(isLiteral(i) ? values.get(i).iterator().next() : capture);
      }
      String pattern = String.join("/", levels);
      return pattern.isEmpty() ? "+" : pattern;
    }
  }

  private SourcePatterns() {}

  private static List<SourcePattern> patterns(String... texts) {
    return Stream.of(texts).map(SourcePattern::new).toList();
  }

  /** The patterns for some samples. The narrowest come first, so that none hides another. */
  static List<SourcePattern> of(List<DecodedSample> samples) {
    SourcePatterns found = new SourcePatterns();
    TopicTrees trees = new TopicTrees(samples.stream().filter(SourcePatterns::isFreeForm).toList());
    samples.stream().filter(sample -> !trees.has(sample)).forEach(found::add);
    Stream<String> clustered = found.clusters.stream().map(Cluster::pattern);
    return Stream.of(found.conventional.stream(), clustered, trees.patterns())
        .flatMap(patterns -> patterns)
        .limit(MAX_PATTERNS)
        .distinct()
        .map(SourcePattern::new)
        .sorted(
            Comparator.comparing((SourcePattern pattern) -> -literals(pattern).size())
                .thenComparing(SourcePattern::text))
        .toList();
  }

  /** The levels that are neither captures nor wildcards. */
  static List<String> literals(SourcePattern pattern) {
    return Stream.of(pattern.text().split("/", -1)).filter(LITERAL.asMatchPredicate()).toList();
  }

  /** Whether a sample follows no convention, and its first level can begin a pattern. */
  private static boolean isFreeForm(DecodedSample decoded) {
    String source = decoded.sample().source();
    return decoded.format() != InfluxFormat.INFLUX
        && LITERAL.matcher(source.split("/", 2)[0]).matches()
        && CONVENTIONS.stream().noneMatch(convention -> convention.matches(source));
  }

  private void add(DecodedSample decoded) {
    String source = decoded.sample().source();
    List<String> levels = List.of(source.split("/", -1));
    boolean isBelowLimit = conventional.size() + clusters.size() < MAX_PATTERNS;
    boolean isInflux = decoded.format() == InfluxFormat.INFLUX;
    for (SourcePattern convention : isInflux ? List.of(LineProtocolSamples.SOURCES) : CONVENTIONS) {
      if (convention.matches(source)) {
        if (isBelowLimit) {
          conventional.add(fill(convention, levels));
        }
        return;
      }
    }
    for (Cluster cluster : clusters) {
      if (cluster.adopt(decoded, levels)) {
        return;
      }
    }
    if (isBelowLimit) {
      clusters.add(new Cluster(decoded, levels));
    }
  }

  private static String fill(SourcePattern convention, List<String> levels) {
    String[] parts = convention.text().split("/", -1);
    for (int i = 0; i < parts.length; i++) {
      if (parts[i].equals("+") && LITERAL.matcher(levels.get(i)).matches()) {
        parts[i] = levels.get(i);
      }
    }
    return String.join("/", parts);
  }
}
