package io.headwater.core.fit;

import io.headwater.core.fit.convert.FieldTimeRules;
import io.headwater.core.fit.convert.TimeContext;
import io.headwater.core.fit.convert.TimeConverter;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.FitRules;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The schema, rules and circumstances that decide how one row is fitted.
 *
 * @param schema null if it is not known
 * @param gatewayTimes the top-level fields that already hold microseconds since 1970
 * @param raw whether the gateway made the row around a payload, so that its nulls say nothing
 * @param tolerant whether what does not fit is left in, for the destination to judge
 */
record FitContext(
    @Nullable TableSchema schema,
    FitRules rules,
    Set<String> gatewayTimes,
    TimeContext timeContext,
    boolean raw,
    boolean tolerant) {
  static FitContext of(ShapedRecord shaped, @Nullable TableSchema schema, boolean tolerant) {
    boolean raw = shaped.record().envelope().routing().format().isRaw();
    Set<String> times = shaped.row().timestampFields();
    return new FitContext(schema, shaped.rules(), times, shaped.timeContext(), raw, tolerant);
  }

  boolean isTimeField(String field) {
    return field.equalsIgnoreCase(rules.time().field());
  }

  /** The converter for the times in a top-level field. */
  TimeConverter timeConverter(String field) {
    return new TimeConverter(
        new FieldTimeRules(rules, scopeOf(field), rules.fieldOffsets().get(field)), timeContext);
  }

  private FieldTimeRules.Scope scopeOf(String field) {
    if (gatewayTimes.contains(field)) {
      return FieldTimeRules.Scope.GATEWAY;
    } else if (rules.time().field() == null) {
      return FieldTimeRules.Scope.ANY_FIELD;
    }
    return isTimeField(field) ? FieldTimeRules.Scope.TIME_FIELD : FieldTimeRules.Scope.OTHER_FIELD;
  }
}
