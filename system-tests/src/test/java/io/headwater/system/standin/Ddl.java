package io.headwater.system.standin;

import io.headwater.system.standin.ColumnType.Field;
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

  Schema schema() {
    ColumnType.Struct row = fields();
    if (!tokens.isEmpty()) {
      throw unexpected("a comma");
    }
    return new Schema(row, rescueColumn);
  }

  private ColumnType.Struct fields() {
    Map<String, Field> fields = new LinkedHashMap<>();
    do {
      String name = next().replace("`", "");
      accept(":");
      ColumnType type = type();
      boolean required = accept("NOT") && expect("NULL");
      if (!required && type == Scalar.VARIANT && accept("RESCUE")) {
        rescueColumn = name;
      }
      fields.put(name, new Field(name, type, !required));
    } while (accept(","));
    return new ColumnType.Struct(fields);
  }

  private ColumnType type() {
    String name = next().toUpperCase(Locale.ROOT);
    return switch (name) {
      case "STRUCT" -> bracketed(this::fields);
      case "ARRAY" -> bracketed(() -> new ColumnType.ArrayOf(type()));
      case "MAP" -> bracketed(this::map);
      case "DECIMAL" -> decimal();
      default -> Scalar.named(name);
    };
  }

  private ColumnType bracketed(Supplier<ColumnType> inner) {
    expect("<");
    ColumnType type = inner.get();
    expect(">");
    return type;
  }

  private ColumnType map() {
    ColumnType key = type();
    expect(",");
    return new ColumnType.MapOf(key, type());
  }

  private ColumnType decimal() {
    if (!accept("(")) {
      return new ColumnType.Decimal(10, 0);
    }
    int precision = Integer.parseInt(next());
    int scale = accept(",") ? Integer.parseInt(next()) : 0;
    expect(")");
    return new ColumnType.Decimal(precision, scale);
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
