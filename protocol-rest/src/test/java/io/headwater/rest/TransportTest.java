package io.headwater.rest;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.TIMEOUT;
import static io.headwater.rest.HttpGateway.PATH;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.limits.Limits;
import io.headwater.core.net.ConnectionLimiter;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.Tls;
import io.headwater.core.testing.Certificates;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.TestClients;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class TransportTest {
  private static final String PUMP = HttpAccessTest.basic("pump", TestClients.PUMP_SECRET);

  @TempDir Path directory;
  private final TestClients testClients = new TestClients();
  private final List<RawHttpClient> clients = new ArrayList<>();
  private HttpGateway gateway;
  private ConnectionLimiter limiter;

  @AfterEach
  void stop() throws IOException {
    for (RawHttpClient client : clients) {
      client.close();
    }
    gateway.close();
  }

  @Test
  void curlSignsInByCertificateAndReadsAnEarlyRefusal() throws Exception {
    Certificates ca = new Certificates(directory.resolve("ca"));
    start(ca.server(true), Limits.DEFAULTS);
    Certificates.Pair pump = ca.issue("pump");
    Path large = Files.writeString(directory.resolve("large"), " ".repeat(2_000_000) + "{}");
    assertThat(curl(ca, pump, large)).isEqualTo("{\"accepted\":1}");
    assertThat(gateway.store().records(TABLE).get(0).envelope().sender().device())
        .isEqualTo("pump");
    assertThat(curl(ca, ca.issue("nobody"), large)).contains("UNAUTHENTICATED");
    assertThat(curl(ca, pump, large, "-H", "Origin: null", "-H", "Authorization: Bearer x"))
        .contains("web page");
    assertThat(curl(ca, new Certificates(directory.resolve("other")).issue("pump"), large))
        .startsWith("curl: ");
    assertThat(gateway.store().payloads(TABLE)).hasSize(1);
  }

  @Test
  void aRenewedCertificateServesNewConnections() throws Exception {
    Certificates ca = new Certificates(directory.resolve("ca"));
    Tls tls = ca.server(false);
    start(tls, Limits.DEFAULTS);
    Object before = serverCertificate(ca.client(null));
    ca.issue("server");
    tls.refresh();
    assertThat(serverCertificate(ca.client(null))).isNotEqualTo(before);

    connect().write(RawHttpClient.post(PATH, "{}", "Authorization: " + PUMP));
    awaitRefusal("it sent plain text, and this listener needs TLS");
  }

  @Test
  void aSocketIsCountedBeforeItsHandshake() throws Exception {
    start(
        new Certificates(directory.resolve("ca")).server(false),
        TestClients.limits(1, TIMEOUT.multipliedBy(2)));
    RawHttpClient silent = connect();
    await().atMost(TIMEOUT).until(() -> limiter.openConnections() == 1);
    assertThat(connect().isAtEnd()).isTrue();
    silent.close();
    await().atMost(TIMEOUT).until(() -> limiter.openConnections() == 0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aThousandSlowSignInsAreCutAndTakeNothingFromTheBudget(boolean secure) throws Exception {
    start(
        secure ? new Certificates(directory.resolve("ca")).server(false) : null,
        TestClients.limits(2000, Duration.ofSeconds(1)));
    for (int n = 0; n < 1000; n++) {
      connect()
          .write(secure ? "\026" : RawHttpClient.head(TokenEndpoint.PATH, 9).substring(0, n % 40));
    }
    assertThat(gateway.ingest().budget().usedBytes()).isZero();
    await().atMost(TIMEOUT.dividedBy(2)).until(() -> limiter.openConnections() == 0);
  }

  @Test
  void socketsThatHaveNotSignedInShareABoundedMemory() throws Exception {
    start(null, TestClients.limits(2000, TIMEOUT.multipliedBy(2)));
    for (int n = 0; n < 600; n++) {
      connect().write(RawHttpClient.head(TokenEndpoint.PATH, 16_001) + "a".repeat(16_000));
    }
    awaitRefusal("too many connections are slow to sign in");
    assertThat(gateway.ingest().budget().usedBytes()).isZero();
    assertThat(gateway.post(PATH, "{}", "Authorization", PUMP)).startsWith("200 ");
    assertThat(gateway.refusals("127.0.0.1"))
        .as("once the closed ones are gone")
        .containsExactly("too many connections are slow to sign in");
  }

  private void start(Tls tls, Limits limits) throws IOException {
    ListenerPort listenerPort = testClients.listenerPort(tls, false, limits);
    limiter = listenerPort.limiter();
    gateway = new HttpGateway(new MemoryFixture(), limits, listenerPort);
  }

  private RawHttpClient connect() throws IOException {
    RawHttpClient client = gateway.connect();
    clients.add(client);
    return client;
  }

  private void awaitRefusal(String reason) {
    await().atMost(TIMEOUT).until(() -> gateway.refusals("127.0.0.1").contains(reason));
  }

  private String url() {
    return gateway.url(PATH).replace("http:", "https:");
  }

  private Object serverCertificate(SSLContext trust) throws Exception {
    HttpResponse<String> response =
        HttpClient.newBuilder()
            .sslContext(trust)
            .build()
            .send(
                HttpRequest.newBuilder(URI.create(url()))
                    .header("Authorization", PUMP)
                    .POST(HttpRequest.BodyPublishers.ofString("{}"))
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).isEqualTo(200);
    return response.sslSession().orElseThrow().getPeerCertificates()[0];
  }

  private String curl(Certificates ca, Certificates.Pair identity, Path body, String... more)
      throws IOException {
    Needs.program("curl");
    List<String> command =
        new ArrayList<>(
            List.of("curl", "-sS", "-m", "60", "--noproxy", "*", "-H", "Expect:", url()));
    command.addAll(List.of("--cacert", ca.ca().toString(), "--data-binary", "@" + body));
    command.addAll(
        List.of("--cert", identity.cert().toString(), "--key", identity.key().toString()));
    command.addAll(List.of(more));
    return new String(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .start()
            .getInputStream()
            .readAllBytes(),
        UTF_8);
  }
}
