package io.headwater.local.query;

import static io.headwater.local.table.DuckDbType.DECIMAL;
import static io.headwater.local.table.DuckDbType.LARGE_DECIMAL;

import com.fasterxml.jackson.core.JsonParser;
import io.headwater.core.destination.database.SqlResult.Kind;
import io.headwater.core.destination.database.SqlResult.Value;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.JsonText;
import java.io.IOException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a column of a result becomes text inside DuckDB, and that text a value. */
enum ResultType {
  /** A list, a struct or the like. */
  NESTED("(?s).*\\]|(VARIANT|STRUCT|TUPLE|MAP|UNION).*"),
  JSON("JSON"),
  /** A number whose type pads it with zeros. */
  PADDED_NUMBER(
      "DOUBLE|FLOAT|" + Pattern.quote(DECIMAL.sql()) + "|" + Pattern.quote(LARGE_DECIMAL.sql())),
  NUMBER("U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|BIGNUM|DECIMAL.*"),
  TIMESTAMP("TIMESTAMP.*"),
  BOOLEAN("BOOLEAN"),
  TEXT("(?s).*");

  private static final Pattern PADDING = Pattern.compile("\\.0+$|(\\.\\d*[1-9])0+$");
  private static final Pattern DATE_AND_TIME = Pattern.compile("^([\\d-]+) ([\\d:.]+)(\\+00)?$");

  private final Pattern sqlTypes;

  ResultType(String sqlTypes) {
    this.sqlTypes = Pattern.compile(sqlTypes);
  }

  /** The first constant whose pattern matches DuckDB's name for the type. */
  static ResultType of(String sqlType) {
    return Stream.of(values())
        .filter(type -> type.sqlTypes.matcher(sqlType).matches())
        .findFirst()
        .orElse(TEXT);
  }

  /** SQL for a column as text. JSON skips {@code to_json}, which would round its numbers. */
  String toText(String column) {
    return (this == NESTED ? "to_json(" + column + ")" : column) + "::VARCHAR";
  }

  Value read(@Nullable String text) {
    if (text == null) {
      return Value.NULL;
    }
    return switch (this) {
      case BOOLEAN -> new Value(Kind.BOOLEAN, text);
      case NUMBER -> number(text);
      case PADDED_NUMBER -> number(PADDING.matcher(text).replaceFirst("$1"));
      case TIMESTAMP -> new Value(Kind.STRING, DATE_AND_TIME.matcher(text).replaceFirst("$1T$2Z"));
      case JSON, NESTED -> json(text);
      case TEXT -> new Value(Kind.STRING, text);
    };
  }

  private static Value number(String text) {
    if (!Character.isDigit(text.charAt(text.length() - 1))) {
      // JSON has no number for nan and inf.
      return new Value(Kind.STRING, text);
    }
    // A DECIMAL with no whole digits is written without its leading zero.
    boolean lacksZero = text.startsWith(".") || text.startsWith("-.");
    return new Value(Kind.NUMBER, lacksZero ? text.replace(".", "0.") : text);
  }

  private static Value json(String text) {
    try (JsonParser parser = JsonParsers.CHECKED.createParser(text)) {
      return switch (parser.nextToken()) {
        case VALUE_NULL -> Value.NULL;
        case VALUE_TRUE, VALUE_FALSE -> new Value(Kind.BOOLEAN, parser.getText());
        case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Value(Kind.NUMBER, parser.getText());
        case VALUE_STRING -> new Value(Kind.STRING, parser.getText());
        default -> new Value(Kind.NESTED, JsonText.compact(parser));
      };
    } catch (IOException notStrictJson) {
      // DuckDB's JSON also allows NaN and trailing commas.
      return new Value(Kind.STRING, text);
    }
  }
}
