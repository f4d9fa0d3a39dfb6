package io.headwater.core.format.sparkplug;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A topic of the form {@code spBv1.0/group/type/node[/device]}.
 *
 * @param prefix the text before the group, which a bridge may have made longer
 * @param device empty for the node's own messages
 */
record SparkplugTopic(String prefix, String group, String type, String node, String device) {
  private static final Pattern DATA =
      Pattern.compile(
          "((?:.*/)?spBv1\\.0/)([^/]++)/([ND](?:BIRTH|DATA|DEATH))/([^/]++)(?:/([^/]++))?");
  private static final Pattern CONTROL =
      Pattern.compile("(?:^|/)spBv1\\.0/(?:STATE/[^/]++$|[^/]++/[ND]CMD/)|^STATE/[^/]++$");

  static boolean isControl(String source) {
    return CONTROL.matcher(source).find();
  }

  static @Nullable SparkplugTopic find(String source) {
    Matcher topic = DATA.matcher(source);
    if (!topic.matches() || topic.group(3).startsWith("D") == (topic.group(5) == null)) {
      return null;
    }
    String device = Objects.requireNonNullElse(topic.group(5), "");
    return new SparkplugTopic(
        topic.group(1), topic.group(2), topic.group(3), topic.group(4), device);
  }

  boolean isBirth() {
    return type.endsWith("BIRTH");
  }

  boolean isDeath() {
    return type.endsWith("DEATH");
  }

  /** The topic on which the node takes commands. It also identifies the node. */
  String commandTopic() {
    return prefix + group + "/NCMD/" + node;
  }
}
