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

  /** The field's relation to the route's {@code time_field}. */
  public enum Scope {
    /** The gateway filled the field with microseconds. */
    GATEWAY,
    TIME_FIELD,
    /** The route has no {@code time_field}. */
    ANY_FIELD,
    OTHER_FIELD
  }

  @Nullable EpochUnit unit() {
    return switch (scope) {
      case GATEWAY -> EpochUnit.MICROSECONDS;
      case TIME_FIELD, ANY_FIELD -> rules.time().unit();
      case OTHER_FIELD -> null;
    };
  }

  @Nullable TimePattern pattern() {
    return scope == Scope.TIME_FIELD || scope == Scope.ANY_FIELD ? rules.time().pattern() : null;
  }

  @Nullable ZoneId zone() {
    return rules.time().zone();
  }

  /** The end of a reason that asks for {@code time_zone}. */
  String adviseZone(String how) {
    return advise("time_zone" + how);
  }

  /** The end of a reason that asks for {@code time_unit} or {@code time_pattern}. */
  String adviseKey(String what) {
    return scope == Scope.OTHER_FIELD
        ? "; set " + what + ", and remove time_field, which keeps it from this column"
        : advise(what);
  }

  private String advise(String what) {
    return "; set " + what + (rules.routed() ? "" : ", on a route for its source and table");
  }
}
