package io.headwater.core.fit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.fit.convert.Misfit;
import io.headwater.core.fit.convert.NumberConverter;
import io.headwater.core.fit.convert.TimeConverter;
import io.headwater.core.json.JsonText;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Decimal;
import io.headwater.core.schema.ColumnType.Scalar;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fits the parser's number, string or boolean. Methods return new JSON, or null to keep it. */
final class ScalarFitter {
  /** The non-finite numbers, as protobuf's JSON spells them. */
  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private ScalarFitter() {}

  static @Nullable String fit(JsonParser parser, ColumnType type, FitContext context, String field)
      throws IOException, Misfit {
    if (type instanceof Decimal decimal) {
      return decimal(parser, decimal, context.timeContext().byZerobusApi());
    }
    if (!(type instanceof Scalar scalar)) {
      throw Misfit.wrongType();
    }
    return switch (scalar) {
      case BOOLEAN -> parser.currentToken().isBoolean() ? null : bool(parser.getText());
      case TINYINT -> whole(parser, Byte.MAX_VALUE);
      case SMALLINT -> whole(parser, Short.MAX_VALUE);
      case INT -> whole(parser, Integer.MAX_VALUE);
      case BIGINT -> whole(parser, Long.MAX_VALUE);
      case FLOAT, DOUBLE -> floating(parser, type == Scalar.FLOAT);
      case BINARY -> binary(parser);
      case DATE -> ifChanged(parser, context.timeConverter(field).days(parser.getText()));
      case TIMESTAMP -> timestamp(parser, context.timeConverter(field), false);
      case TIMESTAMP_NTZ -> timestamp(parser, context.timeConverter(field), true);
      case STRING, VARIANT -> throw new IllegalArgumentException(type + " takes any value");
    };
  }

  private static @Nullable String decimal(JsonParser parser, Decimal type, boolean byZerobusApi)
      throws IOException, Misfit {
    String text = parser.getText();
    BigDecimal value = NumberConverter.require(text);
    boolean quoted = parser.currentToken() == JsonToken.VALUE_STRING;
    if (quoted && byZerobusApi && text.equals(text.strip())) {
      // Quoted decimals are Zerobus's own encoding, so rounding is left to Zerobus and the sender.
      NumberConverter.requireRange(value, type);
      return null;
    }
    String plain = NumberConverter.decimal(value, type, quoted);
    return quoted && plain.equals(text) ? null : JsonText.quote(plain);
  }

  /** A map's key, converted to the text of the key's type. */
  static String key(String key, ColumnType type, FitContext context, String field) throws Misfit {
    if (!(type instanceof Scalar scalar)) {
      return key;
    }
    return switch (scalar) {
      case BOOLEAN -> bool(key);
      case TINYINT -> Long.toString(NumberConverter.whole(key, Byte.MAX_VALUE));
      case SMALLINT -> Long.toString(NumberConverter.whole(key, Short.MAX_VALUE));
      case INT -> Long.toString(NumberConverter.whole(key, Integer.MAX_VALUE));
      case BIGINT -> Long.toString(NumberConverter.whole(key, Long.MAX_VALUE));
      case DATE -> Long.toString(context.timeConverter(field).days(key));
      case TIMESTAMP -> Long.toString(context.timeConverter(field).micros(key, false));
      case TIMESTAMP_NTZ -> Long.toString(context.timeConverter(field).micros(key, true));
      case FLOAT, DOUBLE, STRING, BINARY, VARIANT -> key;
    };
  }

  static boolean isLong(JsonParser parser) throws IOException {
    return parser.currentToken() == JsonToken.VALUE_NUMBER_INT
        && parser.getTextLength() <= "-9223372036854775808".length()
        && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
  }

  private static String bool(String text) throws Misfit {
    String word = text.strip().toLowerCase(Locale.ROOT);
    if (!word.equals("true") && !word.equals("false")) {
      throw Misfit.wrongType();
    }
    return word;
  }

  private static @Nullable String whole(JsonParser parser, long max) throws IOException, Misfit {
    return isLong(parser) && parser.getLongValue() <= max && parser.getLongValue() >= -max - 1
        ? null
        : Long.toString(NumberConverter.whole(parser.getText(), max));
  }

  private static @Nullable String floating(JsonParser parser, boolean single)
      throws IOException, Misfit {
    String text = parser.getText();
    if (parser.currentToken().isNumeric()) {
      NumberConverter.requireFloating(text, single);
      return null;
    }
    return NOT_FINITE.contains(text) ? null : NumberConverter.floating(text.strip(), single);
  }

  private static @Nullable String timestamp(
      JsonParser parser, TimeConverter times, boolean wallClock) throws IOException, Misfit {
    long micros =
        isLong(parser)
            ? times.micros(parser.getLongValue(), wallClock)
            : times.micros(parser.getText(), wallClock);
    return ifChanged(parser, micros);
  }

  private static @Nullable String ifChanged(JsonParser parser, long value) throws IOException {
    return isLong(parser) && parser.getLongValue() == value ? null : Long.toString(value);
  }

  private static @Nullable String binary(JsonParser parser) throws IOException, Misfit {
    if (parser.currentToken() != JsonToken.VALUE_STRING) {
      throw Misfit.wrongType();
    }
    String text = parser.getText();
    boolean isUrlSafe = text.indexOf('-') >= 0 || text.indexOf('_') >= 0;
    try {
      byte[] bytes = (isUrlSafe ? Base64.getUrlDecoder() : Base64.getDecoder()).decode(text);
      // Rewrite it as standard base64, which every decoder takes.
      String standard = Base64.getEncoder().encodeToString(bytes);
      return standard.equals(text) ? null : JsonText.quote(standard);
    } catch (IllegalArgumentException notBase64) {
      throw Misfit.because("it is not base64");
    }
  }
}
