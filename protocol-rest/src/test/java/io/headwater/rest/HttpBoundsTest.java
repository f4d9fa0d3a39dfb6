package io.headwater.rest;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.rest.HttpGateway.PATH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.limits.Limits;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class HttpBoundsTest {
  private static final String ONE = "200 {\"accepted\":1}";
  private static final String RAW = "/ingest/raw/a";

  @TempDir Path directory;

  private static Limits limits(int requestBytes, int bufferBytes) {
    return TestLimits.of(requestBytes, requestBytes, 16, bufferBytes, 1000, TestGateway.TIMEOUT);
  }

  @Test
  void refusesAChunkedBodyAtTheLimit() throws IOException {
    String start =
        "POST "
            + RAW
            + " HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
            + "1\r\nx\r\n".repeat(1000);
    try (HttpGateway gateway =
            new HttpGateway(new QueueFixture(directory), limits(1000, Sizes.MB));
        RawHttpClient client = gateway.connect()) {
      assertThat(client.write(start + "0\r\n\r\n").reply()).isEqualTo(ONE);
      assertThat(client.write(start + "1\r\nx\r\n0\r\n\r\n").reply())
          .startsWith("413 ")
          .contains("for a request");
      assertThat(gateway.store().payloads(HttpGateway.BLOBS)).containsExactly("x".repeat(1000));
    }
  }

  @Test
  void stopsReadingWhileTheDiskIsStalled() throws IOException {
    byte[] body = new byte[4 * Sizes.MB];
    new Random(1).nextBytes(body);
    try (HttpGateway gateway =
        new HttpGateway(new QueueFixture(directory), limits(8 * Sizes.MB, Sizes.MB))) {
      gateway.store().gate().hold();
      List<CompletableFuture<String>> replies =
          Stream.generate(() -> gateway.send(RAW, body)).limit(6).toList();
      gateway.store().gate().awaitHeld();
      await()
          .during(Duration.ofMillis(500))
          .atMost(TestGateway.TIMEOUT)
          .until(() -> gateway.ingest().budget().usedBytes() < 8.5 * Sizes.MB);

      gateway.store().gate().release();
      assertThat(replies).extracting(CompletableFuture::join).containsOnly(ONE);
      assertThat(gateway.store().records(HttpGateway.BLOBS))
          .hasSize(6)
          .allMatch(record -> Arrays.equals(record.payload(), body));
      gateway.awaitBudget(used -> used == 0);
    }
  }

  @Test
  void unpacksNoMoreWhileTheDiskIsStalled() throws IOException {
    byte[] packed = HttpGateway.gzip("x".repeat(2 * Sizes.MB));
    try (HttpGateway gateway =
        new HttpGateway(new QueueFixture(directory), limits(8 * Sizes.MB, Sizes.MB))) {
      gateway.store().gate().hold();
      List<CompletableFuture<String>> replies =
          Stream.generate(() -> gateway.send(RAW, packed, "Content-Encoding", "gzip"))
              .limit(6)
              .toList();
      gateway.store().gate().awaitHeld();
      await()
          .during(Duration.ofMillis(500))
          .atMost(TestGateway.TIMEOUT)
          .until(() -> gateway.ingest().budget().usedBytes() < 3 * Sizes.MB);

      gateway.store().gate().release();
      assertThat(replies).extracting(CompletableFuture::join).containsOnly(ONE);
    }
  }

  @Test
  void refusesSmallRequestsOnceTheyFillTheBuffer() throws IOException {
    try (HttpGateway gateway = new HttpGateway(new QueueFixture(directory), limits(500, 500))) {
      gateway.store().gate().hold();
      for (int sent = 1; sent <= 2; sent++) {
        long before = gateway.ingest().budget().usedBytes();
        try (RawHttpClient client = gateway.connect()) {
          client.write(RawHttpClient.post(RAW, "x".repeat(450)));
          gateway.awaitBudget(used -> used > before && used < before + 1000);
        }
      }
      assertThat(gateway.post(RAW, "x")).startsWith("503 ").contains("buffer");
    }
  }

  @Test
  void aStalledUploadHoldsUpNoSmallRequest() throws IOException {
    try (HttpGateway gateway =
            new HttpGateway(new QueueFixture(directory), limits(8 * Sizes.MB, Sizes.MB));
        RawHttpClient stalled = gateway.connect();
        RawHttpClient small = gateway.connect()) {
      stalled.write(RawHttpClient.head(RAW, 3 * Sizes.MB) + "x".repeat(2 * Sizes.MB));
      gateway.awaitBudget(used -> used > 2 * Sizes.MB);

      assertThat(small.write(RawHttpClient.post(PATH, "{}")).reply()).isEqualTo(ONE);
      assertThat(small.write(RawHttpClient.post(PATH, "{}")).reply()).isEqualTo(ONE);
    }
  }

  @Test
  void timesOutSendersThatStall() throws IOException {
    Limits limits = TestLimits.of(1000, 1000, 16, Sizes.MB, 10, Duration.ofSeconds(1));
    try (HttpGateway gateway = new HttpGateway(new QueueFixture(directory), limits);
        RawHttpClient inBody = gateway.connect().write(RawHttpClient.head(PATH, 9) + "{}");
        RawHttpClient inHead = gateway.connect().write("POST /ing");
        RawHttpClient silent = gateway.connect()) {
      assertThat(inBody.reply()).startsWith("408 ").contains("2 bytes arrived");
      assertThat(inHead.isAtEnd()).isTrue();
      assertThat(silent.isAtEnd()).isTrue();
      assertThat(gateway.ingest().budget().usedBytes()).isZero();
      assertThat(gateway.store().records(TABLE)).isEmpty();
    }
  }

  @Test
  void closesConnectionsPastTheLimit() throws IOException {
    Limits limits = TestLimits.of(1000, 1000, 16, Sizes.MB, 1, Duration.ofMinutes(10));
    try (HttpGateway gateway = new HttpGateway(new QueueFixture(directory), limits)) {
      try (RawHttpClient first = gateway.connect()) {
        assertThat(first.write(RawHttpClient.post(PATH, "{}")).reply()).isEqualTo(ONE);
        try (RawHttpClient second = gateway.connect()) {
          assertThat(second.isAtEnd()).isTrue();
        }
      }
      await()
          .atMost(TestGateway.TIMEOUT)
          .ignoreExceptions()
          .until(() -> gateway.post(PATH, "{}").equals(ONE));
    }
  }

  @Test
  void aFullQueueRefusesNewRequestsButAnswersRepeats() throws IOException {
    try (HttpGateway gateway =
        new HttpGateway(
            new QueueFixture(directory, QueueFixture.settings(QueueSettings.SMALLEST_QUOTA)),
            Limits.DEFAULTS)) {
      assertThat(gateway.post(PATH, "{}", "Idempotency-Key", "a")).isEqualTo(ONE);
      gateway.store().fill();

      assertThat(gateway.post(PATH, "{}")).startsWith("503 {\"error_code\":\"QUEUE_FULL\"");
      assertThat(gateway.post(PATH, "{}", "Idempotency-Key", "a")).isEqualTo(ONE);
    }
  }
}
