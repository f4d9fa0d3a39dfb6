package io.headwater.mqtt.session;

/** The memory that a topic or filter takes in HiveMQ's trees, which have a node for each level. */
public final class TopicCost {
  /** The most levels in a topic, since the trees are walked by recursion. */
  private static final int MAX_LEVELS = 128;

  private static final int LEVEL_BYTES = 160;

  private TopicCost() {}

  public static boolean isTooDeep(String topic) {
    return levels(topic) > MAX_LEVELS;
  }

  public static long bytes(String topic) {
    return (levels(topic) + 1) * LEVEL_BYTES + 4L * topic.length();
  }

  private static long levels(String topic) {
    return topic.chars().filter(character -> character == '/').count() + 1;
  }
}
