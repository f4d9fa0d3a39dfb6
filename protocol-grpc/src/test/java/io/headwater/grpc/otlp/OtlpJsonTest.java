package io.headwater.grpc.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Refusal;
import io.headwater.core.text.Sizes;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

class OtlpJsonTest {
  @Test
  void keepsFewOfTheKeysThatItHasRead() throws Refusal {
    OtlpJson.toProtobuf(Signal.LOGS, "{}".getBytes(UTF_8));
    String stem = "k".repeat(40_000);
    long before = liveBytes();

    for (int n = 0; n < 300; n++) {
      byte[] json = ("{\"" + n + stem + "\":1}").getBytes(UTF_8);
      OtlpJson.toProtobuf(Signal.LOGS, json);
    }

    assertThat(liveBytes() - before).isLessThan(10L * Sizes.MB);
  }

  private static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
