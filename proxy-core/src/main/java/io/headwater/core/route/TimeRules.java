package io.headwater.core.route;

import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.TimePattern;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** How a route's times are written. Each part is null if the route does not say. */
public record TimeRules(
    @Nullable String field,
    @Nullable EpochUnit unit,
    @Nullable TimePattern pattern,
    @Nullable ZoneId zone) {
  public static final TimeRules NONE = new TimeRules(null, null, null, null);
}
