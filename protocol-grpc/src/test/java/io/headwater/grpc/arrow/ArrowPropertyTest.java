package io.headwater.grpc.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.grpc.arrow.RandomColumn.Sample;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.junit.jupiter.api.Test;

/** Whatever Arrow's library writes, with any codec, becomes records with the same values. */
class ArrowPropertyTest {
  private static final int SEEDS = Integer.getInteger("seeds", 90);
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  @Test
  void everyValueArrives() throws Exception {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      RandomColumn row = RandomColumn.struct("", 1 + random.nextInt(6), 3, random);
      ArrowBatches schema = new ArrowBatches(row.field().getChildren());
      List<Sample> samples = Stream.generate(row.present()).limit(random.nextInt(30)).toList();
      List<? extends List<?>> sent = samples.stream().map(each -> (List<?>) each.sent()).toList();

      List<String> records = Decoded.rows(schema, schema.batch(CodecType.values()[seed % 3], sent));

      assertThat(records).as("seed %d", seed).hasSameSizeAs(samples);
      for (int i = 0; i < records.size(); i++) {
        assertSame(JSON.readTree(records.get(i)), samples.get(i).expected(), "seed " + seed);
      }
    }
  }

  private static void assertSame(JsonNode found, Object expected, String where) {
    if (expected instanceof Map<?, ?> members) {
      assertThat(found.isObject() ? found.size() : -1).as(where).isEqualTo(members.size());
      members.forEach((key, value) -> assertSame(found.required((String) key), value, where));
    } else if (expected instanceof List<?> elements) {
      assertThat(found.isArray() ? found.size() : -1).as(where).isEqualTo(elements.size());
      for (int i = 0; i < elements.size(); i++) {
        assertSame(found.get(i), elements.get(i), where);
      }
    } else if (expected instanceof Float single) {
      assertThat(found.decimalValue().floatValue()).as(where).isEqualTo(single);
    } else if (expected instanceof Double real) {
      assertThat(found.decimalValue().doubleValue()).as(where).isEqualTo(real);
    } else if (expected instanceof Number exact) {
      assertThat(found.numberValue()).as(where).isNotNull();
      assertThat(found.decimalValue()).as(where).isEqualByComparingTo(new BigDecimal("" + exact));
    } else {
      assertThat(found).as(where).isEqualTo(JSON.valueToTree(expected));
    }
  }
}
