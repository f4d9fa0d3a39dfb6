package io.headwater.rest;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.rest.HttpGateway.PATH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.limits.Limits;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.watch.Omission;
import io.headwater.storage.QueueFixture;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpDurabilityTest {
  private static final String ONE = "200 {\"accepted\":1}";
  private static final String KEY = "Idempotency-Key";

  @TempDir Path directory;
  private HttpGateway gateway;

  @BeforeEach
  void start() throws IOException {
    gateway = new HttpGateway(new QueueFixture(directory), Limits.DEFAULTS);
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
  }

  @Test
  void withholdsTheReplyUntilDurable() throws IOException {
    gateway.store().gate().hold();
    try (RawHttpClient client = gateway.connect()) {
      client.write(RawHttpClient.post(PATH, "{}"));
      gateway.store().gate().awaitHeld();
      assertNoReply(client);

      gateway.store().gate().release();
      assertThat(client.reply()).isEqualTo(ONE);
    }
  }

  @Test
  void aFailedSyncIsNoSuccess() throws IOException {
    gateway.store().gate().hold();
    try (RawHttpClient client = gateway.connect()) {
      client.write(RawHttpClient.post(PATH, "{}"));
      gateway.store().gate().awaitHeld();
      gateway.store().gate().fail();

      assertThat(client.reply()).startsWith("503 {\"error_code\":\"UNAVAILABLE\"");
      assertThat(client.replyHead()).contains("retry-after: ");
    }
  }

  @Test
  void stoppingAnswersWhatIsInFlight() throws IOException {
    try (RawHttpClient storing = gateway.connect();
        RawHttpClient receiving = gateway.connect();
        RawHttpClient idle = gateway.connect()) {
      assertThat(idle.write(RawHttpClient.post(PATH, "[]")).reply()).startsWith("200 ");
      assertThat(receiving.write(RawHttpClient.head(PATH, 9, "Expect: 100-continue")).reply())
          .isEqualTo("100 ");
      gateway.store().gate().hold();
      storing.write(RawHttpClient.post(PATH, "{}"));
      gateway.store().gate().awaitHeld();

      Future<Void> stopped = gateway.stop();
      assertThat(receiving.reply()).startsWith("503 ").contains("shutting down");
      gateway.store().gate().release();
      assertThat(storing.reply()).isEqualTo(ONE);
      stopped.await();
      assertThat(idle.isAtEnd()).isTrue();
    }
  }

  @Test
  void aRepeatIsStoredOnceAlsoAcrossARestart() throws IOException {
    assertThat(gateway.post(PATH, "[{},{}]", KEY, "a")).isEqualTo("200 {\"accepted\":2}");
    assertThat(gateway.post(PATH, "[{},{}]", KEY, "a")).isEqualTo("200 {\"accepted\":2}");
    gateway.restart();
    assertThat(
            gateway.post(PATH, HttpGateway.gzip("[{},{}]"), KEY, "a", "Content-Encoding", "gzip"))
        .isEqualTo("200 {\"accepted\":2}");

    assertThat(gateway.store().records(TABLE)).hasSize(2);
    assertThat(gateway.omitted(Omission.DUPLICATE)).isEqualTo(1);
  }

  @Test
  void aRepeatWaitsForTheFirstOnesSync() throws IOException {
    gateway.store().gate().hold();
    try (RawHttpClient first = gateway.connect();
        RawHttpClient repeat = gateway.connect()) {
      first.write(RawHttpClient.post(PATH, "{}", KEY + ": a"));
      gateway.store().gate().awaitHeld();
      repeat.write(RawHttpClient.post(PATH, "{}", KEY + ": a"));
      assertNoReply(repeat);

      gateway.store().gate().release();
      assertThat(List.of(first.reply(), repeat.reply())).containsOnly(ONE);
    }
    assertThat(gateway.store().records(TABLE)).hasSize(1);
  }

  @Test
  void aKeyWithOtherContentIsANewRequest() {
    gateway.post(PATH, "{\"n\":1}", KEY, "a");
    gateway.post(PATH, "{\"n\":2}", KEY, "a");
    gateway.post(PATH, "{\"n\":2}", KEY, "b");
    gateway.post(PATH + "?site=2", "{\"n\":2}", KEY, "a");
    gateway.post("/ingest/main.iot.other", "{\"n\":2}", KEY, "a");

    assertThat(gateway.store().counts().accepted()).isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRetryAfterAFailedSyncIsStoredOnce(boolean reachedTheDisk) {
    if (reachedTheDisk) {
      gateway.store().gate().failAfterWriting();
    } else {
      gateway.store().gate().fail();
    }
    assertThat(gateway.post(PATH, "{}", KEY, "a")).startsWith("503 ");
    assertThat(gateway.post(PATH, "{}", KEY, "a")).startsWith("503 ");
    gateway.store().gate().release();

    await().atMost(TestGateway.TIMEOUT).until(() -> gateway.post(PATH, "{}", KEY, "a").equals(ONE));
    assertThat(gateway.store().records(TABLE)).hasSize(1);
  }

  @Test
  void forgetsTheOldestKeys() throws IOException {
    for (int key = 0; key < 6; key++) {
      gateway.post(PATH, "{}", KEY, "k" + key);
    }
    gateway.restart();
    gateway.post(PATH, "{}", KEY, "k6");
    for (int key = 3; key <= 6; key++) {
      gateway.post(PATH, "{}", KEY, "k" + key);
    }
    assertThat(gateway.store().records(TABLE)).hasSize(7);

    gateway.post(PATH, "{}", KEY, "k2");
    assertThat(gateway.store().records(TABLE)).hasSize(8);
    assertThat(gateway.ingest().state("http")).hasSize(HttpGateway.KEY_CAPACITY);
  }

  /** Two round trips on the listener's one thread show that it has dealt with what came before. */
  private void assertNoReply(RawHttpClient client) throws IOException {
    assertThat(gateway.post(PATH, "[]")).startsWith("200 ");
    assertThat(gateway.post(PATH, "[]")).startsWith("200 ");
    assertThat(client.hasReply()).isFalse();
  }
}
