package io.headwater.grpc.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.provider.MethodSource;

/** Any bytes, as JSON or protobuf, give whole rows or a refusal. */
@Tag("slow")
class OtlpFuzzTest {
  private static final Limits LIMITS =
      TestLimits.of(20_000, 200_000, 16, Sizes.MB, 1, Duration.ofMinutes(1));

  static Stream<byte[]> seeds() throws Refusal {
    String attributes =
        "'attributes':[{'key':'service.name','value':{'stringValue':'a'}},{'key':'b','value':{'arrayValue':"
            + "{'values':[{'intValue':'1'},{'doubleValue':1.5},{'bytesValue':'AA=='},{'kvlistValue':{}}]}}}]";
    String point =
        "{'dataPoints':[{'count':1,'bucketCounts':[1],'positive':{'offset':1},'exemplars':[{}],%s}]}";
    String metrics =
        Stream.of("gauge", "sum", "histogram", "exponentialHistogram", "summary")
            .map(kind -> "{'" + kind + "':" + point.formatted(attributes) + "}")
            .collect(Collectors.joining(","));
    byte[] json =
        """
        {'resourceSpans':[{'resource':{%1$s},'scopeSpans':[{'spans':[{'kind':1,'events':[{}],'links':[{}],
         'spanId':'0011223344556677'}]}]}],'resourceLogs':[{'scopeLogs':[{'logRecords':[{%1$s}]}]}],
         'resourceMetrics':[{'scopeMetrics':[{'metrics':[%2$s]}]}]}
        """
            .formatted(attributes, metrics)
            .replace('\'', '"')
            .getBytes(UTF_8);
    List<byte[]> seeds = new ArrayList<>(List.of(json));
    for (Signal signal : Signal.values()) {
      seeds.add(OtlpJson.toProtobuf(signal, json).toArray());
    }
    return seeds.stream();
  }

  @MethodSource("seeds")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @FuzzTest(maxDuration = "10m")
  void anyRequestIsFlattenedOrRefused(byte[] request) {
    if (request == null) {
      return;
    }
    for (Signal signal : Signal.values()) {
      try {
        boolean json = request.length > 0 && request[0] == '{';
        new RequestFlattener(signal, LIMITS, new Checker(signal))
            .flatten(json ? OtlpJson.toProtobuf(signal, request) : new ProtoView(request));
      } catch (ProtoView.Malformed e) {
        assertThat(e).hasMessageMatching("(?s).+");
      } catch (Refusal why) {
        assertThat(why.kind()).isIn(Refusal.Kind.UNDECODABLE, Refusal.Kind.TOO_LARGE);
      }
    }
  }

  private record Checker(Signal signal) implements RequestFlattener.Sink {
    @Override
    public void row(byte[] json, List<Header> headers) {
      try {
        assertThat(OtlpGateway.JSON.readTree(JsonEditor.join(json, headers.get(0).value())).size())
            .isEqualTo(signal.layout.schema().columns().size());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void rejected(String reason) {
      assertThat(reason).isNotBlank();
    }

    @Override
    public void empty() {}
  }
}
