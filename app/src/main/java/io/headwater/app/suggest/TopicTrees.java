package io.headwater.app.suggest;

import io.headwater.core.format.PayloadFormat;
import io.headwater.core.route.SourcePattern;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds trees such as a Unified Namespace: sources below one root, with one shape of payload, whose
 * levels are a hierarchy and not fixed roles. Each gets one route, with the path as a column.
 */
final class TopicTrees {
  private static final String REST = "/{path...}";

  /** Fewer levels are more likely a site and a device. */
  private static final int MIN_LEVELS = 4;

  private record Branches(String root, PayloadFormat format, Set<String> fields) {
    static Branches of(DecodedSample sample) {
      return new Branches(levels(sample).get(0), sample.format(), sample.fields());
    }
  }

  private final Set<Branches> trees = new LinkedHashSet<>();
  private final Set<String> sources = new HashSet<>();

  TopicTrees(List<DecodedSample> samples) {
    Map<Branches, List<DecodedSample>> groups = new LinkedHashMap<>();
    for (DecodedSample sample : samples) {
      if (!sample.fields().isEmpty() && levels(sample).size() > 1) {
        groups.computeIfAbsent(Branches.of(sample), first -> new ArrayList<>()).add(sample);
      }
    }
    groups.forEach(
        (branches, group) -> {
          if (isHierarchy(branches, group.stream().map(TopicTrees::levels).toList())) {
            trees.add(branches);
            group.forEach(sample -> sources.add(sample.sample().source()));
          }
        });
  }

  static boolean isTree(SourcePattern pattern) {
    return pattern.text().endsWith(REST);
  }

  boolean has(DecodedSample sample) {
    return sources.contains(sample.sample().source());
  }

  Stream<String> patterns() {
    return trees.stream().map(tree -> tree.root() + REST);
  }

  /** Its depths differ, or it is deep, with a tag's one value at each of its leaves. */
  private static boolean isHierarchy(Branches branches, List<List<String>> paths) {
    Set<Integer> depths = paths.stream().map(List::size).collect(Collectors.toSet());
    boolean hasTags =
        branches.fields().stream().anyMatch(ValueColumns.VALUE::equalsIgnoreCase)
            && paths.stream().map(path -> path.get(path.size() - 1)).distinct().count() > 1;
    return Collections.max(depths) >= MIN_LEVELS && (depths.size() > 1 || hasTags);
  }

  private static List<String> levels(DecodedSample sample) {
    return List.of(sample.sample().source().split("/", -1));
  }
}
