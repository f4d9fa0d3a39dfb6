package io.headwater.grpc.arrow;

import static io.headwater.grpc.arrow.ArrowBatches.INT;
import static io.headwater.grpc.arrow.ArrowBatches.field;
import static io.headwater.grpc.arrow.ArrowBatches.values;
import static io.headwater.grpc.arrow.RawBatch.ints;
import static org.apache.arrow.flatbuf.CompressionType.LZ4_FRAME;
import static org.apache.arrow.flatbuf.CompressionType.ZSTD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.github.luben.zstd.Zstd;
import com.google.flatbuffers.FlatBufferBuilder;
import com.sun.management.ThreadMXBean;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Schemas and batches that are refused whole, under the default limits. */
class ArrowRefusalsTest {
  private static final ArrowType STRUCT = ArrowType.Struct.INSTANCE;
  private static final ArrowType LIST = ArrowType.List.INSTANCE;
  private static final Field NUMBER = field("c", INT);
  private static final Field NOTHING = field("c", ArrowType.Null.INSTANCE);
  private static final Field TEXT = field("c", ArrowType.Utf8.INSTANCE);
  private static final Field VIEW = field("c", ArrowType.Utf8View.INSTANCE);

  static Stream<Arguments> schemas() {
    DictionaryEncoding codes = new DictionaryEncoding(1, false, null);
    Map<String, String> marker = Map.of("ARROW:extension:name", "arrow.parquet.variant");
    Field deep = NUMBER;
    for (int i = 0; i < Limits.DEFAULTS.nestingDepth(); i++) {
      deep = field("c", LIST, deep);
    }
    return Stream.of(
        schema("the schema has no columns"),
        schema("'d' is dictionary-encoded", new Field("d", new FieldType(true, INT, codes), null)),
        schema(
            "'s.d' is an Arrow Duration, which is not supported",
            field("s", STRUCT, field("d", new ArrowType.Duration(TimeUnit.SECOND)))),
        schema("'u' is an Arrow Union", field("u", new ArrowType.Union(UnionMode.Dense, null))),
        schema("'l' is an Arrow ListView", field("l", new ArrowType.ListView(), NUMBER)),
        schema("'n' is an Arrow Int", field("n", new ArrowType.Int(24, true))),
        schema("'n' is an Arrow Decimal", field("n", new ArrowType.Decimal(5, 1 << 30, 128))),
        schema("'c' comes twice", NUMBER, TEXT),
        schema("'s.c' comes twice", field("s", STRUCT, NUMBER, TEXT)),
        schema("'l' is a list or a map, and must have one child", field("l", LIST)),
        schema("has keys of a nested type", ArrowBatches.map("m", STRUCT, NUMBER)),
        schema(
            "'v' is a shredded VARIANT",
            new Field("v", new FieldType(true, STRUCT, null, marker), List.of(NUMBER))),
        schema("has a name of over 1024 bytes", field("n".repeat(1025), INT)),
        schema(
            "the schema's fields take over 2",
            IntStream.range(0, 12_000).mapToObj(i -> field("c" + i, INT)).toArray(Field[]::new)),
        schema("nests deeper than 128 levels", deep));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("schemas")
  void aSchemaIsRefusedWithItsColumn(String reason, ArrowBatches schema) {
    assertThatThrownBy(
            () -> ArrowSchema.read(new ProtoView(schema.schemaHeader()), Limits.DEFAULTS))
        .hasMessageContaining(reason);
  }

  @Test
  void aSmallSchemaCannotDescribeBillionsOfFields() {
    FlatBufferBuilder out = new FlatBufferBuilder();
    int[] names = {out.createString("a"), out.createString("b")};
    out.startTable(0);
    int struct = out.endTable();
    int children = out.createVectorOfTables(new int[0]);
    for (int level = 0; level < 40; level++) {
      int[] pair = new int[2];
      for (int i = 0; i < 2; i++) {
        pair[i] =
            org.apache.arrow.flatbuf.Field.createField(
                out, names[i], true, Type.Struct_, struct, 0, children, 0);
      }
      children = out.createVectorOfTables(pair);
    }
    int schema = Schema.createSchema(out, (short) 0, children, 0, 0);
    out.finish(Message.createMessage(out, MetadataVersion.V5, MessageHeader.Schema, schema, 0, 0));

    assertThatThrownBy(() -> ArrowSchema.read(new ProtoView(out.sizedByteArray()), Limits.DEFAULTS))
        .hasMessageContaining("the schema's fields take over 2");
  }

  static Stream<Arguments> tooLarge() {
    byte[] small = Zstd.compress(new byte[4]);
    int half = Limits.DEFAULTS.requestBytes() / 2 + 1;
    return Stream.of(
        batch("decompressed", NUMBER, one().compressed(ZSTD, Long.MAX_VALUE, small)),
        batch("decompressed", NUMBER, one().compressed(LZ4_FRAME, 2 * half, small)),
        batch(
            "decompressed",
            TEXT,
            one().compressed(ZSTD, half, small).compressed(ZSTD, half, small)),
        batch("claims 65537 rows", NOTHING, new RawBatch(65_537).node(65_537, 65_537)),
        batch("claims 4294967297 rows", field("c", STRUCT), new RawBatch(1L << 32 | 1).array(1)),
        batch(
            "claims 2000000000 rows or elements",
            field("c", LIST, NOTHING),
            one().buffer(ints(0, 2_000_000_000)).node(2_000_000_000, 0)),
        batch(
            "as JSON, the batch is over",
            field("n".repeat(1000), STRUCT),
            new RawBatch(60_000).array(60_000)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("tooLarge")
  void aClaimPastALimitIsRefusedBeforeItIsAllocated(String reason, Field field, RawBatch batch) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    ArrowBatches.of(field).schemaHeader();
    long before = threads.getCurrentThreadAllocatedBytes();

    Refusal why = refusalOf(field, batch);

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(8L * Sizes.MB);
    assertThat(why.kind()).isEqualTo(Refusal.Kind.TOO_LARGE);
    assertThat(why.reason()).contains(reason);
  }

  static Stream<Arguments> malformed() {
    byte[] four = Zstd.compress(new byte[4]);
    return Stream.of(
        batch("negative length", NUMBER, new RawBatch(-1)),
        batch("fewer arrays", NUMBER, new RawBatch(1)),
        batch("fewer buffers", NUMBER, one()),
        batch("more arrays or buffers", NUMBER, one().buffer(ints(1)).buffer(ints(1))),
        batch("another length", NUMBER, new RawBatch(2).array(1).buffer(ints(1, 2))),
        batch("too short", NUMBER, one().buffer(new byte[3])),
        batch("too short", NUMBER, new RawBatch(1).node(1, 1).range(0, 0).buffer(ints(1))),
        batch("count of nulls", NUMBER, new RawBatch(1).node(1, 2)),
        batch("lies outside", NUMBER, one().range(Long.MAX_VALUE, 4)),
        batch("overlap", TEXT, one().buffer(ints(0, 1)).range(0, 8)),
        batch("an offset", TEXT, one().buffer(ints(0, 5)).buffer(new byte[4])),
        batch("an offset", TEXT, one().buffer(ints(2, 1)).buffer(new byte[4])),
        batch("an offset", TEXT, one().buffer(ints(-1, 1)).buffer(new byte[4])),
        batch(
            "an offset",
            field("c", LIST, NUMBER),
            one().buffer(ints(0, 2)).array(1).buffer(ints(1))),
        batch(
            "fewer elements",
            field("c", new ArrowType.FixedSizeList(2), NUMBER),
            one().array(1).buffer(ints(1))),
        batch("shorter than its struct", field("c", STRUCT, NUMBER), one().array(0).range(0, 0)),
        batch("no count of its buffers", VIEW, one().buffer(ints(0, 0, 0, 0))),
        batch("too many buffers", VIEW, one().buffer(ints(0, 0, 0, 0)).viewBuffers(65_537)),
        batch("a view", VIEW, one().buffer(ints(13, 0, 0, 4)).buffer(new byte[16]).viewBuffers(1)),
        batch("not with ZSTD or LZ4_FRAME", NUMBER, one().compressed((byte) 7, 4, four)),
        batch("begin with its length", NUMBER, one().compressed(ZSTD, -2, four)),
        batch("is not ZSTD of the length", NUMBER, one().compressed(ZSTD, 5, four)),
        batch("is not ZSTD", NUMBER, one().compressed(ZSTD, 4, Zstd.compress(new byte[Sizes.MB]))),
        batch("is not LZ4_FRAME", NUMBER, one().compressed(LZ4_FRAME, 4, four)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("malformed")
  void aMalformedBatchIsRefusedBeforeItsFirstRow(String reason, Field field, RawBatch batch) {
    Refusal why = refusalOf(field, batch);
    assertThat(why.kind()).isEqualTo(Refusal.Kind.UNDECODABLE);
    assertThat(why.reason()).contains(reason);
  }

  @Test
  void viewsThatShareTheirBytesCountAsOftenAsTheyAreUsed() {
    int[] views = IntStream.range(0, 4 * 2000).map(i -> i % 4 == 0 ? Sizes.MB : 0).toArray();
    RawBatch batch = new RawBatch(2000).array(2000).zstd(ints(views)).zstd(new byte[Sizes.MB]);
    assertThat(refusalOf(VIEW, batch.viewBuffers(1)).reason()).startsWith("as JSON, the batch");
  }

  /** Its keys are not in the schema, so only the rows that are written can show the growth. */
  @Test
  void aBatchOfVariantsEndsWhereItsJsonPassesTheLimit() throws Refusal {
    byte[] value = {0};
    for (int level = 0; level < 30; level++) {
      byte[] inner = value;
      // An array whose two elements are the same bytes.
      value = new byte[inner.length + 5];
      System.arraycopy(new byte[] {3, 2, 0, 0, (byte) inner.length}, 0, value, 0, 5);
      System.arraycopy(inner, 0, value, 5, inner.length);
    }
    ArrowBatches schema = ArrowBatches.of(ArrowBatches.variant("v"));
    List<List<Object>> rows = Collections.nCopies(100, values(values(new byte[] {1, 0, 0}, value)));
    Limits small = TestLimits.of(20_000, 20_000, 128, Sizes.MB, 1, Duration.ofMinutes(1));
    BatchRows left = Decoded.open(schema, schema.batch(CodecType.NO_COMPRESSION, rows), small);

    assertThatThrownBy(
            () -> {
              while (left.hasNext()) {
                assertThat(left.next().isCut()).isTrue();
              }
            })
        .hasMessageStartingWith("as JSON, the batch is over 640000 bytes");
  }

  @Test
  void theDensestBatchOf2MiBIsWithinTheLimits() throws Refusal {
    int rows = 16 * Sizes.MB;
    ArrowBatches schema = ArrowBatches.of(field("n".repeat(50), ArrowType.Bool.INSTANCE));
    ArrowBatches.Batch batch = new RawBatch(rows).array(rows).zstd(new byte[rows / 8]).build();

    BatchRows left = Decoded.open(schema, batch, Limits.DEFAULTS);

    assertThat((long) left.next().json().length * rows).isLessThanOrEqualTo(left.maxJsonBytes());
  }

  private static RawBatch one() {
    return new RawBatch(1).array(1);
  }

  private static Refusal refusalOf(Field field, RawBatch batch) {
    return catchThrowableOfType(
        Refusal.class, () -> Decoded.open(ArrowBatches.of(field), batch.build(), Limits.DEFAULTS));
  }

  private static Arguments schema(String reason, Field... fields) {
    return Arguments.of(reason, ArrowBatches.of(fields));
  }

  private static Arguments batch(String reason, Field field, RawBatch batch) {
    return Arguments.of(reason, field, batch);
  }
}
