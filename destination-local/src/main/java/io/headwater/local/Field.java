package io.headwater.local;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.Set;
import org.duckdb.DuckDBAppender;

/**
 * One top-level field of a row.
 *
 * @param text a string's content, or the JSON of anything else, as it was sent
 * @param types the column types that hold the value exactly
 */
record Field(String key, Kind kind, String text, Set<ColumnType> types) {
  /** What the value is in JSON, or that the gateway made it a time. */
  enum Kind {
    NULL,
    STRING,
    TIME,
    OTHER
  }

  /** A double holds any decimal of 15 digits. */
  private static final int ALWAYS_EXACT_CHARS = 15;

  /** Nothing longer is worth parsing, which takes quadratic time. */
  private static final int MAX_NUMBER_CHARS = 100;

  private static final long YEAR_1_MICROS = -62_135_596_800_000_000L;
  private static final long YEAR_10000_MICROS = 253_402_300_800_000_000L;

  private static final Set<ColumnType> ANY = EnumSet.allOf(ColumnType.class);
  private static final Set<ColumnType> NESTED = EnumSet.of(ColumnType.JSON);
  private static final Set<ColumnType> STRING = EnumSet.of(ColumnType.VARCHAR, ColumnType.JSON);
  private static final Set<ColumnType> BOOLEAN = EnumSet.of(ColumnType.BOOLEAN, ColumnType.JSON);
  private static final Set<ColumnType> TIME = EnumSet.of(ColumnType.TIMESTAMP, ColumnType.JSON);
  private static final Set<ColumnType> SHORT_WHOLE =
      EnumSet.range(ColumnType.BIGINT, ColumnType.JSON);
  private static final Set<ColumnType> SHORT_FRACTION =
      EnumSet.range(ColumnType.DOUBLE, ColumnType.JSON);

  static Field ofNull(String key) {
    return new Field(key, Kind.NULL, "null", ANY);
  }

  static Field string(String key, String text) {
    return new Field(key, Kind.STRING, text, STRING);
  }

  static Field bool(String key, String text) {
    return new Field(key, Kind.OTHER, text, BOOLEAN);
  }

  static Field nested(String key, String json) {
    return new Field(key, Kind.OTHER, json, NESTED);
  }

  static Field number(String key, String text, boolean isWhole) {
    return new Field(key, Kind.OTHER, text, numberTypes(text, isWhole));
  }

  /** Microseconds since 1970. Outside the years 1 to 9999 they stay a number. */
  static Field time(String key, String micros) {
    Field number = number(key, micros, true);
    if (!number.types.contains(ColumnType.BIGINT)) {
      return number;
    }
    long value = Long.parseLong(micros);
    return value < YEAR_1_MICROS || value >= YEAR_10000_MICROS
        ? number
        : new Field(key, Kind.TIME, micros, TIME);
  }

  String json() {
    return switch (kind) {
      case STRING -> JsonText.quote(text);
      case TIME ->
          JsonText.quote(Instant.EPOCH.plus(Long.parseLong(text), ChronoUnit.MICROS).toString());
      case NULL, OTHER -> text;
    };
  }

  /** Appends the value to a column of one of its types. */
  void appendTo(DuckDBAppender appender, ColumnType type) throws SQLException {
    if (kind == Kind.NULL) {
      appender.appendNull();
      return;
    }
    switch (type) {
      case VARCHAR -> appender.append(text);
      case BOOLEAN -> appender.append(Boolean.parseBoolean(text));
      case TIMESTAMP -> appender.appendEpochMicros(Long.parseLong(text));
      case BIGINT -> appender.append(Long.parseLong(text));
      case HUGEINT -> appender.append(new BigInteger(text));
      case DOUBLE -> appender.append(Double.parseDouble(text));
      case DECIMAL ->
          appender.append(
              new BigDecimal(text).stripTrailingZeros().setScale(ColumnType.DECIMAL_SCALE));
      case JSON -> appender.append(json());
    }
  }

  private static Set<ColumnType> numberTypes(String text, boolean isWhole) {
    if (text.length() <= ALWAYS_EXACT_CHARS && text.indexOf('e') < 0 && text.indexOf('E') < 0) {
      return isWhole ? SHORT_WHOLE : SHORT_FRACTION;
    }
    if (text.length() > MAX_NUMBER_CHARS) {
      return NESTED;
    }
    try {
      return exactTypes(
          new BigDecimal(text).stripTrailingZeros(), Double.parseDouble(text), isWhole);
    } catch (NumberFormatException | ArithmeticException exponentOverflows) {
      return NESTED;
    }
  }

  private static Set<ColumnType> exactTypes(BigDecimal value, double nearest, boolean isWhole) {
    Set<ColumnType> types = EnumSet.of(ColumnType.JSON);
    int bits = isWhole ? value.toBigInteger().abs().bitLength() : Integer.MAX_VALUE;
    if (isWhole && value.toBigInteger().bitLength() < Long.SIZE) {
      types.add(ColumnType.BIGINT);
    }
    if (bits < 2 * Long.SIZE) {
      types.add(ColumnType.HUGEINT);
    }
    // A double is shown with the fewest digits that identify it, so those must be the ones sent.
    if (Double.isFinite(nearest)
        && new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(value) == 0) {
      types.add(ColumnType.DOUBLE);
    }
    if (value.scale() <= ColumnType.DECIMAL_SCALE
        && (long) value.precision() - value.scale() <= ColumnType.DECIMAL_WHOLE_DIGITS) {
      types.add(ColumnType.DECIMAL);
    }
    return types;
  }
}
