package io.headwater.mqtt.bridge;

import io.headwater.core.auth.TopicFilters;
import io.headwater.core.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A topic filter as the broker gets it, perhaps with a prefix that makes it shared. */
record SubscriptionFilter(String text) {
  private static final Pattern SHARED = Pattern.compile("\\$share/[^/+#]+/|\\$queue/");
  private static final int MAX_CHARS = 1024;

  /** Checks the filter, and throws IllegalArgumentException with what is valid. */
  SubscriptionFilter {
    if (text.length() > MAX_CHARS || !Text.printable(text).equals(text)) {
      throw new IllegalArgumentException("a filter has at most 1,024 printable characters");
    }
    String topics = unshared(text);
    if (topics.isEmpty() || topics.startsWith("$share/")) {
      throw new IllegalArgumentException("write a shared filter as $share/GROUP/FILTER");
    }
    if (!TopicFilters.isValid(topics)) {
      throw new IllegalArgumentException(
          "+ is one whole level and # the rest, as in sensors/+/temperature or plant/#");
    }
  }

  String quoted() {
    return Text.quote(text);
  }

  /** Whether it matches every topic that the other one does. */
  boolean covers(SubscriptionFilter other) {
    return matches(unshared(other.text));
  }

  /** Filters that match all that these do, of which no two with the same prefix overlap. */
  static List<SubscriptionFilter> joinOverlapping(List<SubscriptionFilter> filters) {
    List<SubscriptionFilter> apart = new ArrayList<>();
    for (SubscriptionFilter filter : filters) {
      SubscriptionFilter next = filter;
      int index = 0;
      while (index < apart.size()) {
        SubscriptionFilter joined = next.joinedWith(apart.get(index));
        if (joined == null) {
          index++;
        } else {
          // Start over: the joined filter may overlap filters that neither of the two did.
          next = joined;
          apart.remove(index);
          index = 0;
        }
      }
      apart.add(next);
    }
    return List.copyOf(apart);
  }

  /** The narrowest filter that covers both; null if they share no topic, or differ in prefix. */
  @Nullable SubscriptionFilter joinedWith(SubscriptionFilter other) {
    String levels = join(unshared(text), unshared(other.text));
    return levels != null && prefix().equals(other.prefix())
        ? new SubscriptionFilter(prefix() + levels)
        : null;
  }

  /** Whether it matches any topic of Sparkplug B. */
  boolean takesSparkplug() {
    return join(unshared(text), "spBv1.0/+/+/+/#") != null;
  }

  boolean isShared() {
    return !prefix().isEmpty();
  }

  private String prefix() {
    return text.substring(0, text.length() - unshared(text).length());
  }

  private static @Nullable String join(String one, String other) {
    if (one.startsWith("$") != other.startsWith("$")) {
      return null;
    }
    String[] left = one.split("/", -1);
    String[] right = other.split("/", -1);
    List<String> levels = new ArrayList<>();
    for (int i = 0; i < Math.max(left.length, right.length); i++) {
      if ((i < left.length && left[i].equals("#")) || (i < right.length && right[i].equals("#"))) {
        levels.add("#");
        break;
      }
      if (i == left.length || i == right.length) {
        return null;
      }
      boolean isSame = left[i].equals(right[i]);
      if (!isSame && !left[i].equals("+") && !right[i].equals("+")) {
        return null;
      }
      levels.add(isSame ? left[i] : "+");
    }
    return String.join("/", levels);
  }

  boolean matches(String topic) {
    String[] own = unshared(text).split("/", -1);
    String[] levels = topic.split("/", own.length + 1);
    boolean isHidden = topic.startsWith("$") && !own[0].startsWith("$");
    return !isHidden && TopicFilters.covers(own, levels);
  }

  private static String unshared(String text) {
    if (!text.startsWith("$")) {
      return text;
    }
    Matcher prefix = SHARED.matcher(text);
    return prefix.lookingAt() ? text.substring(prefix.end()) : text;
  }
}
