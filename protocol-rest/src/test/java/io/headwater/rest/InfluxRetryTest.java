package io.headwater.rest;

import static io.headwater.rest.InfluxGateway.TOKEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.json.JsonText;
import io.headwater.core.limits.Limits;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.testing.TestQueue;
import io.headwater.core.text.Sizes;
import io.headwater.storage.QueueFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No refusal makes either of Telegraf's outputs drop a batch, and none stores a part of one. */
class InfluxRetryTest {
  private static final String V1 = "/write?db=site";
  private static final String V2 = "/api/v2/write?bucket=site";
  private static final List<String> BOTH = List.of(V1, V2);
  private static final int REQUEST_BYTES = 64 * Sizes.KB;

  @TempDir Path directory;

  private InfluxGateway start(TestQueue store, Duration timeout) throws IOException {
    Limits limits = TestLimits.of(Sizes.KB, REQUEST_BYTES, 16, Sizes.MB, 100, timeout);
    return new InfluxGateway(store, limits);
  }

  /** The rules of plugins/outputs/influxdb/http.go and influxdb_v2/http.go in Telegraf 1.39. */
  private static void assertRetried(String url, String reply, int expectedStatus) {
    int status = Integer.parseInt(reply.substring(0, 3));
    String body = reply.substring(4);
    assertThat(status).as(reply).isEqualTo(expectedStatus);
    boolean retries =
        url.startsWith("/write")
            ? !body.isEmpty() && !JsonText.isJson(body)
            : status >= 500 || Set.of(401, 403, 413, 429).contains(status);
    assertThat(retries).as("%s retries after %s", url, reply).isTrue();
  }

  @Test
  void refusalsAreRetriedAndStoreNothing() throws IOException {
    try (InfluxGateway gateway = start(new MemoryFixture(), TestGateway.TIMEOUT)) {
      String tooMany = "m v=1\n".repeat(REQUEST_BYTES / 6 + 1);
      for (String url : BOTH) {
        assertRetried(url, gateway.post(url, "m v=1"), 401);
        assertRetried(url, gateway.post(url, "m v=1", "Authorization: Token pump:wrong"), 401);
        assertRetried(url, gateway.post(url, "m v=1\nbad\nlocked v=1", TOKEN), 403);
        assertRetried(url, gateway.post(url.replace("site", ""), "m v=1", TOKEN), 403);
        assertRetried(url, gateway.post(url, tooMany, TOKEN), 413);
        assertRetried(
            url,
            gateway.post(url, HttpGateway.gzip(tooMany), TOKEN, "Content-Encoding: gzip"),
            413);
        // Dead letters are far larger than these lines.
        assertRetried(url, gateway.post(url, "m v=1\n" + "x\n".repeat(1000), TOKEN), 413);
      }
      gateway.store().fill();
      for (String url : BOTH) {
        assertRetried(url, gateway.post(url, "m v=1", TOKEN), 503);
      }
      assertThat(gateway.records()).isEmpty();
      assertThat(gateway.letters()).isEmpty();
    }
  }

  @Test
  void aSlowUploadIsRetried() throws IOException {
    try (InfluxGateway gateway = start(new MemoryFixture(), Duration.ofMillis(300));
        RawHttpClient first =
            new RawHttpClient(gateway.port()).write(RawHttpClient.head(V1, 9, TOKEN) + "m v=1");
        RawHttpClient second =
            new RawHttpClient(gateway.port()).write(RawHttpClient.head(V2, 9, TOKEN) + "m v=1")) {
      assertRetried(V1, first.reply(), 408);
      assertRetried(V2, second.reply(), 503);
    }
  }

  @Test
  void onlyASyncedWriteSucceedsAndALongLineDoesNotStopIt() throws IOException {
    String longLine = "m s=\"" + "x".repeat(Sizes.KB) + "\"";
    try (InfluxGateway gateway = start(new QueueFixture(directory), TestGateway.TIMEOUT)) {
      assertThat(gateway.post(V1, longLine + "\nm v=1", TOKEN)).isEqualTo("204 ");
      assertThat(gateway.records()).containsExactly("influx/site/m {'time':null,'v':1}");
      assertThat(gateway.letters()).containsExactly("TOO_LARGE influx/site/m " + longLine);

      gateway.store().gate().hold();
      try (RawHttpClient client = new RawHttpClient(gateway.port())) {
        client.write(RawHttpClient.post(V1, "m v=2", TOKEN));
        gateway.store().gate().awaitHeld();
        assertThat(gateway.ingest().budget().usedBytes()).isPositive();
        gateway.store().gate().fail();
        assertRetried(V1, client.reply(), 503);
      }
    }
  }
}
