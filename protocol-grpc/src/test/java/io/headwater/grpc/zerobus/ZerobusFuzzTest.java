package io.headwater.grpc.zerobus;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Any descriptor and record give one JSON object or a refusal. */
@Tag("slow")
class ZerobusFuzzTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Limits LIMITS =
      TestLimits.of(20_000, Sizes.MB, 16, Sizes.MB, 1, Duration.ofMinutes(1));

  static Stream<Arguments> seeds() {
    return Stream.of(
            ReadingProtos.of(
                "float: 1 string: 'a' self {bytes: 'b' part {id: 1 packed: [1] names: 'c' map {key:"
                    + " 1}}}"),
            "{\"a\":\"}\\\"\",\"b\":{}}".getBytes(UTF_8))
        .map(record -> Arguments.of(ReadingProtos.DESCRIPTOR.toByteArray(), record));
  }

  @MethodSource("seeds")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @FuzzTest(maxDuration = "10m")
  void anyRecordBecomesJsonOrIsRefused(byte[] descriptor, byte[] record) throws IOException {
    if (descriptor == null || record == null) {
      return;
    }
    if (isOneObject(record)) {
      assertThat(new String(record, ISO_8859_1).strip()).startsWith("{").endsWith("}");
    }
    try {
      byte[] json =
          new ProtoToJson(
                  MessageType.read(new ProtoView(descriptor), () -> ProtoSyntax.PROTO3), LIMITS)
              .toJson(new ProtoView(record));
      assertThat(JSON.readTree(json).isObject()).isTrue();
      assertThat(isOneObject(json)).isTrue();
    } catch (Refusal why) {
      assertThat(why.kind()).isIn(Refusal.Kind.UNDECODABLE, Refusal.Kind.TOO_LARGE);
    }
  }

  private static boolean isOneObject(byte[] record) {
    try {
      JsonRecordCheck.requireOneObject(new ProtoView(record));
      return true;
    } catch (Refusal why) {
      return false;
    }
  }
}
