package io.headwater.core.auth;

import io.headwater.core.text.Text;
import java.util.List;

/** MQTT's topic filters, as grants and as a bridge's subscriptions. */
public final class TopicFilters {
  private TopicFilters() {}

  public static boolean isValid(String filter) {
    // The regex's repeat is possessive, since a greedy one takes stack for each topic level.
    return !filter.isEmpty() && filter.matches("((\\+|[^/+#]*)/)*+(\\+|#|[^/+#]*)");
  }

  static void requireFilter(String filter) {
    if (!isValid(filter)) {
      throw new IllegalArgumentException(
          Text.quote(filter)
              + " is no topic filter; + is one whole level and # the rest, as in sensors/tank-7/#");
    }
  }

  /** Whether a grant matches every topic that {@code asked}, a topic or a filter, can match. */
  static boolean anyCovers(List<String> grants, String asked) {
    String[] levels = asked.split("/", -1);
    return grants.stream().anyMatch(grant -> covers(grant.split("/", -1), levels));
  }

  /** Like {@link #anyCovers} for one grant, with both arguments split into their levels. */
  public static boolean covers(String[] grant, String[] asked) {
    for (int i = 0; i < grant.length; i++) {
      if (grant[i].equals("#")) {
        return true;
      }
      if (i == asked.length
          || asked[i].equals("#")
          || !(grant[i].equals("+") || grant[i].equals(asked[i]))) {
        return false;
      }
    }
    return grant.length == asked.length;
  }
}
