package io.headwater.local;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/**
 * One top-level field of a row.
 *
 * @param text a string's content, or the JSON of anything else, as it was sent
 * @param types the column types that hold the value exactly, with no conversion
 * @param other the other reading of a text cell: as written if this one is typed, and else typed
 */
record Field(String key, Kind kind, String text, Set<ColumnType> types, @Nullable Field other) {
  /** What the value is in JSON, or that the gateway made it a time. */
  enum Kind {
    NULL,
    STRING,
    BOOLEAN,
    WHOLE,
    FRACTION,
    NESTED,
    TIME
  }

  /** A double holds any decimal of 15 digits. */
  private static final int ALWAYS_EXACT_CHARS = 15;

  /** Nothing longer is worth parsing, which takes quadratic time. */
  private static final int MAX_NUMBER_CHARS = 100;

  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final int NANOS_PER_MICRO = 1000;
  private static final long YEAR_1_MICROS = -62_135_596_800_000_000L;
  private static final long YEAR_10000_MICROS = 253_402_300_800_000_000L;

  /** With no leading zero, which makes digits a code that a number would not give back. */
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(?:(?:0|[1-9]\\d*+)(?:\\.\\d*+)?|\\.\\d++)(?:[eE][+-]?\\d++)?");

  private static final Pattern WHOLE = Pattern.compile("[+-]?\\d++");
  private static final Pattern DATE_AND_TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d[T ].{6,30}");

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
    return new Field(key, Kind.NULL, "null", ANY, null);
  }

  static Field string(String key, String text) {
    return new Field(key, Kind.STRING, text, STRING, null);
  }

  static Field bool(String key, String text) {
    return new Field(key, Kind.BOOLEAN, text, BOOLEAN, null);
  }

  static Field nested(String key, String json) {
    return new Field(key, Kind.NESTED, json, NESTED, null);
  }

  static Field number(String key, String text, boolean isWhole) {
    Kind kind = isWhole ? Kind.WHOLE : Kind.FRACTION;
    return new Field(key, kind, text, numberTypes(text, isWhole), null);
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
        : new Field(key, Kind.TIME, micros, TIME, null);
  }

  Field withOther(Field reading) {
    return new Field(key, kind, text, types, reading);
  }

  /** Whether it shows what its column is for. */
  boolean hasType() {
    return kind != Kind.NULL && !(kind == Kind.STRING && Placeholders.is(text));
  }

  /** The type of a column that begins with this value. */
  ColumnType firstType() {
    return switch (kind) {
      case NULL, STRING -> ColumnType.VARCHAR;
      case BOOLEAN -> ColumnType.BOOLEAN;
      case TIME -> ColumnType.TIMESTAMP;
      case NESTED -> ColumnType.JSON;
      case WHOLE, FRACTION ->
          types.stream().filter(ColumnType::isNumber).findFirst().orElse(ColumnType.DOUBLE);
    };
  }

  /** The value as a column of a type would take it; null if that would lose or change it. */
  @Nullable Field in(ColumnType type) {
    if (type == ColumnType.VARCHAR) {
      return other != null && other.kind == Kind.STRING ? other : this;
    }
    Field reading = readingFor(type);
    return reading.types.contains(type) ? reading : null;
  }

  /** What a string means to a column that is not for text. Any other value is itself. */
  Field readingFor(ColumnType type) {
    if (kind != Kind.STRING || type == ColumnType.JSON) {
      return this;
    }
    if (other != null) {
      return other;
    }
    String bare = text.strip();
    if (type.isNumber() && bare.length() <= MAX_NUMBER_CHARS && NUMBER.matcher(bare).matches()) {
      return number(key, bare, WHOLE.matcher(bare).matches());
    }
    if (type == ColumnType.BOOLEAN
        && (bare.equalsIgnoreCase("true") || bare.equalsIgnoreCase("false"))) {
      return bool(key, bare.toLowerCase(Locale.ROOT));
    }
    return type == ColumnType.TIMESTAMP && DATE_AND_TIME.matcher(bare).matches()
        ? timeWithOffset(bare)
        : this;
  }

  /** The value as its sender wrote it. A time is in ISO 8601. */
  String asText() {
    if (other != null && other.kind == Kind.STRING) {
      return other.text;
    }
    return kind == Kind.TIME
        ? Instant.EPOCH.plus(Long.parseLong(text), ChronoUnit.MICROS).toString()
        : text;
  }

  String json() {
    return kind == Kind.STRING || kind == Kind.TIME ? JsonText.quote(asText()) : text;
  }

  /** Appends a value that {@link #in} gave for the type. */
  void appendTo(DuckDBAppender appender, ColumnType type) throws SQLException {
    if (kind == Kind.NULL) {
      appender.appendNull();
      return;
    }
    switch (type) {
      case VARCHAR -> appender.append(asText());
      case BOOLEAN -> appender.append(Boolean.parseBoolean(text));
      case TIMESTAMP -> appender.appendEpochMicros(Long.parseLong(text));
      case BIGINT -> appender.append(Long.parseLong(text));
      case HUGEINT -> appender.append(new BigInteger(text));
      case DOUBLE -> appender.append(Double.parseDouble(text));
      case DECIMAL, LARGE_DECIMAL ->
          appender.append(new BigDecimal(text).stripTrailingZeros().setScale(type.scale()));
      case JSON -> appender.append(json());
    }
  }

  private Field timeWithOffset(String iso) {
    try {
      OffsetDateTime time = OffsetDateTime.parse(iso.replace(' ', 'T'));
      long micros = time.toEpochSecond() * MICROS_PER_SECOND + time.getNano() / NANOS_PER_MICRO;
      return time.getNano() % NANOS_PER_MICRO == 0 ? time(key, Long.toString(micros)) : this;
    } catch (DateTimeParseException noOffsetOrNoTime) {
      return this;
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
    if (Math.abs(nearest) <= (isWhole ? ColumnType.MAX_WHOLE_DOUBLE : Double.MAX_VALUE)
        && new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(value) == 0) {
      types.add(ColumnType.DOUBLE);
    }
    for (ColumnType decimal : List.of(ColumnType.DECIMAL, ColumnType.LARGE_DECIMAL)) {
      long wholeDigits = (long) value.precision() - value.scale();
      if (value.scale() <= decimal.scale()
          && wholeDigits <= ColumnType.DECIMAL_DIGITS - decimal.scale()) {
        types.add(decimal);
      }
    }
    return types;
  }
}
