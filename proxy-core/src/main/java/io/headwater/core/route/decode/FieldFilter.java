package io.headwater.core.route.decode;

import io.headwater.core.format.AlternateReadings;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.route.FilterValue;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** Compares a record's fields with the values of a route's {@code filter}. */
final class FieldFilter {
  /** The longest number compared by value, since parsing takes quadratic time. */
  private static final int MAX_NUMBER_CHARS = 1000;

  private FieldFilter() {}

  static boolean passes(JsonSlice record, Map<String, List<FilterValue>> filter) {
    for (Map.Entry<String, List<FilterValue>> condition : filter.entrySet()) {
      if (!hasAny(record, condition.getKey(), condition.getValue())) {
        return false;
      }
    }
    return true;
  }

  /** Whether the field, in either of its readings, equals any of the values. */
  private static boolean hasAny(JsonSlice record, String path, List<FilterValue> values) {
    JsonSlice field = record.find(path);
    JsonSlice other = AlternateReadings.find(record, path);
    for (FilterValue wanted : values) {
      if ((field == null ? wanted.kind() == FilterValue.Kind.NULL : is(field, wanted))
          || (other != null && wanted.kind() != FilterValue.Kind.ANY && is(other, wanted))) {
        return true;
      }
    }
    return false;
  }

  private static boolean is(JsonSlice field, FilterValue wanted) {
    return switch (wanted.kind()) {
      case ANY -> !field.isNull();
      case NULL -> field.isNull() || field.text().equals(wanted.text());
      case TRUE -> isWord(field.text(), "true", wanted);
      case FALSE -> isWord(field.text(), "false", wanted);
      case NUMBER -> isSameNumber(field.text(), wanted.text());
      case TEXT ->
          field.isNumber()
              ? isSameNumber(field.text(), wanted.text())
              : field.text().equals(wanted.text());
    };
  }

  private static boolean isWord(String sent, String meaning, FilterValue wanted) {
    return sent.equalsIgnoreCase(meaning) || sent.equalsIgnoreCase(wanted.text());
  }

  private static boolean isSameNumber(String sent, String wanted) {
    try {
      return sent.equals(wanted)
          || (sent.length() <= MAX_NUMBER_CHARS
              && new BigDecimal(sent).compareTo(new BigDecimal(wanted)) == 0);
    } catch (NumberFormatException noNumber) {
      return false;
    }
  }
}
