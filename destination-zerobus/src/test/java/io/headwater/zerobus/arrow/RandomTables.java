package io.headwater.zerobus.arrow;

import static java.util.stream.Collectors.joining;

import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Random columns of the types that Arrow carries, and rows for them as a device might send them.
 */
final class RandomTables {
  private static final List<Scalar> KEYS =
      List.of(
          Scalar.STRING,
          Scalar.BOOLEAN,
          Scalar.TINYINT,
          Scalar.SMALLINT,
          Scalar.INT,
          Scalar.BIGINT,
          Scalar.DATE,
          Scalar.TIMESTAMP,
          Scalar.TIMESTAMP_NTZ);
  private static final List<String> TEXT_PIECES =
      List.of("pump", "7", " ", "é", "水", "😀", "ｚ", "\\n", "\\\"", "\\\\", "\\u0000", "\\u00df");

  private final Random random;

  /** One value in this many is of any type at all. */
  private final int misfitRate;

  RandomTables(Random random, int misfitRate) {
    this.random = random;
    this.misfitRate = misfitRate;
  }

  List<Column> columns(int depth) {
    return IntStream.range(0, 1 + random.nextInt(depth == 0 ? 3 : 6))
        .mapToObj(
            i -> new Column(pick("c", "Col", "größe") + i, type(depth), random.nextInt(4) > 0))
        .toList();
  }

  private ColumnType type(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(6)) {
      case 1 -> new ColumnType.ArrayOf(element(depth - 1), random.nextBoolean());
      case 2 ->
          new ColumnType.MapOf(KEYS.get(random.nextInt(KEYS.size())), element(depth - 1), true);
      case 3 -> new ColumnType.Struct(columns(depth - 1));
      default -> pick(Scalar.values());
    };
  }

  private ColumnType element(int depth) {
    return random.nextInt(3) == 0 ? new ColumnType.Struct(columns(depth)) : type(0);
  }

  String object(List<Column> columns) {
    List<String> members = new ArrayList<>();
    for (Column column : columns) {
      String name = random.nextInt(20) == 0 ? column.name().replace('c', 'C') : column.name();
      int choice = column.nullable() || isMisfit() ? random.nextInt(5) : 2;
      if (choice > 0) {
        members.add(quote(name) + pick(":", " : ") + (choice == 1 ? "null" : value(column.type())));
      }
    }
    if (isMisfit()) {
      members.add("\"extra\":" + any(1));
    }
    if (random.nextInt(4) == 0) {
      Collections.shuffle(members, random);
    }
    return "{" + String.join(",", members) + "}";
  }

  private String value(ColumnType type) {
    if (isMisfit()) {
      return any(1);
    } else if (type instanceof ColumnType.Struct struct) {
      return object(struct.fields());
    } else if (type instanceof ColumnType.ArrayOf array) {
      return some(() -> value(array.element())).collect(joining(",", "[", "]"));
    } else if (type instanceof ColumnType.MapOf map) {
      return members(() -> key((Scalar) map.key()), () -> value(map.value()));
    }
    return scalar((Scalar) type);
  }

  private String key(Scalar type) {
    String key = isMisfit() ? text() : scalar(type);
    return key.startsWith("\"") ? key : quote(key);
  }

  private String scalar(Scalar type) {
    Instant time = Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000) * 1000L);
    return switch (type) {
      case BOOLEAN -> pick("true", "false", "\"TRUE\"");
      case TINYINT -> integer(Byte.SIZE);
      case SMALLINT -> integer(Short.SIZE);
      case INT -> integer(Integer.SIZE);
      case BIGINT -> integer(Long.SIZE);
      case FLOAT, DOUBLE ->
          pick(decimal(), decimal(), exponent(), "-0.0", pick("\"NaN\"", "\"-Infinity\"", "\"2\""));
      case STRING -> random.nextInt(8) == 0 ? any(2) : text();
      case BINARY -> {
        byte[] bytes = new byte[random.nextInt(12)];
        random.nextBytes(bytes);
        yield quote(pick(Base64.getEncoder(), Base64.getUrlEncoder()).encodeToString(bytes));
      }
      case DATE -> quote(time.toString().substring(0, 10));
      case TIMESTAMP -> quote(time.toString());
      case TIMESTAMP_NTZ -> quote(time.toString().replace("Z", ""));
      case VARIANT -> any(3);
    };
  }

  private String any(int depth) {
    return switch (random.nextInt(depth == 0 ? 5 : 9)) {
      case 0 -> pick("null", "true", "false");
      case 1 -> integer(pick(Byte.SIZE, Short.SIZE, Integer.SIZE, Long.SIZE));
      case 2 -> decimal();
      case 3 -> exponent();
      case 4 -> text();
      case 5, 6 -> some(() -> any(depth - 1)).collect(joining(", ", "[", "]"));
      default -> members(this::text, () -> any(depth - 1));
    };
  }

  private String members(Supplier<String> key, Supplier<String> value) {
    return some(key)
        .distinct()
        .map(name -> name + ":" + value.get())
        .collect(joining(",", "{", "}"));
  }

  private String integer(int bits) {
    long min = Long.MIN_VALUE >> (Long.SIZE - bits);
    return Long.toString(pick(min, ~min, 0L, random.nextLong() >> (Long.SIZE - bits)));
  }

  private String decimal() {
    BigInteger digits = new BigInteger(1 + random.nextInt(120), random);
    return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), random.nextInt(30))
        .toPlainString();
  }

  private String exponent() {
    return String.format(
        Locale.ROOT, "%d.%de%d", random.nextInt(9), random.nextInt(999), random.nextInt(60) - 30);
  }

  private String text() {
    return quote(
        some(() -> TEXT_PIECES.get(random.nextInt(pick(7, TEXT_PIECES.size()))))
            .collect(joining())
            .repeat(random.nextInt(12) == 0 ? 20 : 1));
  }

  private Stream<String> some(Supplier<String> next) {
    return Stream.generate(next).limit(random.nextInt(4)).toList().stream();
  }

  private boolean isMisfit() {
    return random.nextInt(misfitRate) == 0;
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String quote(String text) {
    return '"' + text + '"';
  }
}
