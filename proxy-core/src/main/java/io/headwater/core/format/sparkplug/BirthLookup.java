package io.headwater.core.format.sparkplug;

import io.headwater.core.format.FormatState;
import io.headwater.core.model.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * The Sparkplug decoder's interface for finding and reporting births. This base class, for
 * previews, knows no birth and learns none.
 */
class BirthLookup implements FormatState {
  static final BirthLookup NONE = new BirthLookup();

  /** Stands for the number of a node's session where its message has no {@code bdSeq}. */
  static final long NO_SESSION = -1;

  /** The birth that applies to this message, or null. */
  @Nullable Birth find(SparkplugTopic topic, Envelope message) {
    return null;
  }

  void onBirth(SparkplugTopic topic, Envelope message, long session, Birth birth) {}

  void onDeath(SparkplugTopic topic, Envelope message, long session) {}

  /** Reports that a message could not be read for lack of its birth. */
  void onMissing(SparkplugTopic topic, Envelope message) {}
}
