package io.headwater.grpc.server;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.TIMEOUT;
import static io.headwater.grpc.zerobus.RawCall.prefix;
import static io.headwater.grpc.zerobus.RawCall.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.Limits;
import io.headwater.core.net.Tls;
import io.headwater.core.testing.Certificates;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.text.Sizes;
import io.headwater.core.watch.DeviceSummary;
import io.headwater.grpc.zerobus.RawCall;
import io.headwater.grpc.zerobus.ZerobusGateway;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The listener's own rules on who comes in and how much, seen through the stream. */
@Tag("slow")
class GrpcListenerTest {
  private static final int REQUEST_BYTES = 2 * Sizes.MB;
  private static final int BUFFER_BYTES = 256 * Sizes.KB;
  private static final Duration BRIEF = Duration.ofSeconds(1);

  @TempDir Path directory;
  private ZerobusGateway gateway;

  @AfterEach
  void close() throws IOException {
    if (gateway != null) {
      gateway.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "authorization, , 16",
    "authorization, Bearer wrong, 16",
    "origin, https://example.com, 7",
    "content-type, application/grpc-web+proto, 3",
    "content-type, application/grpc+json, 3",
    "content-type, application/json, 3",
    "content-type, , 3",
    "grpc-encoding, snappy, 12"
  })
  void aCallIsRefusedByItsHeaders(String name, String value, String code) throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    RawCall call =
        new RawCall(gateway, name, value).send(RawCall.create(TABLE, 2), record(0, "{}"));

