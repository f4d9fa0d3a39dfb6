package io.headwater.grpc.arrow;

import static io.headwater.grpc.arrow.ArrowBatches.INT;
import static io.headwater.grpc.arrow.ArrowBatches.TEXT;
import static io.headwater.grpc.arrow.ArrowBatches.bytesOf;
import static io.headwater.grpc.arrow.ArrowBatches.field;
import static io.headwater.grpc.arrow.ArrowBatches.map;
import static io.headwater.grpc.arrow.ArrowBatches.values;
import static io.headwater.grpc.arrow.ArrowBatches.variant;
import static org.apache.arrow.vector.types.FloatingPointPrecision.DOUBLE;
import static org.apache.arrow.vector.types.FloatingPointPrecision.HALF;
import static org.apache.arrow.vector.types.FloatingPointPrecision.SINGLE;
import static org.apache.arrow.vector.types.TimeUnit.MICROSECOND;
import static org.apache.arrow.vector.types.TimeUnit.MILLISECOND;
import static org.apache.arrow.vector.types.TimeUnit.NANOSECOND;
import static org.apache.arrow.vector.types.TimeUnit.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Refusal;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.parquet.variant.Variant;
import org.apache.parquet.variant.VariantArrayBuilder;
import org.apache.parquet.variant.VariantBuilder;
import org.apache.parquet.variant.VariantObjectBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The exact JSON of each type's awkward values. Arrow's and Parquet's libraries write them. */
class ArrowValuesTest {
  private static final long MICROS = 1_772_608_500_123_456L;
  private static final ArrowType BINARY = ArrowType.Binary.INSTANCE;

  static Stream<Arguments> numbers() {
    return Stream.of(
        is(new ArrowType.Int(8, true), -128, "-128"),
        is(new ArrowType.Int(8, false), -1, "255"),
        is(new ArrowType.Int(16, false), -1, "65535"),
        is(new ArrowType.Int(32, false), -1, "4294967295"),
        is(new ArrowType.Int(64, false), -1, "18446744073709551615"),
        is(new ArrowType.Int(64, true), Long.MIN_VALUE, "-9223372036854775808"),
        is(new ArrowType.FloatingPoint(HALF), 0xC100, "-2.5"),
        is(new ArrowType.FloatingPoint(HALF), 1, "5.960464477539063E-8"),
        is(new ArrowType.FloatingPoint(HALF), 0x7C00, "'Infinity'"),
        is(new ArrowType.FloatingPoint(SINGLE), 0.1f, "0.1"),
        is(new ArrowType.FloatingPoint(SINGLE), Float.NaN, "'NaN'"),
        is(new ArrowType.FloatingPoint(DOUBLE), 2e23, "2.0E23"),
        is(new ArrowType.FloatingPoint(DOUBLE), -0.0, "-0.0"),
        is(new ArrowType.FloatingPoint(DOUBLE), Double.NEGATIVE_INFINITY, "'-Infinity'"),
        decimal(128, "-" + "9".repeat(28) + "." + "9".repeat(10)),
        decimal(128, "0.00000001"),
        decimal(256, "9".repeat(70) + ".123450"),
        is(new ArrowType.Decimal(5, -2, 128), new BigDecimal("12E2"), "1200"));
  }

  static Stream<Arguments> times() {
    return Stream.of(
        is(new ArrowType.Date(DateUnit.DAY), -1, "'1969-12-31'"),
        is(new ArrowType.Date(DateUnit.MILLISECOND), -86_400_000, "'1969-12-31'"),
        is(new ArrowType.Date(DateUnit.MILLISECOND), 1, "'1970-01-01T00:00:00.001'"),
        is(new ArrowType.Time(SECOND, 32), 3600, "'01:00:00'"),
        is(new ArrowType.Time(MILLISECOND, 32), 86_399_999, "'23:59:59.999'"),
        is(new ArrowType.Time(MICROSECOND, 64), 1, "'00:00:00.000001'"),
        is(new ArrowType.Time(NANOSECOND, 64), 1, "'00:00:00.000000001'"),
        is(new ArrowType.Timestamp(SECOND, "UTC"), 1_772_608_500, "'2026-03-04T07:15:00Z'"),
        is(new ArrowType.Timestamp(MILLISECOND, "+05:30"), -1, "'1969-12-31T23:59:59.999Z'"),
        is(new ArrowType.Timestamp(MICROSECOND, "UTC"), MICROS, "'2026-03-04T07:15:00.123456Z'"),
        is(new ArrowType.Timestamp(MICROSECOND, null), MICROS, "'2026-03-04T07:15:00.123456'"),
        is(new ArrowType.Timestamp(NANOSECOND, ""), -1, "'1969-12-31T23:59:59.999999999'"),
        is(new ArrowType.Timestamp(SECOND, null), 0, "'1970-01-01T00:00:00'"));
  }

