package io.headwater.core.model;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  private static final String PREFIX = "hw_";
  private static final Map<String, SystemColumn> BY_NAME =
      Stream.of(values())
          .collect(Collectors.toUnmodifiableMap(SystemColumn::column, column -> column));

  private final String column = name().toLowerCase(Locale.ROOT);

  public String column() {
    return column;
  }

  /** The system column of this name in any letter case, or null. */
  public static @Nullable SystemColumn named(String name) {
    return name.regionMatches(true, 0, PREFIX, 0, PREFIX.length())
        ? BY_NAME.get(name.toLowerCase(Locale.ROOT))
        : null;
  }
}
