package io.headwater.app.suggest;

import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.fit.convert.TimeConverter;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.IsoText;
import io.headwater.core.time.WrittenTime;
import io.headwater.core.value.Decimals;
import io.headwater.core.value.NumberSyntax;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A tally of one column's sampled values, which gives the type that alters none of them. */
final class ColumnProfile {
  private static final Pattern TIME_NAME =
      Pattern.compile(
          "(?i)(.*_)?(t|ts|time|timestamp|datetime|date|epoch|at|seen|updated)(_(s|ms|us|ns|utc))?");
  private static final int DECIMAL_DIGITS = 38;
  private static final int USUAL_SCALE = 9;

  private enum Kind {
    BOOLEAN,
    NUMBER,
    DATE,
    ZONED_TIME,
    LOCAL_TIME,
    GATEWAY_TIME,
    TEXT,
    NESTED
  }

  private final String name;
  private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
  private final Set<EpochUnit> units = EnumSet.copyOf(EpochUnit.GUESSABLE);
  private boolean fitsDouble = true;
  private long wholeDigits;
  private long scale;
  private int count;

  ColumnProfile(String name) {
    this.name = name;
  }

  void add(SampleField field, boolean isGatewayTime) {
    if (field.token() != JsonToken.VALUE_NULL) {
      count++;
      kinds.add(isGatewayTime ? Kind.GATEWAY_TIME : kindOf(field));
    }
  }

  String name() {
    return name;
  }

  /** How many values were not null. */
  int count() {
    return count;
  }

  ColumnType type() {
    if (kinds.contains(Kind.NESTED)) {
      return Scalar.VARIANT;
    } else if (kinds.equals(Set.of(Kind.BOOLEAN))) {
      return Scalar.BOOLEAN;
    } else if (kinds.equals(Set.of(Kind.DATE))) {
      return Scalar.DATE;
    } else if (isSendersTime() || kinds.equals(Set.of(Kind.GATEWAY_TIME))) {
      return Scalar.TIMESTAMP;
    }
    return kinds.equals(Set.of(Kind.NUMBER)) ? numberType() : Scalar.STRING;
  }

  boolean hasNested() {
    return kinds.contains(Kind.NESTED);
  }

  /** Whether numbers or booleans came with values of another type. */
  boolean isMixed() {
    return kinds.size() > 1 && (kinds.contains(Kind.NUMBER) || kinds.contains(Kind.BOOLEAN));
  }

  boolean isSendersTime() {
    return unit() != null
        || (!kinds.isEmpty() && Set.of(Kind.ZONED_TIME, Kind.LOCAL_TIME).containsAll(kinds));
  }

  boolean needsZone() {
    return isSendersTime() && kinds.contains(Kind.LOCAL_TIME);
  }

  /** The unit if the values are epoch times. A counter can look alike, so the name must agree. */
  @Nullable EpochUnit unit() {
    return kinds.equals(Set.of(Kind.NUMBER)) && TIME_NAME.matcher(name).matches()
        ? units.stream().findFirst().orElse(null)
        : null;
  }

  private ColumnType numberType() {
    if (fitsDouble) {
      return Scalar.DOUBLE;
    }
    return wholeDigits + scale > DECIMAL_DIGITS
        ? Scalar.STRING
        : new ColumnType.Decimal(
            DECIMAL_DIGITS,
            (int) Math.max(scale, Math.min(USUAL_SCALE, DECIMAL_DIGITS - wholeDigits)));
  }

  private Kind kindOf(SampleField field) {
    if (field.token().isNumeric()) {
      return addNumber(field.text());
    } else if (field.token().isBoolean()) {
      return Kind.BOOLEAN;
    }
    return field.token().isStructStart() ? Kind.NESTED : kindOfText(field.text());
  }

  private static Kind kindOfText(String text) {
    WrittenTime time = IsoText.readStrictly(text);
    if (time == null) {
      return Kind.TEXT;
    } else if (time.kind() == WrittenTime.Kind.DATE_ONLY) {
      return Kind.DATE;
    }
    return time.zone() == null ? Kind.LOCAL_TIME : Kind.ZONED_TIME;
  }

  private Kind addNumber(String text) {
    if (text.length() > Decimals.MAX_INFERRED_CHARS || !NumberSyntax.SHORT_JSON.matches(text)) {
      return Kind.TEXT;
    }
    BigDecimal number = new BigDecimal(text).stripTrailingZeros();
    int digits = number.precision() - number.scale();
    wholeDigits = Math.max(wholeDigits, digits);
    scale = Math.max(scale, number.scale());
    double nearest = number.doubleValue();
    // A double may hold this long integer exactly, but would round the integers next to it.
    fitsDouble &=
        Double.isFinite(nearest)
            && (digits <= Decimals.DOUBLE_DIGITS || !NumberSyntax.WHOLE.matches(text))
            && Decimals.roundsTo(nearest, number);
    if (!units.isEmpty()) {
      EpochUnit guess = TimeConverter.guessUnit(number);
      units.removeIf(unit -> unit != guess);
    }
    return Kind.NUMBER;
  }
}
