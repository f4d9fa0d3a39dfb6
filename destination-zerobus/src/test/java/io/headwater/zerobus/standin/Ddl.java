package io.headwater.zerobus.standin;

import io.headwater.zerobus.standin.StandInType.Field;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a list of columns as CREATE TABLE has them, with RESCUE for the rescue column's tag. */
final class Ddl {
  private static final Pattern TOKEN = Pattern.compile("`[^`]+`|\\w+|\\S");

  private final String text;
  private final Deque<String> tokens = new ArrayDeque<>();
  private @Nullable String rescueColumn;

  Ddl(String text) {
    this.text = text;
    TOKEN.matcher(text).results().forEach(token -> tokens.add(token.group()));
  }

  StandInSchema schema() {
    StandInType.Struct row = fields();
    if (!tokens.isEmpty()) {
      throw unexpected("a comma");
    }
    return new StandInSchema(row, rescueColumn);
  }

  private StandInType.Struct fields() {
    Map<String, Field> fields = new LinkedHashMap<>();
    do {
      String name = next().replace("`", "");
      accept(":");
      StandInType type = type();
      boolean required = accept("NOT") && expect("NULL");
      if (!required && type == ScalarRules.VARIANT && accept("RESCUE")) {
        rescueColumn = name;
      }
      fields.put(name, new Field(name, type, !required));
    } while (accept(","));
    return new StandInType.Struct(fields);
  }

  private StandInType type() {
    String name = next().toUpperCase(Locale.ROOT);
    return switch (name) {
      case "STRUCT" -> bracketed(this::fields);
      case "ARRAY" -> bracketed(() -> new StandInType.ArrayOf(type()));
      case "MAP" -> bracketed(this::map);
      case "DECIMAL" -> decimal();
      default -> ScalarRules.named(name);
    };
  }

  private StandInType bracketed(Supplier<StandInType> inner) {
    expect("<");
    StandInType type = inner.get();
    expect(">");
    return type;
  }

  private StandInType map() {
    StandInType key = type();
    expect(",");
    return new StandInType.MapOf(key, type());
  }

  private StandInType decimal() {
    if (!accept("(")) {
      return new StandInType.Decimal(10, 0);
    }
    int precision = Integer.parseInt(next());
    int scale = accept(",") ? Integer.parseInt(next()) : 0;
    expect(")");
    return new StandInType.Decimal(precision, scale);
  }

  private String next() {
    if (tokens.isEmpty()) {
      throw unexpected("more");
    }
    return tokens.remove();
  }

  private boolean accept(String token) {
    return token.equalsIgnoreCase(tokens.peek()) && tokens.poll() != null;
  }

  private boolean expect(String token) {
    if (!accept(token)) {
      throw unexpected(token);
    }
    return true;
  }

  private IllegalArgumentException unexpected(String wanted) {
    return new IllegalArgumentException("Expected " + wanted + " at " + tokens + " in: " + text);
  }
}
