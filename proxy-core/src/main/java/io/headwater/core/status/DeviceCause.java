package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** A reason why a device's data may be missing now. Devices are listed in this order. */
public enum DeviceCause {
  /** It is a bridge or a source with a problem, or sends through one. */
  CONNECTOR,
  CLASH,
  REFUSED,
  DROPPED,
  DEAD_LETTERS,
  UNROUTED,
  /** One of its tables is held, or falls behind. */
  HELD,
  /** Records of one of its tables were overwritten, cleared or lost. */
  DISCARDED,
  /** All that it has sent lately was ignored, filtered or empty. */
  LEFT_OUT,
  SILENT,
  CLOCK_SKEW;

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
