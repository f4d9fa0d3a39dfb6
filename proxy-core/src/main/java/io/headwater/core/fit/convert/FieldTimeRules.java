package io.headwater.core.fit.convert;

import io.headwater.core.shape.FitRules;
import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.TimePattern;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * A route's keys for times, as they apply to one top-level field.
 *
 * @param fieldOffset the offset that the field's name in a CSV header states, if any
 */
public record FieldTimeRules(FitRules rules, Scope scope, @Nullable ZoneOffset fieldOffset) {
  FieldTimeRules(FitRules rules, Scope scope) {
    this(rules, scope, null);
  }

  /** How the field stands to the route's {@code time_field}. */
  public enum Scope {
    /** The gateway filled it with microseconds. */
    GATEWAY,
    TIME_FIELD,
    /** The route has no {@code time_field}. */
    ANY_FIELD,
    OTHER_FIELD
  }

  @Nullable EpochUnit unit() {
    return switch (scope) {
      case GATEWAY -> EpochUnit.MICROSECONDS;
      case TIME_FIELD, ANY_FIELD -> rules.timeUnit();
      case OTHER_FIELD -> null;
    };
  }

  @Nullable TimePattern pattern() {
    return scope == Scope.TIME_FIELD || scope == Scope.ANY_FIELD ? rules.timePattern() : null;
  }

  @Nullable ZoneId zone() {
    return rules.timeZone();
  }

  /** The end of a reason that asks for {@code time_zone}. */
  String adviseZone(String how) {
    return "; set time_zone"
        + how
        + (rules.routed() ? "" : ", on a route for its source and table");
  }

  /** The end of a reason that asks for {@code time_unit} or {@code time_pattern}. */
  String adviseKey(String what) {
    if (scope == Scope.OTHER_FIELD) {
      return "; set " + what + ", and remove time_field, which keeps it from this column";
    }
    return "; set " + what + (rules.routed() ? "" : ", on a route for its source and table");
  }
}
