package io.headwater.zerobus.standin;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** The types with no parts, named as Unity Catalog names them. */
enum ScalarRules implements StandInType {
  BYTE("tinyint"),
  SHORT("smallint"),
  INT("int"),
  LONG("bigint"),
  FLOAT("float"),
  DOUBLE("double"),
  BOOLEAN("boolean"),
  STRING("string"),
  BINARY("binary"),
  DATE("date"),
  TIMESTAMP("timestamp"),
  TIMESTAMP_NTZ("timestamp_ntz"),
  VARIANT("variant");

  private final String text;

  ScalarRules(String text) {
    this.text = text;
  }

  static ScalarRules named(String name) {
    return Stream.of(values())
        .filter(type -> name.equalsIgnoreCase(type.text) || name.equalsIgnoreCase(type.sparkJson()))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Unknown type " + name));
  }

  @Override
  public void check(JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    boolean isText = token == JsonToken.VALUE_STRING;
    boolean fits =
        switch (this) {
          case BYTE -> isInteger(parser, Byte.MAX_VALUE);
          case SHORT -> isInteger(parser, Short.MAX_VALUE);
          case INT, DATE -> isInteger(parser, Integer.MAX_VALUE);
          case LONG, TIMESTAMP, TIMESTAMP_NTZ -> isInteger(parser, Long.MAX_VALUE);
          case FLOAT, DOUBLE -> isFloating(parser);
          case BOOLEAN -> token.isBoolean();
          case STRING -> isText;
          case BINARY -> isText && isBase64(parser.getText());
          case VARIANT -> isText && isJson(parser.getText());
        };
    require(parser, fits);
  }

  /** Digits in quotes pass too. */
  private static boolean isInteger(JsonParser parser, long max) throws IOException {
    JsonToken token = parser.currentToken();
    if (token != JsonToken.VALUE_NUMBER_INT && token != JsonToken.VALUE_STRING) {
      return false;
    }
    try {
      long value = token.isNumeric() ? parser.getLongValue() : Long.parseLong(parser.getText());
      return value <= max && value >= -max - 1;
    } catch (NumberFormatException e) {
      throw new Mismatch(parser, "invalid digit found in string");
    }
  }

  /** As in protobuf's JSON: one of three words, or a number that does not overflow. */
  private boolean isFloating(JsonParser parser) throws IOException {
    String number = parser.getText();
    if (!parser.currentToken().isNumeric()) {
      return Set.of("NaN", "Infinity", "-Infinity").contains(number);
    }
    return Double.isFinite(this == FLOAT ? Float.parseFloat(number) : Double.parseDouble(number));
  }

  /** As in protobuf's JSON: either alphabet, with or without padding. */
  private static boolean isBase64(String text) {
    boolean isUrlSafe = text.contains("-") || text.contains("_");
    try {
      return (isUrlSafe ? Base64.getUrlDecoder() : Base64.getDecoder()).decode(text) != null;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static boolean isJson(String text) {
    try (JsonParser parser = StandInSchema.JSON.createParser(text)) {
      return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public String catalogName() {
    return name();
  }

  @Override
  public String text() {
    return text;
  }

  @Override
  public String sparkJson() {
    return this == INT ? "integer" : name().toLowerCase(Locale.ROOT);
  }
}
