package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How delivery to a table or a destination is going, from best to worst. */
public enum Health {
  OK,
  /** Records are delivered, but rejected rows make delivery slow and costly. */
  DEGRADED,
  OVER_BUDGET,
  RETRYING,
  PAUSED,
  /** Delivery fails for a reason that an operator must mend. */
  BLOCKED;

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean isDelivering() {
    return this == OK || this == DEGRADED;
  }
}
