package io.headwater.core.derive;

import io.headwater.core.json.JsonSlice;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import io.headwater.core.value.CellValue;
import io.headwater.core.value.Decimals;
import io.headwater.core.value.NumberSyntax;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * One top-level field of a shaped row.
 *
 * @param otherReading the JSON of a text cell's other reading, if it has one
 */
record SourceField(String name, JsonSlice value, @Nullable String otherReading) {
  /** Far past any double, and it keeps an exact sum within about 800 digits. */
  private static final int MOST_DECIMAL_PLACES = 440;

  private static final int DIGITS_OF_LARGEST_DOUBLE = 309;

  /** Whether it is a JSON number, or a cell that a column of numbers would take as one. */
  boolean isNumber() {
    if (value.isNumber()) {
      return true;
    }
    return otherReading != null
        && value.isString()
        && (isAmbiguous() || JsonSlice.of(otherReading).isNumber())
        && CellValue.of(value.text()).kind() == CellValue.Kind.NUMBER;
  }

  /** Whether it is a string such as "21.5". */
  boolean isQuotedNumber() {
    return value.isString() && NumberSyntax.FOR_INFERRED_COLUMN.matches(value.text());
  }

  /** The value of a field that {@link #isNumber} or {@link #isQuotedNumber}. */
  BigDecimal number() throws UnfitException {
    if (isAmbiguous()) {
      throw unfit("may have decimals or thousands: set decimal_mark to \",\" or \".\" in a route");
    }
    String text = value.isNumber() || otherReading == null ? value.text() : otherReading;
    BigDecimal number = parse(text);
    if (number == null
        || Math.abs((long) number.scale()) > MOST_DECIMAL_PLACES
        || (Decimals.wholeDigits(number) >= DIGITS_OF_LARGEST_DOUBLE
            && Double.isInfinite(number.doubleValue()))) {
      throw unfit("is too long, too large or too small for a derived table");
    }
    return number;
  }

  private boolean isAmbiguous() {
    return otherReading != null && otherReading.startsWith("[");
  }

  private static @Nullable BigDecimal parse(String text) {
    try {
      return text.length() > Decimals.MAX_INFERRED_CHARS ? null : new BigDecimal(text);
    } catch (NumberFormatException exponentPastAnInt) {
      return null;
    }
  }

  private UnfitException unfit(String why) {
    return new UnfitException(
        "the field %s holds %s, which %s"
            .formatted(Text.quote(name), Text.quote(value.text()), why));
  }
}