    assertThat(call.status()).startsWith(code + " ");
    assertThat(gateway.store().counts().queued()).isZero();
    assertThat(gateway.ingest().refusals().get(RefusalCounts.Outcome.REFUSED)).isEqualTo(1);
    assertThat(gateway.ingest().devices().all())
        .singleElement()
        .extracting(DeviceSummary::refused)
        .isEqualTo(1L);
  }

  @ParameterizedTest
  @CsvSource({"origin, null, 403", "content-type, text/plain, 415", "grpc-encoding, zstd, 200"})
  void aRequestThatIsNotGrpcGetsAnHttpError(String name, String value, int httpStatus)
      throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    var response = new RawCall(gateway, name, value).request.response().await();
    assertThat(response.statusCode()).isEqualTo(httpStatus);
    assertThat(response.getHeader("grpc-accept-encoding")).isEqualTo("gzip");
  }

  @ParameterizedTest
  @CsvSource({
    "content-type, application/grpc+proto",
    "content-type, application/grpc;v=1",
    "grpc-encoding, identity",
    "grpc-timeout, 1n"
  })
  void aCallWithHarmlessHeadersIsServed(String name, String value) throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    new RawCall(gateway, name, value).open().send(record(0, "{}")).awaitReply("ack 0");
  }

  @ParameterizedTest
  @CsvSource({"1, ", "1, identity", "2, gzip"})
  void aCompressionFlagNeedsGzip(int flag, String encoding) throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    RawCall call = new RawCall(gateway, "grpc-encoding", encoding).open();
    byte[] message = record(0, "{}").toByteArray();
    call.request.end(prefix(flag, message.length).appendBytes(message));
    assertThat(call.status()).isEqualTo("3 a message is marked as compressed, but not with gzip");
    assertThat(gateway.stored()).isEmpty();
  }

  @Test
  void farPastTheBudgetCallsAreRefused() throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    RawCall call = new RawCall(gateway).open();
    try (var others = gateway.ingest().budget().open(() -> {})) {
      others.hold(BUFFER_BYTES + 2 * REQUEST_BYTES + 1);
      assertThat(call.send(record(0, "{}")).status()).isEqualTo("14 the gateway is busy");
    }
    assertThat(gateway.stored()).isEmpty();
  }

  @Test
  void removingAClientEndsItsStreams() throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    String basic =
        Base64.getEncoder().encodeToString(("pump:" + TestClients.PUMP_SECRET).getBytes(UTF_8));
    RawCall call = new RawCall(gateway, "authorization", "Basic " + basic).open();

    gateway.testClients.remove("pump");
    assertThat(call.status()).startsWith("16 the client was removed");
  }

  @Test
  void aCertificateSignsInAndTheServersIsRenewed() throws Exception {
    Certificates certificates = new Certificates(directory.resolve("tls"));
    Tls tls = certificates.server(true);
    start(TIMEOUT, TIMEOUT, tls);
    Certificates.Pair pump = certificates.issue("pump");
    Callable<X509Certificate> connect =
        () -> {
          var client =
              gateway
                  .vertx()
                  .createHttpClient(
                      RawCall.options()
                          .setSsl(true)
                          .setUseAlpn(true)
                          .setTrustOptions(
                              new PemTrustOptions().addCertPath(certificates.ca().toString()))
                          .setKeyCertOptions(
                              new PemKeyCertOptions()
                                  .setCertPath(pump.cert().toString())
                                  .setKeyPath(pump.key().toString())));
          RawCall call = new RawCall(gateway, client, RawCall.METHOD, "authorization", null);
          call.open().send(record(0, "{}")).awaitReply("ack 0");
          var shown = (X509Certificate) call.request.connection().peerCertificates().get(0);
          client.close().await();
          return shown;
        };
    X509Certificate first = connect.call();
    assertThat(gateway.store().records(TABLE).get(0).envelope().sender().device())
        .isEqualTo("pump");

    certificates.issue("server");
    tls.refresh();
    TestGateway.eventually().until(() -> !connect.call().equals(first));
  }

  @Test
  void aHeldDiskStopsTheSenderAndLosesNothing() throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    RawCall call = new RawCall(gateway).open();
    gateway.store().gate().hold();
    for (int offset = 0; offset < 300; offset++) {
      call.send(record(offset, padded(10_000)));
    }
    TestGateway.eventually().until(() -> used() >= BUFFER_BYTES);
    await().during(Duration.ofMillis(500)).until(() -> used() < 3 * BUFFER_BYTES);

    gateway.store().gate().release();
    call.awaitReply("ack 299");
    assertThat(gateway.store().records(TABLE)).hasSize(300);
    TestGateway.eventually().until(() -> used() == 0);
  }

  @Test
  void messagesLargerThanTheBudgetTakeTurns() throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    var shared = gateway.vertx().createHttpClient(RawCall.options());
    List<RawCall> calls =
        List.of(
            new RawCall(gateway).open(),
            new RawCall(gateway).open(),
            new RawCall(gateway, shared, RawCall.METHOD).open(),
            new RawCall(gateway, shared, RawCall.METHOD).open());
    calls.forEach(call -> call.send(record(0, padded(700_000)), record(1, padded(700_000))));
    calls.forEach(call -> call.awaitReply("ack 1"));
  }

  @Test
  void onlyWhatCameIsChargedAndOnlyUntilTheDeadline() throws IOException {
    start(BRIEF.multipliedBy(2), TIMEOUT, null);
    RawCall call = new RawCall(gateway).open();
    RawCall idle = new RawCall(gateway).open();
    call.request.write(prefix(0, REQUEST_BYTES).appendBytes(new byte[1000]));

    // The 1005 bytes, in a buffer that grows by doubling.
    TestGateway.eventually().until(() -> used() == 1024);
    assertThat(call.status()).startsWith("14 a message took over");
    TestGateway.eventually().until(() -> used() == 0);
    idle.send(record(0, "{}")).awaitReply("ack 0");
  }

  @Test
  void oneConnectionCannotHoldManyHalfMessages() throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    var shared = gateway.vertx().createHttpClient(RawCall.options());
    RawCall first = new RawCall(gateway, shared, RawCall.METHOD).open();
    RawCall second = new RawCall(gateway, shared, RawCall.METHOD).open();
    first.request.write(prefix(0, REQUEST_BYTES).appendBytes(new byte[REQUEST_BYTES - 1])).await();
    second.request.write(prefix(0, REQUEST_BYTES).appendBytes(new byte[100_000]));

    TestGateway.eventually().until(() -> first.trailers.isDone() || second.trailers.isDone());
    assertThat((first.trailers.isDone() ? first : second).status())
        .isEqualTo("14 the gateway is busy");
  }

  @ParameterizedTest
  @ValueSource(ints = {REQUEST_BYTES + 1, Integer.MAX_VALUE, -1})
  void aClaimPastTheLimitIsRefusedAtOnce(int length) throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    RawCall call = new RawCall(gateway).open();
    call.request.write(prefix(0, length));
    assertThat(call.status()).startsWith("11 a message of " + Integer.toUnsignedString(length));
  }

  @ParameterizedTest
  @CsvSource({
    "100, 0, 0",
    "3000000, 0, 11 the decompressed",
    "100, 6, 3 the message is not valid gzip"
  })
  void gzipIsCheckedAndBounded(int size, int extraBytes, String status) throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(record(0, padded(size)).toByteArray());
    }
    packed.write(new byte[extraBytes]);
    RawCall call = new RawCall(gateway, "grpc-encoding", "gzip").open();
    call.request.end(prefix(1, packed.size()).appendBytes(packed.toByteArray()));

    assertThat(call.status()).startsWith(status);
    assertThat(gateway.store().counts().queued()).isEqualTo(status.equals("0") ? 1 : 0);
  }

  @Test
  void aCallThatEndsInsideAMessageFails() throws IOException {
    start(TIMEOUT, TIMEOUT, null);
    RawCall call = new RawCall(gateway).open();
    call.request.end(prefix(0, 10));
    assertThat(call.status()).startsWith("3 the call ended without a whole message");
  }

  @Test
  void silentConnectionsAreCountedUntilTheConnectTimeout() throws IOException {
    start(TIMEOUT, BRIEF.multipliedBy(2), null);
    RawCall signedIn = new RawCall(gateway).open();
    try (Socket second = connect();
        Socket third = connect();
        Socket fourth = connect()) {
      TestGateway.eventually().until(() -> gateway.openConnections() == 4);
      try (Socket extra = connect()) {
        assertThat(extra.getInputStream().read()).isEqualTo(-1);
      }
      for (Socket silent : List.of(second, third, fourth)) {
        assertThat(silent.getInputStream().readAllBytes()).as("the server's settings").isNotEmpty();
      }
    }
    TestGateway.eventually().until(() -> gateway.openConnections() == 1);
    signedIn.send(record(0, "{}")).awaitReply("ack 0");
    assertThat(
            signedIn
                .request
                .connection()
                .remoteSettings()
                .get(io.vertx.core.http.Http2Settings.MAX_CONCURRENT_STREAMS))
        .isEqualTo(128);
  }

  @Test
  void aSocketThatNeverBeginsTlsIsCountedUntilTheConnectTimeout() throws IOException {
    start(TIMEOUT, BRIEF.multipliedBy(2), new Certificates(directory.resolve("tls")).server(false));
    try (Socket silent = connect()) {
      TestGateway.eventually().until(() -> gateway.openConnections() == 1);
      silent.getInputStream().readAllBytes();
      TestGateway.eventually().until(() -> gateway.openConnections() == 0);
    }
  }

  private void start(Duration requestTimeout, Duration connectTimeout, Tls tls) throws IOException {
    gateway =
        new ZerobusGateway(
            new MemoryFixture(),
            new Limits(
                Sizes.MB, REQUEST_BYTES, 8, BUFFER_BYTES, 4, requestTimeout, 4, connectTimeout),
            tls);
  }

  private Socket connect() throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), gateway.port());
    socket.setSoTimeout((int) TIMEOUT.toMillis());
    return socket;
  }

  private long used() {
    return gateway.ingest().budget().usedBytes();
  }

  private static String padded(int bytes) {
    return "{\"pad\":\"" + "x".repeat(bytes) + "\"}";
  }
}
