package io.headwater.rest;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.rest.HttpGateway.PATH;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Sender;
import io.headwater.core.net.ListenException;
import io.headwater.core.source.SocketListener;
import io.headwater.core.source.TableSchemas;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.TestClients;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestsTest {
  private static final String ONE = "200 {\"accepted\":1}";
  private static final String NONE = "200 {\"accepted\":0}";

  @TempDir Path directory;
  private HttpGateway gateway;

  @BeforeEach
  void start() throws IOException {
    gateway = new HttpGateway(new MemoryFixture(), Limits.DEFAULTS);
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
  }

  @Test
  void takesObjectsArraysAndLines() {
    assertThat(gateway.post(PATH, "{\"s\":\"é😀\"}")).isEqualTo(ONE);
    assertThat(gateway.post(PATH, "{\"n\":1}\r\n{\"n\":2}\n")).isEqualTo("200 {\"accepted\":2}");
    assertThat(gateway.post("/zerobus/v1/tables/" + TABLE + "/insert", "[{\"n\":3}]"))
        .isEqualTo("200 {}");
    assertThat(gateway.post(PATH, "[]")).isEqualTo(NONE);
    assertThat(gateway.post("/ingest/noise/a", "anything")).isEqualTo(NONE);

    assertThat(gateway.store().payloads(TABLE))
        .containsExactly("{\"s\":\"é😀\"}", "{\"n\":1}", "{\"n\":2}", "{\"n\":3}");
  }

  @Test
  void storesTheSourceTheTableHeaderAndTheQueryButNoCredential() {
    for (String spelling : Message.TABLE_HEADERS) {
      String path = "/ingest/hall%201/a+b/%C3%A9?site=a+b%26&token=x&flag&Access%5Ftoken=y";
      assertThat(gateway.post(path, "{}", spelling, TABLE, "Authorization", "Bearer z"))
          .isEqualTo(ONE);

      List<QueuedRecord> records = gateway.store().records(TABLE);
      Envelope envelope = records.get(records.size() - 1).envelope();
      assertThat(envelope.source()).isEqualTo("hall 1/a+b/é");
      assertThat(envelope.sender())
          .isEqualTo(new Sender(Protocol.HTTP, "127.0.0.1").at("127.0.0.1"));
      assertThat(envelope.headers())
          .containsExactly(
              Header.of(spelling, TABLE),
              Header.of("site", "a b&"),
              Header.of("token", "x"),
              Header.of("flag", ""));
    }
  }

  @Test
  void readsTheBodyAsItsContentTypeSaysUnlessTheRouteNamesAFormat() {
    assertThat(gateway.post(PATH, "a;b\n1,5;x", "Content-Type", "Text/CSV; charset=utf-8"))
        .isEqualTo(ONE);
    assertThat(gateway.post("/ingest/raw/1", "a;b", "Content-Type", "text/csv")).isEqualTo(ONE);

    assertThat(gateway.store().payloads(TABLE))
        .containsExactly("{\"hw_other_readings\":{\"a\":\"1,5\"},\"a\":1.5,\"b\":\"x\"}");
    assertThat(gateway.store().payloads(HttpGateway.BLOBS)).containsExactly("a;b");
  }

  @Test
  @Tag("slow")
  void takesWhatCurlSends() throws Exception {
    Needs.program("curl");
    Path packed = Files.write(directory.resolve("rows.gz"), HttpGateway.gzip("{\"n\":1}"));

    assertThat(curl("-d", "{\"s\":\"a+b&c=5%\"}")).isEqualTo("{\"accepted\":1}");
    assertThat(
            curl(
                "-T",
                packed.toString(),
                "-H",
                "Content-Encoding: gzip",
                "-H",
                "Expect: 100-continue"))
        .isEqualTo("{\"accepted\":1}");
    assertThat(curl("--http1.0", "-d", "{\"n\":2}")).isEqualTo("{\"accepted\":1}");
    assertThat(curl("--http2", "-H", "Transfer-Encoding: chunked", "-d", "{\"n\":3}"))
        .isEqualTo("{\"accepted\":1}");
    assertThat(gateway.store().payloads(TABLE))
        .containsExactly("{\"s\":\"a+b&c=5%\"}", "{\"n\":1}", "{\"n\":2}", "{\"n\":3}");
  }

  @Test
  void invitesOnlyABodyThatItMayTake() throws IOException {
    try (RawHttpClient client = gateway.connect()) {
      assertThat(client.write(RawHttpClient.head(PATH, 2, "Expect: 100-continue")).reply())
          .isEqualTo("100 ");
      assertThat(client.write("{}").reply()).isEqualTo(ONE);
      assertThat(client.write(RawHttpClient.head(PATH, 1L << 40, "Expect: 100-continue")).reply())
          .startsWith("413 ");
      assertThat(client.replyHead()).contains("connection: close");
      assertThat(client.isAtEnd()).isTrue();
    }
  }

  @Test
  void answersPipelinedRequestsInOrder() throws IOException {
    try (RawHttpClient client = gateway.connect()) {
      client.write(
          RawHttpClient.post(PATH, "[{},{}]")
              + RawHttpClient.post(PATH, "{")
              + RawHttpClient.post(PATH, "{}")
              + RawHttpClient.post("/nowhere", "{}")
              + RawHttpClient.post(PATH, "{}"));

      assertThat(client.reply()).isEqualTo("200 {\"accepted\":2}");
      assertThat(client.reply()).startsWith("400 ");
      assertThat(client.reply()).isEqualTo(ONE);
      assertThat(client.reply()).startsWith("404 ");
      assertThat(client.isAtEnd()).isTrue();
    }
    assertThat(gateway.store().records(TABLE)).hasSize(3);
  }

  @Test
  void namesTheCauseOfEachRefusalAndStoresNothing() throws IOException {
    String line = "POST " + PATH + " HTTP/1.1\r\n";
    String chunked = line + "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n";
    assertRefused(
        RawHttpClient.post(PATH, "{}\n{\"a\":}"), "400 INVALID_PAYLOAD", "record 2, line 2");
    assertRefused(RawHttpClient.post(PATH, ""), "400 INVALID_PAYLOAD", "empty");
    assertRefused(RawHttpClient.post("/ingest/noise/a", ""), "400 INVALID_PAYLOAD", "empty");
    assertRefused(RawHttpClient.post(PATH, " \r\n"), "400 INVALID_PAYLOAD", "empty");
    assertRefused(
        "POST " + PATH + " HTTP/1.0\r\n\r\n{}\r\n", "411 LENGTH_REQUIRED", "Content-Length");
    assertRefused(line + "\r\n{}", "411 LENGTH_REQUIRED", "Content-Length");
    assertRefused(
        RawHttpClient.post("/ingest/%22a%0A", "{}"), "404 NO_TABLE", "no table for '\"a\\u000a'");
    assertRefused(
        RawHttpClient.post("/zerobus/v1/tables/a.b/insert", "{}"),
        "404 NO_TABLE",
        "catalog.schema.table");
    assertRefused("GET / HTTP/1.1\r\n\r\n", "404 NOT_FOUND", "/ingest/");
    assertRefused("GET " + PATH + " HTTP/1.1\r\n\r\n", "405 METHOD_NOT_ALLOWED", "POST, PUT");
    assertRefused(RawHttpClient.post("/ingest/5%", "{}"), "400 BAD_REQUEST", "%25");
    assertRefused(RawHttpClient.post("/ingest/%FF", "{}"), "400 BAD_REQUEST", "UTF-8");
    assertRefused(
        RawHttpClient.post(PATH + "?" + "a&".repeat(200), "{}"),
        "400 BAD_REQUEST",
        "100 parameters");
    assertRefused(
        RawHttpClient.post(PATH, "{}", "Content-Encoding: br"), "415 UNSUPPORTED_ENCODING", "'br'");
    assertRefused(RawHttpClient.post("/" + "a".repeat(9000), "{}"), "414 URL_TOO_LONG", "8KB");
    assertRefused(
        RawHttpClient.post(PATH, "{}", "A: " + "a".repeat(17_000)),
        "431 HEADERS_TOO_LARGE",
        "16KB");
    assertRefused(line + "Content-Length: two\r\n\r\n{}", "400 BAD_REQUEST", "Content-Length");
    assertRefused(
        line + "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n",
        "400 BAD_REQUEST",
        "Transfer-Encoding");
    assertRefused("hello\r\n\r\n", "400 BAD_REQUEST", "not valid HTTP");
    assertRefused(chunked + "zz\r\n", "400 BAD_REQUEST", "not valid HTTP");
    assertRefused(
        RawHttpClient.post(PATH, "{}").replace("1.1", "1.2"), "400 BAD_REQUEST", "HTTP/1.1");

    assertThat(gateway.store().counts().accepted()).isZero();
  }

  @Test
  void storesNothingOfABodyThatIsCutShort() throws IOException {
    for (String request :
        List.of(
            RawHttpClient.head(PATH, 30_000_000) + "{}",
            "POST " + PATH + " HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n")) {
      try (RawHttpClient client = gateway.connect()) {
        client.write(request);
        gateway.awaitBudget(used -> used > 0 && used < 10_000);
      }
      gateway.awaitBudget(used -> used == 0);
    }

    assertThat(gateway.post(PATH, "{\"n\":1}")).isEqualTo(ONE);
    assertThat(gateway.store().payloads(TABLE)).containsExactly("{\"n\":1}");
    assertThat(gateway.tally(RefusalCounts.Outcome.REFUSED)).isEqualTo(2);
  }

  @Test
  void takesGzipWholeOrNotAtAll() throws IOException {
    byte[] first = HttpGateway.gzip("{\"n\":1}\n");
    byte[] both =
        ByteBuffer.allocate(2 * first.length)
            .put(first)
            .put(HttpGateway.gzip("{\"n\":2}\n"))
            .array();
    for (int length = 1; length < both.length; length++) {
      if (length != first.length) {
        assertThat(postGzip(Arrays.copyOf(both, length)))
            .as("cut at %d", length)
            .startsWith("400 ")
            .contains("gzip");
      }
    }
    first[first.length - 6] ^= 1;
    assertThat(postGzip(first)).startsWith("400 ").contains("gzip");
    assertThat(postGzip(HttpGateway.gzip(""))).startsWith("400 ").contains("empty");
    assertThat(postGzip(HttpGateway.gzip("{}" + " ".repeat(32 * Sizes.MB - 1))))
        .startsWith("413 ")
        .contains("decompressed");

    assertThat(postGzip(both)).isEqualTo("200 {\"accepted\":2}");
    assertThat(gateway.store().payloads(TABLE)).containsExactly("{\"n\":1}", "{\"n\":2}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.0", "1.1"})
  void aSenderThatWritesAllBeforeReadingStillGetsItsRefusal(String version) throws IOException {
    try (RawHttpClient client = gateway.connect()) {
      client.write(RawHttpClient.head(PATH, 40 * Sizes.MB).replace("1.1", version));
      for (int i = 0; i < 40; i++) {
        client.write(" ".repeat(Sizes.MB));
      }
      assertThat(client.reply()).startsWith("413 ").contains("32MB");
    }
  }

  @Test
  void failsToStartOnABusyPort() throws IOException {
    try (java.net.ServerSocket other =
        new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress())) {
      SocketListener listener =
          new SocketListener(
              gateway.ingest(),
              TestClients.openPort(new Address("127.0.0.1", other.getLocalPort()), Limits.DEFAULTS),
              new RestProtocol(
                  IdempotencyKeys.load(gateway.ingest()), List.of(), TableSchemas.HIDDEN));
      assertThatThrownBy(() -> gateway.vertx().deployVerticle(listener).await())
          .isInstanceOf(ListenException.class);
    }
  }

  private String postGzip(byte[] body) {
    return gateway.post(PATH, body, "Content-Encoding", "gzip");
  }

  private void assertRefused(String request, String statusAndCode, String cause)
      throws IOException {
    long before = gateway.tally(RefusalCounts.Outcome.REFUSED);
    try (RawHttpClient client = gateway.connect()) {
      String reply = client.write(request).reply();
      assertThat(reply).as(Text.quote(request)).contains("error_code");
      JsonObject error = new JsonObject(reply.substring(4));
      assertThat(reply.substring(0, 4) + error.getString("error_code"))
          .as(reply)
          .isEqualTo(statusAndCode);
      assertThat(error.getString("message")).contains(cause);
    }
    assertThat(gateway.tally(RefusalCounts.Outcome.REFUSED)).isEqualTo(before + 1);
  }

  private String curl(String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(List.of("curl", "-sS", "--noproxy", "*", gateway.url(PATH)));
    command.addAll(List.of(arguments));
    Process curl = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(curl.getInputStream().readAllBytes(), UTF_8);
    assertThat(curl.waitFor()).as(output).isZero();
    return output;
  }
}
