package io.headwater.app.devices;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds the names that somebody may have meant. */
final class SimilarNames {
  private static final int MAX_NAMES = 5;
  private static final double NEAR_ENOUGH = 0.5;

  private SimilarNames() {}

  static List<String> of(String name, List<String> all) {
    Set<String> wanted = letterPairs(name);
    return all.stream()
        .map(other -> Map.entry(other, likeness(wanted, letterPairs(other))))
        .filter(scored -> scored.getValue() >= NEAR_ENOUGH)
        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
        .limit(MAX_NAMES)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** A name's score: its share of the wanted letter pairs, plus a little for having few others. */
  private static double likeness(Set<String> wanted, Set<String> pairs) {
    double shared = (double) pairs.stream().filter(wanted::contains).count();
    return shared / Math.max(1, wanted.size()) + shared / (10.0 * Math.max(1, pairs.size()));
  }

  private static Set<String> letterPairs(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return IntStream.range(1, lower.length())
        .mapToObj(i -> lower.substring(i - 1, i + 1))
        .collect(Collectors.toSet());
  }
}
