package io.headwater.grpc.arrow;

import static io.headwater.grpc.arrow.ArrowBatches.values;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** A column of a random type, with a source of its values. */
record RandomColumn(Field field, Supplier<Sample> present) {
  /** A value as {@link ArrowBatches} takes it, and as Jackson should read it from the record. */
  record Sample(Object sent, Object expected) {}

  static RandomColumn of(String name, int depth, Random random) {
    int kind = random.nextInt(depth > 0 ? 15 : 11);
    return switch (kind) {
      case 11, 12 -> list(name, of("item", depth - 1, random), random);
      case 13 -> map(name, of("value", depth - 1, random), random);
      case 14 -> struct(name, 1 + random.nextInt(3), depth - 1, random);
      default -> scalar(name, kind, random);
    };
  }

  static RandomColumn struct(String name, int size, int depth, Random random) {
    List<RandomColumn> members = new ArrayList<>();
    while (members.size() < size) {
      members.add(of(members.size() + text(random), depth, random));
    }
    Field[] fields = members.stream().map(RandomColumn::field).toArray(Field[]::new);
    return new RandomColumn(
        ArrowBatches.field(name, ArrowType.Struct.INSTANCE, fields),
        () -> {
          List<Object> sent = new ArrayList<>();
          Map<String, Object> expected = new LinkedHashMap<>();
          for (RandomColumn member : members) {
            Sample sample = member.next(random);
            sent.add(sample.sent());
            expected.compute(member.field().getName(), (key, none) -> sample.expected());
          }
          return new Sample(sent, expected);
        });
  }

  private Sample next(Random random) {
    return random.nextInt(5) == 0 ? new Sample(null, null) : present.get();
  }

  private static RandomColumn list(String name, RandomColumn item, Random random) {
    int fixed = 1 + random.nextInt(3);
    ArrowType type =
        pick(
            random,
            new ArrowType.List(),
            new ArrowType.LargeList(),
            new ArrowType.FixedSizeList(fixed));
    return new RandomColumn(
        ArrowBatches.field(name, type, item.field()),
        () -> {
          List<Object> sent = new ArrayList<>();
          List<Object> expected = new ArrayList<>();
          int size = type instanceof ArrowType.FixedSizeList ? fixed : random.nextInt(4);
          while (sent.size() < size) {
            Sample sample = item.next(random);
            sent.add(sample.sent());
            expected.add(sample.expected());
          }
          return new Sample(sent, expected);
        });
  }

  private static RandomColumn map(String name, RandomColumn value, Random random) {
    return new RandomColumn(
        ArrowBatches.map(name, ArrowType.Utf8.INSTANCE, value.field()),
        () -> {
          List<Object> sent = new ArrayList<>();
          Map<String, Object> expected = new LinkedHashMap<>();
          for (int left = random.nextInt(4); left > 0; left--) {
            String key = left + text(random);
            Sample sample = value.next(random);
            sent.add(values(key, sample.sent()));
            expected.put(key, sample.expected());
          }
          return new Sample(sent, expected);
        });
  }

  private static RandomColumn scalar(String name, int kind, Random random) {
    return switch (kind) {
      case 0 -> column(name, new ArrowType.Null(), () -> null, none -> null);
      case 1 -> column(name, new ArrowType.Bool(), random::nextBoolean, same -> same);
      case 2, 3 -> {
        int bits = 8 << random.nextInt(4);
        BigInteger least =
            kind == 2 ? BigInteger.ONE.shiftLeft(bits - 1).negate() : BigInteger.ZERO;
        Supplier<BigInteger> any = () -> new BigInteger(bits, random).add(least);
        yield column(name, new ArrowType.Int(bits, kind == 2), any, same -> same);
      }
      case 4 ->
          column(
              name,
              new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE),
              () -> Float.intBitsToFloat(random.nextInt()),
              value -> Float.isFinite(value) ? value : value.toString());
      case 5 ->
          column(
              name,
              new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE),
              () -> Double.longBitsToDouble(random.nextLong()),
              value -> Double.isFinite(value) ? value : value.toString());
      case 6 -> {
        int bits = 128 << random.nextInt(2);
        int scale = random.nextInt(30);
        Supplier<BigDecimal> any =
            () -> new BigDecimal(new BigInteger(bits - 8, random).negate(), scale);
        yield column(name, new ArrowType.Decimal(bits / 128 * 38, scale, bits), any, same -> same);
      }
      case 7 -> {
        ArrowType type =
            pick(random, new ArrowType.Utf8(), new ArrowType.LargeUtf8(), new ArrowType.Utf8View());
        yield column(name, type, () -> text(random), same -> same);
      }
      case 8 -> {
        ArrowType type =
            pick(
                random,
                new ArrowType.Binary(),
                new ArrowType.LargeBinary(),
                new ArrowType.BinaryView());
        yield column(name, type, () -> bytes(random), Base64.getEncoder()::encodeToString);
      }
      case 9 ->
          column(
              name,
              new ArrowType.Date(DateUnit.DAY),
              () -> random.nextInt(-700_000, 2_900_000),
              days -> LocalDate.EPOCH.plusDays(days).toString());
      default -> timestamp(name, random);
    };
  }

  private static RandomColumn timestamp(String name, Random random) {
    int unit = random.nextInt(4);
    ChronoUnit step =
        List.of(ChronoUnit.SECONDS, ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS)
            .get(unit);
    long most = 9_000_000_000L * (long) Math.pow(1000, unit);
    String zone = pick(random, "UTC", "Asia/Tokyo", null);
    return column(
        name,
        new ArrowType.Timestamp(TimeUnit.fromFlatbufID((short) unit), zone),
        () -> random.nextLong(-most, most),
        count -> Instant.EPOCH.plus(count, step).toString().replace("Z", zone == null ? "" : "Z"));
  }

  private static <T> RandomColumn column(
      String name, ArrowType type, Supplier<T> sent, Function<T, Object> expected) {
    return new RandomColumn(
        ArrowBatches.field(name, type),
        () -> {
          T value = sent.get();
          return new Sample(value, expected.apply(value));
        });
  }

  private static String text(Random random) {
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(16); left > 0; left--) {
      text.appendCodePoint(random.nextInt(5) > 0 ? random.nextInt(0x100) : 0x1F600);
    }
    return text.toString();
  }

  private static byte[] bytes(Random random) {
    byte[] bytes = new byte[random.nextInt(30)];
    random.nextBytes(bytes);
    return bytes;
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
