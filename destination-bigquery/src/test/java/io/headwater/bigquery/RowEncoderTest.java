package io.headwater.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import io.headwater.core.model.Sizes;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;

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
      assertThatThrownBy(() -> encoder.encode(json)).isInstanceOf(BadValue.class);
    }

    assertThat(liveBytes() - before).isLessThan(10L * Sizes.MB);
  }

  private static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
