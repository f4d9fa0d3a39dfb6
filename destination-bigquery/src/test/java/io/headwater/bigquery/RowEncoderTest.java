package io.headwater.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import com.google.protobuf.CodedInputStream;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowEncoderTest {
  @Test
  void keepsFewOfTheKeysThatItHasRead() {
    RowEncoder encoder =
        new RowEncoder(
            List.of(
                TableFieldSchema.newBuilder()
                    .setName("t")
                    .setType(TableFieldSchema.Type.STRING)
                    .build()));
    String stem = "k".repeat(40_000);
    long before = liveBytes();

    for (int n = 0; n < 300; n++) {
      byte[] json = ("{\"" + n + stem + "\":1}").getBytes(UTF_8);
      assertThatThrownBy(() -> encoder.encode(json)).isInstanceOf(UnfitException.class);
    }

    assertThat(liveBytes() - before).isLessThan(10L * Sizes.MB);
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY})
  void writesTheNumbersThatJsonSpellsAsWords(double value) throws UnfitException, IOException {
    TableFieldSchema field =
        TableFieldSchema.newBuilder().setName("f").setType(TableFieldSchema.Type.DOUBLE).build();
    byte[] json = ("{\"f\":\"" + value + "\"}").getBytes(UTF_8);

    CodedInputStream row = new RowEncoder(List.of(field)).encode(json).bytes().newCodedInput();

    row.readTag();
    assertThat(Double.valueOf(row.readDouble())).isEqualTo(Double.valueOf(value));
  }

  private static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
