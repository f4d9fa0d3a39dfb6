package io.headwater.grpc.arrow;

import static io.headwater.grpc.arrow.ArrowBatches.values;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.arrow.FlightData;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.Utf8;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Any schema and batch give a refusal, or rows that are each one object or name their fault. */
@Tag("slow")
class ArrowFuzzTest {
  private static final Limits LIMITS =
      TestLimits.of(10_000, 20_000, 16, Sizes.MB, 1, Duration.ofMinutes(1));

  static Stream<Arguments> seeds() {
    List<Arguments> seeds = new ArrayList<>();
    for (int seed = 0; seed < 12; seed++) {
      RandomColumn row = RandomColumn.struct("", 3, 2, new Random(seed));
      ArrowBatches schema = new ArrowBatches(row.field().getChildren());
      List<? extends List<?>> rows =
          Stream.generate(row.present()).limit(3).map(each -> (List<?>) each.sent()).toList();
      seeds.add(
          Arguments.of(schema.schema(), schema.batch(CodecType.values()[seed % 3], rows).at(0)));
    }
    ArrowBatches variants = ArrowBatches.of(ArrowBatches.variant("v"));
    HexFormat hex = HexFormat.of();
    List<Object> object =
        values(hex.parseHex("0101000161"), hex.parseHex("020100000903020002040c070578"));
    seeds.add(Arguments.of(variants.schema(), variants.batch(values(object)).at(0)));
    return seeds.stream();
  }

  @MethodSource("seeds")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @FuzzTest(maxDuration = "10m")
  void anyStreamBecomesRowsOrIsRefused(byte[] first, byte[] second) throws IOException {
    if (first != null && second != null) {
      rowsOf(first, second);
    }
  }

  /** A small share of the fuzzer's work, which every build does. */
  @Test
  void changedBytesGiveRowsOrARefusal() throws IOException {
    Random random = new Random(1);
    int rows = 0;
    for (Arguments seed : seeds().toList()) {
      for (int i = 0; i < 400; i++) {
        byte[][] messages = {((byte[]) seed.get()[0]).clone(), ((byte[]) seed.get()[1]).clone()};
        byte[] changed = messages[random.nextInt(2)];
        changed[random.nextInt(changed.length)] = (byte) random.nextInt();
        rows += rowsOf(messages[0], messages[1]);
      }
    }
    assertThat(rows).isGreaterThan(1000);
  }

  private static int rowsOf(byte[] first, byte[] second) throws IOException {
    try {
      ArrowSchema schema = ArrowSchema.read(FlightData.read(first).header(), LIMITS);
      schema.declaredColumns();
      FlightData data = FlightData.read(second);
      BatchRows rows = BatchRows.read(schema, data.header(), data.body(), LIMITS);
      while (rows.hasNext()) {
        BatchRows.Row row = rows.next();
        if (!row.isCut() && !schema.holdsJsonRows() && Utf8.firstInvalid(row.json()) < 0) {
          assertThat(isOneObject(row.json())).isEqualTo(row.fault() == null);
        }
      }
      return rows.nextIndex();
    } catch (Refusal why) {
      assertThat(why.kind()).isIn(Refusal.Kind.UNDECODABLE, Refusal.Kind.TOO_LARGE);
      return 0;
    } catch (ProtoView.Malformed notProtobuf) {
      return 0;
    }
  }

  private static boolean isOneObject(byte[] json) {
    try (JsonParser parser = JsonParsers.CHECKED.createParser(json)) {
      return parser.nextToken() == JsonToken.START_OBJECT
          && parser.skipChildren().nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }
}
