package io.headwater.mqtt.bridge;

import io.headwater.core.access.TopicFilters;
import io.headwater.core.model.Text;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A topic filter as the broker gets it, perhaps with a prefix that makes it shared. */
public record Filter(String text) {
  private static final Pattern SHARED = Pattern.compile("\\$share/[^/+#]+/|\\$queue/");
  private static final int MAX_CHARS = 1024;

  /** Throws IllegalArgumentException, with what would be right. */
  public Filter {
    if (text.length() > MAX_CHARS || !Text.printable(text).equals(text)) {
      throw new IllegalArgumentException("a filter has at most 1,024 printable characters");
    }
    String topics = unshared(text);
    if (topics.isEmpty() || topics.startsWith("$share/")) {
      throw new IllegalArgumentException("write a shared filter as $share/GROUP/FILTER");
    }
    String[] levels = topics.split("/", -1);
    for (int i = 0; i < levels.length; i++) {
      if (!levels[i].matches(i == levels.length - 1 ? "[+#]|[^+#]*" : "\\+|[^+#]*")) {
        throw new IllegalArgumentException(
            "+ is one whole level and # the rest, as in sensors/+/temperature or plant/#");
      }
    }
  }

  /** Whether it matches every topic that the other one does. */
  public boolean covers(Filter other) {
    return matches(unshared(other.text));
  }

  boolean matches(String topic) {
    String[] own = unshared(text).split("/", -1);
    String[] levels = topic.split("/", own.length + 1);
    if (topic.startsWith("$") && !own[0].startsWith("$")) {
      return false;
    }
    return TopicFilters.covers(own, levels);
  }

  private static String unshared(String text) {
    if (!text.startsWith("$")) {
      return text;
    }
    Matcher prefix = SHARED.matcher(text);
    return prefix.lookingAt() ? text.substring(prefix.end()) : text;
  }
}
