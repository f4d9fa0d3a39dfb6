package io.headwater.core.format.sparkplug;

import io.headwater.core.format.FormatState;
import io.headwater.core.model.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * What the Sparkplug decoder asks and tells about births. This base class, for previews, knows no
 * birth and learns none.
 */
class BirthLookup implements FormatState {
  static final BirthLookup NONE = new BirthLookup();

  /** Stands for the number of a node's session where its message has no {@code bdSeq}. */
  static final long NO_SESSION = -1;

  /** The birth that holds for this message. */
  @Nullable Birth find(SparkplugTopic topic, Envelope message) {
    return null;
  }

  void onBirth(SparkplugTopic topic, Envelope message, long session, Birth birth) {}

  void onDeath(SparkplugTopic topic, Envelope message, long session) {}

  /** A message could not be read without its birth. */
  void onMissing(SparkplugTopic topic, Envelope message) {}
}
