package io.headwater.zerobus.arrow;

import static io.headwater.zerobus.arrow.ArrowPropertiesTest.assertSameEitherWay;
import static io.headwater.zerobus.arrow.FittedRows.asItIs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.headwater.core.destination.Row;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.ArrayOf;
import io.headwater.core.schema.ColumnType.MapOf;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.ColumnType.Struct;
import io.headwater.core.schema.TableSchema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.variant.Variant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ArrowEncoderTest {
  /** A column of each scalar type, which is named after it, and some nested ones. */
  private static final TableSchema EVERY_TYPE = everyType();

  private static final List<Column> WIDE =
      IntStream.range(0, 2000).mapToObj(i -> new Column("c" + i, Scalar.DOUBLE, true)).toList();

  @Test
  void theSchemaHasTheTypesAndNamesThatZerobusExpects() throws Exception {
    assertThat(StoredRows.schemaOf(ArrowEncoder.of(EVERY_TYPE)).getFields())
        .map(Object::toString)
        .containsExactly(
            "boolean: Bool",
            "tinyint: Int(8, true)",
            "smallint: Int(16, true)",
            "int: Int(32, true)",
            "bigint: Int(64, true)",
            "float: FloatingPoint(SINGLE)",
            "double: FloatingPoint(DOUBLE)",
            "string: LargeUtf8",
            "binary: LargeBinary",
            "date: Date(DAY)",
            "timestamp: Timestamp(MICROSECOND, UTC)",
            "timestamp_ntz: Timestamp(MICROSECOND, null)",
            "variant: Struct<metadata: LargeBinary not null, value: LargeBinary not null>",
            "list: List<item: Int(32, true)>",
            "map: Map(false)<entries: Struct<keys: Int(32, true) not null, values: LargeUtf8> not"
                + " null>",
            "point: Struct<x: Int(32, true) not null, y: Int(32, true)>");
  }

  static Stream<ColumnType> typesThatStayJson() {
    ColumnType list = new ArrayOf(Scalar.INT, true);
    ColumnType map = new MapOf(Scalar.INT, Scalar.INT, true);
    return Stream.of(
        new ColumnType.Decimal(10, 2),
        new ColumnType.Other("INTERVAL DAY"),
        new Struct(List.of()),
        new ArrayOf(list, true),
        new ArrayOf(map, true),
        new MapOf(Scalar.INT, list, true),
        new MapOf(Scalar.INT, map, true),
        new MapOf(Scalar.FLOAT, Scalar.INT, true),
        new MapOf(Scalar.DOUBLE, Scalar.INT, true),
        new MapOf(Scalar.BINARY, Scalar.INT, true),
        new MapOf(Scalar.VARIANT, Scalar.INT, true),
        new MapOf(new ColumnType.Decimal(3, 0), Scalar.INT, true));
  }

  @ParameterizedTest
  @MethodSource("typesThatStayJson")
  void aTableIsRefusedByTheColumnAndItsType(ColumnType type) {
    assertThatThrownBy(() -> ArrowEncoder.of(table(type)))
        .hasMessageStartingWith("the column 'c' is " + type.ddl() + ", ");
    ColumnType nested = new ArrayOf(new Struct(List.of(new Column("in", type, true))), true);
    assertThatThrownBy(() -> ArrowEncoder.of(table(nested)))
        .hasMessageStartingWith("the column 'c[].in' is " + type.ddl() + ", ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"other":77}                       | no column for a row's field 'other'
          {"other":null}                     | no column for a row's field 'other'
          {"INT":77}                         | no column for a row's field 'INT'
          {"point":{"x":1,"z":77}}           | no column for a row's field 'point.z'
          {"rest":"77"}                      | 'rest' is VARIANT, and a row has a value for it
          {"rest":[77]}                      | 'rest' is VARIANT, and a row has a value for it
          {"int":77,"int":2}                 | 'int' is INT, and a row has two fields
          {"int":null,"list":[],"int":77}    | 'int' is INT, and a row has two fields
          {"int":"77"}                       | 'int' is INT, and a row has a value of another type
          {"int":77.0}                       | of another type
          {"boolean":77}                     | of another type
          {"string":77}                      | of another type
          {"double":"77F"}                   | of another type
          {"double":true}                    | of another type
          {"timestamp":"1977-01-01T00:00Z"}  | of another type
          {"variant":{"a":77}}               | of another type
          {"list":{"a":77}}                  | of another type
          {"map":[77]}                       | of another type
          {"point":[77]}                     | of another type
          {"map":{"077":""}}                 | 'map[key]' is INT
          {"map":{"77":"","77":""}}          | a key twice
          {"tinyint":128}                    | out of its range
          {"tinyint":-129}                   | out of its range
          {"smallint":32768}                 | out of its range
          {"date":2147483648}                | out of its range
          {"bigint":9223372036854775808}     | out of its range
          {"bigint":-9223372036854775809}    | out of its range
          {"bigint":18446744073709551617}    | out of its range
          {"float":77e38}                    | out of its range
          {"double":77e-400}                 | out of its range
          {"binary":"77!"}                   | not base64
          {"string":"77\\ud800"}             | half of a surrogate pair
          {"variant":"\\"\\\\udc0077\\""}    | half of a surrogate pair
          {"point":{"y":77}}                 | 'point.x' is INT, NOT NULL, and a row has no value
          {"point":{"x":null}}               | 'point.x' is INT, NOT NULL, and a row has no value
          {"list":[77,null]}                 | a null in an array or a map
          {"map":{"77":null}}                | a null in an array or a map
          {"variant":""}                     | not one JSON value
          {"variant":"77 1"}                 | not one JSON value
          {"variant":"[77"}                  | not one JSON value
          {"variant":"{\\"a\\":77,\\"a\\":1}"} | a key twice
          {"variant":"77e400"}               | cannot hold exactly
          {"variant":"77e99999999999"}       | cannot hold exactly
          {"variant":"0.770000000000000000000000000000000000001"} | cannot hold exactly
          [77]                               | not one JSON object
          {"int":77}{}                       | not one JSON object
          {"int":77,                         | not one JSON object
          """)
  void aRowIsRefusedWithTheReasonAndWithoutItsValue(String row, String why) {
    assertThatThrownBy(() -> ArrowEncoder.of(EVERY_TYPE).encode(List.of(asItIs("{}"), asItIs(row))))
        .isInstanceOf(NotEncodableException.class)
        .hasMessageContaining(why)
        .hasMessageNotContaining("77");
  }

  @Test
  void rareFormsOfJsonAreEncoded() throws Exception {
    List<Row> rows =
        Stream.of(
                "{}",
                "{\"rest\":null,\"int\":-0,\"double\":-0,\"float\":0.0E7} ",
                "{\"\\u0069nt\":1,\"string\":\"\\ud83d\\ude00\",\"binary\":\"\\/w==\"}",
                "{\"variant\":\"{\\\"\\\\ud83d\\\\ude00\\\":1,\\\"ｚ\\\":2,\\\"\\\":3}\"}")
            .map(FittedRows::asItIs)
            .toList();
    assertSameEitherWay("rare forms", EVERY_TYPE, rows);
  }

  @ParameterizedTest
  @CsvSource({
    "-128, BYTE",
    "128, SHORT",
    "32768, INT",
    "9007199254740993, LONG",
    "9223372036854775808, DECIMAL16",
    "1.10, DECIMAL4",
    "0.0000000001, DECIMAL8",
    "1234567890.123456789, DECIMAL16",
    "1e23, DOUBLE",
    "2E-300, DOUBLE",
    "1.0000000000000001e-5, DECIMAL16",
    "1000000000000000000000000000000000000000, DOUBLE"
  })
  void aVariantsNumberKeepsItsValue(String number, Variant.Type type) throws Exception {
    VariantWriter.Variant written =
        VariantWriter.fromJson(
            new ColumnPart("c", Scalar.VARIANT, true, new MessageSize()),
            number.getBytes(UTF_8),
            0,
            number.length());
    Variant read =
        new Variant(
            ByteBuffer.wrap(written.value().array()), ByteBuffer.wrap(written.metadata().array()));
    assertThat(read.getType()).isEqualTo(type);
    assertVariantArrives(number);
  }

  @Test
  void aLargeVariantGetsWiderCountsAndOffsets() throws Exception {
    for (int count : List.of(255, 256, 9000)) {
      assertVariantArrives(objectOf(count));
      assertVariantArrives("[" + "123456789012,".repeat(count - 1) + "0]");
    }
  }

  @Test
  void aVariantsDepthAndKeysAreBounded() throws Exception {
    assertVariantArrives("[".repeat(100) + "]".repeat(100));
    assertThatThrownBy(() -> assertVariantArrives("[".repeat(50_000) + "]".repeat(50_000)))
        .hasMessageContaining("more than 100 levels");
    assertThatThrownBy(() -> assertVariantArrives(objectOf(20_001)))
        .hasMessageContaining("more than 20000 different keys");
  }

  @Test
  void aLargeBatchIsSplitAndNoRowIsLostAtTheCut() throws Exception {
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      String rest = "\"boolean\":true,\"list\":[1],\"map\":{\"1\":\"a\"},\"variant\":\"[1]\"";
      rows.add(asItIs("{\"int\":%d,\"string\":\"%s\",%s}".formatted(i, "x".repeat(100_000), rest)));
    }
    assertThat(ArrowEncoder.of(EVERY_TYPE).encode(rows))
        .map(ArrowMessage::rows)
        .containsExactly(20, 20, 10);
    assertSameEitherWay("split", EVERY_TYPE, rows);
  }

  @Test
  void aRowOverTheSizeOfAMessageGoesAloneUpToALimit() throws Exception {
    ArrowEncoder encoder = ArrowEncoder.of(table(Scalar.STRING));
    Row large = asItIs("{\"c\":\"" + "x".repeat(3 << 20) + "\"}");
    assertThat(encoder.encode(List.of(asItIs("{}"), large, asItIs("{}")))).hasSize(3);
    assertThatThrownBy(() -> encoder.encode(List.of(asItIs("{" + " ".repeat(4 << 20) + "}"))))
        .hasMessageContaining("more than 4 MiB");
  }

  @Test
  void aWideTableSendsOnlyTheColumnsThatItsRowsHaveFilled() throws Exception {
    List<Column> columns = new ArrayList<>(WIDE);
    columns.add(new Column("rest", Scalar.VARIANT, true));
    TableSchema table = TableSchema.fixed(columns, "rest");
    List<Row> first = List.of(asItIs("{\"c9\":1,\"c8\":null}"), asItIs("{\"c7\":2}"));
    ArrowEncoder narrow = otherEncoder(ArrowEncoder.of(table), first);
    assertThat(StoredRows.schemaOf(narrow).getFields())
        .map(Field::getName)
        .containsExactly("c7", "c9");
    assertThat(StoredRows.fromArrow(table, narrow, narrow.encode(first)))
        .isEqualTo(StoredRows.fromJson(table, first));

    List<Row> later = List.of(asItIs("{\"c8\":3}"));
    ArrowEncoder wider = otherEncoder(narrow, later);
    assertThat(StoredRows.schemaOf(wider).getFields())
        .map(Field::getName)
        .containsExactly("c7", "c8", "c9");
    assertThat(StoredRows.fromArrow(table, wider, wider.encode(later)))
        .isEqualTo(StoredRows.fromJson(table, later));

    for (String forJson : List.of("{\"rest\":\"1\"}", "{\"other\":1}", "{\"c7\":true}", "{")) {
      assertThat(otherEncoder(wider, List.of(asItIs(forJson)))).as(forJson).isNull();
    }
    List<Row> empty = List.of(asItIs("{}"));
    assertThat(otherEncoder(ArrowEncoder.of(table), empty).encode(empty)).hasSize(1);
  }

  private static ArrowEncoder otherEncoder(ArrowEncoder encoder, List<Row> rows) {
    return assertThrows(NotEncodableException.class, () -> encoder.encode(rows)).otherEncoder();
  }

  @Test
  void nullsOfAWideTypeCannotFillTheHeap() {
    List<Row> each = WIDE.stream().map(column -> asItIs("{\"" + column.name() + "\":1}")).toList();
    List<Row> tiny = Collections.nCopies(500, each).stream().flatMap(List::stream).toList();
    assertThatThrownBy(() -> ArrowEncoder.of(TableSchema.fixed(WIDE, null)).encode(tiny))
        .hasMessageContaining("much smaller as JSON");
    Row emptyStructs = asItIs("{\"c\":[" + "{},".repeat(300_000) + "{}]}");
    assertThatThrownBy(
            () ->
                ArrowEncoder.of(table(new ArrayOf(new Struct(WIDE), true)))
                    .encode(List.of(emptyStructs)))
        .hasMessageContaining("more than 4 MiB");
  }

  @ParameterizedTest
  @CsvSource({"30, 3.5", "300, 10", "5000, 14"})
  void aPumpsRowsShrink(int count, double times) throws Exception {
    List<Row> rows = FittedRows.pumps(count);
    int json = rows.stream().mapToInt(row -> row.json().length).sum();
    List<ArrowMessage> messages = ArrowEncoder.of(FittedRows.PUMPS).encode(rows);
    assertThat(messages.stream().mapToInt(ArrowMessage::bytes).sum() * times).isLessThan(json);
  }

  private static void assertVariantArrives(String json) throws Exception {
    TableSchema table = table(Scalar.VARIANT);
    Row row = asItIs("{\"c\":\"" + json.replace("\"", "\\\"") + "\"}");
    assertSameEitherWay("variant", table, List.of(row));
  }

  private static String objectOf(int keys) {
    return IntStream.range(0, keys)
        .mapToObj(i -> "\"key-" + i + "\":" + i)
        .collect(joining(",", "{", "}"));
  }

  private static TableSchema table(ColumnType type) {
    return TableSchema.fixed(List.of(new Column("c", type, true)), null);
  }

  private static TableSchema everyType() {
    List<Column> columns = new ArrayList<>();
    for (Scalar type : Scalar.values()) {
      columns.add(new Column(type.name().toLowerCase(Locale.ROOT), type, true));
    }
    columns.add(new Column("rest", Scalar.VARIANT, true));
    columns.add(new Column("list", new ArrayOf(Scalar.INT, false), true));
    columns.add(new Column("map", new MapOf(Scalar.INT, Scalar.STRING, false), true));
    List<Column> point =
        List.of(new Column("x", Scalar.INT, false), new Column("y", Scalar.INT, true));
    columns.add(new Column("point", new Struct(point), true));
    return TableSchema.fixed(columns, "rest");
  }
}