  static Stream<Arguments> others() {
    Field item = field("item", INT);
    ArrowType day = new ArrowType.Date(DateUnit.DAY);
    return Stream.of(
        is(ArrowType.Utf8.INSTANCE, "é😀\"\\\n\0", "'é😀\\'\\\\\\n\\u0000'"),
        is(ArrowType.Utf8View.INSTANCE, "twelve bytes", "'twelve bytes'"),
        is(ArrowType.Utf8View.INSTANCE, "thirteen bytes", "'thirteen bytes'"),
        is(BINARY, new byte[] {0, -1}, "'AP8='"),
        is(BINARY, new byte[3073], "'" + "A".repeat(4098) + "=='"),
        is(new ArrowType.FixedSizeBinary(2), new byte[] {0, -1}, "'AP8='"),
        Arguments.of(field("c", ArrowType.List.INSTANCE, item), values(1, null), "[1,null]"),
        Arguments.of(field("c", new ArrowType.FixedSizeList(2), item), values(1, 2), "[1,2]"),
        Arguments.of(map("c", INT, item), values(values(-3, 1), values(4)), "{'-3':1,'4':null}"),
        Arguments.of(map("c", day, item), values(values(0, 1)), "{'1970-01-01':1}"),
        Arguments.of(field("c", ArrowType.Struct.INSTANCE, item), values(), "{}"),
        Arguments.of(
            field(
                "c", ArrowType.Struct.INSTANCE, field("metadata", BINARY), field("value", BINARY)),
            values("a", "b"),
            "{'metadata':'YQ==','value':'Yg=='}"));
  }

