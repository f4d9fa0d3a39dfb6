package io.headwater.core.model;

import java.util.Locale;

/** The columns that the gateway fills, over any value that the sender gave. */
public enum SystemColumn {
  HW_ID,
  HW_STORE,
  HW_SEQUENCE,
  HW_RECEIVED_AT,
  HW_CLOCK,
  HW_GATEWAY,
  HW_DEVICE,
  HW_PROTOCOL,
  HW_SOURCE,
  HW_ROUTE;

  private final String column = name().toLowerCase(Locale.ROOT);

  public String column() {
    return column;
  }
}
