package io.headwater.core.config;

import io.headwater.core.text.Sizes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/**
 * Bounds a file as it is parsed, before a tree of it takes memory. An alias counts as all that it
 * stands for. Only the depth of a local file is bounded.
 */
final class YamlBounds {
  private static final int MAX_DEPTH = 64;
  private static final int MAX_NODES = 100_000;
  private static final int MAX_CHARS = 4 * Sizes.MB;
  private static final int MAX_VALUE_CHARS = 4096;

  private final ConfigFile file;
  private final Map<Anchor, Size> anchored = new HashMap<>();
  private final Deque<Open> open = new ArrayDeque<>();
  private long nodes;
  private long chars;

  private record Size(long nodes, long chars) {}

  private record Open(Optional<Anchor> anchor, Size before) {}

  YamlBounds(ConfigFile file) {
    this.file = file;
  }

  void count(Event event) throws ConfigException {
    if (event instanceof CollectionStartEvent start) {
      start.getAnchor().ifPresent(anchored::remove);
      open.push(new Open(start.getAnchor(), new Size(nodes++, chars)));
      require(open.size() <= MAX_DEPTH, event, "the file nests deeper than " + MAX_DEPTH);
    } else if (event instanceof CollectionEndEvent) {
      Open ended = open.pop();
      Size size = new Size(nodes - ended.before().nodes(), chars - ended.before().chars());
      ended.anchor().ifPresent(anchor -> anchored.put(anchor, size));
    } else if (file.isPulled() && event instanceof ScalarEvent scalar) {
      int length = scalar.getValue().length();
      require(length <= MAX_VALUE_CHARS, event, "a value has at most 4,096 characters");
      Size size = new Size(1, length);
      scalar.getAnchor().ifPresent(anchor -> anchored.put(anchor, size));
      add(size);
    } else if (file.isPulled() && event instanceof AliasEvent alias) {
      Size size = anchored.get(alias.getAlias());
      if (size == null) {
        throw file.error(
            event.getStartMark(),
            "* begins an alias, and no finished value has its name; put text such as * in quotes");
      }
      add(size);
    }
    require(
        !file.isPulled() || (nodes <= MAX_NODES && chars <= MAX_CHARS),
        event,
        "a fleet file has at most 100,000 keys and values and 4MB of text, with its aliases"
            + " written out");
  }

  private void add(Size size) {
    nodes += size.nodes();
    chars += size.chars();
  }

  private void require(boolean holds, Event at, String problem) throws ConfigException {
    if (!holds) {
      throw file.error(at.getStartMark(), problem);
    }
  }
}