  static Stream<Arguments> variants() {
    UUID id = new UUID(1, 2);
    return Stream.of(
        is(out -> out.appendBoolean(false), "false"),
        is(out -> out.appendByte((byte) -1), "-1"),
        is(out -> out.appendShort((short) -300), "-300"),
        is(out -> out.appendInt(70_000), "70000"),
        is(out -> out.appendLong(Long.MAX_VALUE), "9223372036854775807"),
        is(out -> out.appendFloat(0.1f), "0.1"),
        is(out -> out.appendDouble(1e300), "1.0E300"),
        is(out -> out.appendDecimal(new BigDecimal("-2.50")), "-2.50"),
        is(out -> out.appendDecimal(new BigDecimal("1234567890.12")), "1234567890.12"),
        is(out -> out.appendDecimal(new BigDecimal("9".repeat(38))), "9".repeat(38)),
        is(out -> out.appendDate(1), "'1970-01-02'"),
        is(out -> out.appendTime(1), "'00:00:00.000001'"),
        is(out -> out.appendTimestampTz(MICROS), "'2026-03-04T07:15:00.123456Z'"),
        is(out -> out.appendTimestampNtz(MICROS), "'2026-03-04T07:15:00.123456'"),
        is(out -> out.appendTimestampNanosTz(1), "'1970-01-01T00:00:00.000000001Z'"),
        is(out -> out.appendTimestampNanosNtz(1), "'1970-01-01T00:00:00.000000001'"),
        is(out -> out.appendBinary(ByteBuffer.wrap(new byte[] {0, -1})), "'AP8='"),
        is(out -> out.appendUUID(id), "'" + id + "'"),
        is(out -> out.appendString("x".repeat(64)), "'" + "x".repeat(64) + "'"),
        // These two would otherwise be fitted as no value, and as the number.
        is(VariantBuilder::appendNull, "'null'"),
        is(out -> out.appendString("123"), "'\\'123\\''"),
        is(
            out -> {
              VariantObjectBuilder object = out.startObject();
              object.appendKey("z");
              object.appendString("123");
              object.appendKey("é");
              VariantArrayBuilder array = object.startArray();
              IntStream.range(0, 300).forEach(i -> array.appendNull());
              object.endArray();
              out.endObject();
            },
            "{'z':'123','é':[" + "null,".repeat(299) + "null]}"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource({"numbers", "times", "others", "variants"})
  void aValueBecomesExactlyThisJson(Field field, Object value, String json) throws Refusal {
    ArrowBatches schema = ArrowBatches.of(field);
    assertThat(Decoded.rows(schema, schema.batch(values(), values(value))))
        .containsExactly("{}", "{\"c\":" + json.replace('\'', '"') + "}");
  }

  @ParameterizedTest
  @CsvSource({"32, 4", "64, 8"})
  void narrowDecimalsAreRead(int bits, int bytes) throws Refusal {
    ArrowBatches schema = ArrowBatches.of(field("c", new ArrowType.Decimal(9, 2, bits)));
    byte[] minusTwo = HexFormat.of().parseHex("fe" + "ff".repeat(bytes - 1));
    assertThat(Decoded.rows(schema, new RawBatch(1).array(1).buffer(minusTwo).build()))
        .containsExactly("{\"c\":-0.02}");
  }

  @Test
  void aMarkedVariantMayHaveNullableFieldsInAnyOrder() throws Refusal {
    Map<String, String> marker = Map.of("ARROW:extension:name", "arrow.parquet.variant");
    List<Field> parts =
        List.of(field("value", ArrowType.BinaryView.INSTANCE), field("metadata", BINARY));
    ArrowBatches schema =
        ArrowBatches.of(
            new Field("c", new FieldType(true, ArrowType.Struct.INSTANCE, null, marker), parts));
    List<Object> seven = values(new byte[] {12, 7}, new byte[] {1, 0, 0});
    assertThat(Decoded.rows(schema, schema.batch(values(seven)))).containsExactly("{\"c\":7}");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a later version, 020000, 00",
    "no value, 010000, ''",
    "an unknown type, 010000, fc",
    "a string that is cut short, 010000, 0d61",
    "a key that is not listed, 010000, 020100000100",
    "an element outside its array, 010000, 030101010000",
    "a count with no elements, 010000, 13ffffff7f00",
    "a decimal with too large a scale, 010000, 20ff01000000"
  })
  void aDamagedVariantIsItsRowsFault(String what, String metadata, String value) throws Refusal {
    ArrowBatches schema = ArrowBatches.of(variant("v"), field("n", INT));
    List<Object> damaged =
        values(HexFormat.of().parseHex(metadata), HexFormat.of().parseHex(value));
    List<String> rows = Decoded.rows(schema, schema.batch(values(damaged, 1), values(null, 2)));
    assertThat(rows.get(0))
        .startsWith("{\"v\":variant(\"")
        .contains(",\"n\":1} the column 'v' has a VARIANT that is damaged");
    assertThat(rows.get(1)).isEqualTo("{\"n\":2}");
  }

  @Test
  void aVariantThatNestsWithoutEndIsItsRowsFault() throws Refusal {
    int levels = 50_000;
    ByteBuffer value = ByteBuffer.allocate(10 * levels + 1).order(ByteOrder.LITTLE_ENDIAN);
    for (int left = levels; left > 0; left--) {
      value.put((byte) 0x0F).put((byte) 1).putInt(0).putInt(10 * (left - 1) + 1);
    }
    ArrowBatches schema = ArrowBatches.of(variant("v"));
    List<Object> deep = values(new byte[] {1, 0, 0}, value.array());
    assertThat(Decoded.rows(schema, schema.batch(values(deep))).get(0)).endsWith("too deeply");
  }

  @Test
  void aTimeThatCannotBeIsItsRowsFault() throws Refusal {
    ArrowBatches schema =
        ArrowBatches.of(
            field("t", new ArrowType.Time(SECOND, 32)),
            field("at", new ArrowType.Timestamp(SECOND, "UTC")),
            map("m", TEXT, field("values", INT)));
    ArrowBatches.Batch batch =
        schema.batch(
            values(86_400),
            values(null, Long.MAX_VALUE),
            values(null, null, values(values(null, 1))));
    assertThat(Decoded.rows(schema, batch))
        .containsExactly(
            "{\"t\":time(86400)} the column 't' has a time of day that is out of range",
            "{\"at\":timestamp(9223372036854775807)} the column 'at' has a timestamp that is out"
                + " of range",
            "{\"m\":{null:1}} the column 'm' has a map with a null key");
  }

  private static Arguments is(ArrowType type, Object value, String json) {
    return Arguments.of(field("c", type), value, json);
  }

  private static Arguments is(Consumer<VariantBuilder> value, String json) {
    VariantBuilder builder = new VariantBuilder();
    value.accept(builder);
    Variant built = builder.build();
    List<Object> parts =
        values(bytesOf(built.getMetadataBuffer()), bytesOf(built.getValueBuffer()));
    return Arguments.of(variant("c"), parts, json);
  }

  private static Arguments decimal(int bits, String digits) {
    BigDecimal value = new BigDecimal(digits);
    return is(new ArrowType.Decimal(bits == 128 ? 38 : 76, value.scale(), bits), value, digits);
  }
}
