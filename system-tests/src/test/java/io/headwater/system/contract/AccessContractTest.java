package io.headwater.system.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.json.Json;
import io.headwater.core.model.Protocol;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Certificates;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.RecordTag;
import io.headwater.system.rig.protocol.ClientProtocol;
import io.headwater.system.rig.protocol.GatewayAddresses;
import io.headwater.system.rig.protocol.Login;
import io.headwater.system.rig.protocol.Outcome;
import io.headwater.system.rig.protocol.ProtocolClient;
import io.headwater.system.rig.sink.Sink;
import io.headwater.system.rig.sink.ZerobusSink;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Each protocol with each kind of credentials, on one packaged gateway. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AccessContractTest {
  private static final String ALLOWED = "main.iot.readings";
  private static final String FORBIDDEN = "main.hr.pay";

  /** One for each kind of signing in. The bridge has none: it is a client of its broker. */
  private static final List<ClientProtocol> PROTOCOLS =
      List.of(
          ClientProtocol.MQTT3,
          ClientProtocol.MQTT5,
          ClientProtocol.HTTP,
          ClientProtocol.KAFKA,
          ClientProtocol.OTLP_GRPC,
          ClientProtocol.OTLP_HTTP,
          ClientProtocol.ZEROBUS,
          ClientProtocol.ZEROBUS_ARROW);

  /** The Zerobus SDK takes no CA and no certificate. OTLP tries its listener. */
  private static final List<ClientProtocol> TLS_PROTOCOLS =
      PROTOCOLS.stream()
          .filter(clientProtocol -> clientProtocol != ClientProtocol.ZEROBUS)
          .toList();

  private final AtomicInteger numbers = new AtomicInteger();
  private final Set<RecordTag> allowed = ConcurrentHashMap.newKeySet();
  private final List<String> rows = new CopyOnWriteArrayList<>();
  private final List<String> secrets = new ArrayList<>(List.of(ZerobusStandIn.CLIENT_SECRET));
  @AutoClose private Sink sink;
  @AutoClose private GatewayProcess gateway;
  private Certificates certificates;
  private GatewayAddresses plain;
  private GatewayAddresses tls;
  private String earlierLog;
  private Login.Password pump;
  private Login.Password leaver;
  private Login.Token expired;
  private Login.Token leaversToken;

  private record Case(
      String name, Login login, ExpectedAnswers onAllowed, ExpectedAnswers onForbidden) {
    static Case refused(String name, Login login, ExpectedAnswers answers) {
      return new Case(name, login, answers, answers);
    }

    static Case right(String name, Login login) {
      return new Case(name, login, ExpectedAnswers.STORED, ExpectedAnswers.FORBIDDEN);
    }
  }

  /** Only the first process issues short tokens, so that no other expires on a slow machine. */
  @BeforeAll
  void start(@TempDir Path directory) throws IOException {
    sink = new ZerobusSink(List.of(ALLOWED, FORBIDDEN), rows::add);
    certificates = new Certificates(directory.resolve("tls"));
    certificates.issue("server");
    // Uncompressed, so that a search of the files would find a secret.
    String settings =
        Sink.settings(List.of(sink), any -> List.of("flush_period: 10ms"))
            + "queue: {compression: none}\n";
    gateway = new GatewayProcess(directory, settings).with(GatewayProcess.SHORT_LIVED);
    plain = new GatewayAddresses(gateway.addListeners("anonymous: false"), null, null);
    tls =
        new GatewayAddresses(
            gateway.addListeners(
                "anonymous: false",
                "tls: {cert: tls/server.pem, key: tls/server.key, client_ca: tls/ca.pem,"
                    + " client_certificate: optional}"),
            certificates.ca(),
            null);
    gateway.configure(settings + "token_lifetime: 1s\n");
    gateway.start();
    pump = add("pump");
    expired = tokenOf(pump);
    Await.until(
        "the token expires",
        () ->
            ClientProtocol.HTTP
                .attempt(plain, expired, FORBIDDEN, "{}")
                .join()
                .contains("has expired"));
    gateway.stop().ok();
    earlierLog = gateway.program().output();
    gateway.configure(settings);
    gateway.start();
  }

  @Test
  @Order(1)
  void removingAClientEndsItsConnections() throws Exception {
    leaver = add("leaver");
    leaversToken = tokenOf(leaver);
    SoftAssertions softly = new SoftAssertions();
    Map<ClientProtocol, ProtocolClient> clients = new EnumMap<>(ClientProtocol.class);
    try {
      for (ClientProtocol clientProtocol : PROTOCOLS) {
        clients.put(clientProtocol, clientProtocol.connect(plain, leaver, ALLOWED));
        ExpectedAnswers.STORED.check(
            softly,
            "before",
            clientProtocol,
            Outcome.of(clients.get(clientProtocol), record(clientProtocol, true)));
      }
      gateway.cli("client", "remove", "leaver").ok();
      Map<ClientProtocol, CompletableFuture<String>> outcomes = new EnumMap<>(ClientProtocol.class);
      clients.forEach(
          (clientProtocol, client) ->
              outcomes.put(
                  clientProtocol,
                  CompletableFuture.supplyAsync(
                      () -> Outcome.of(client, record(clientProtocol, false)),
                      task -> new Thread(task).start())));
      outcomes.forEach(
          (clientProtocol, outcome) ->
              ExpectedAnswers.CUT_OFF.check(softly, "after", clientProtocol, outcome.join()));
    } finally {
      clients.values().forEach(ProtocolClient::close);
    }
    softly.assertAll();
  }

  @Test
  @Order(2)
  void onlyTheRightCredentialsWriteAndOnlyToTheirTables() throws IOException {
    Login.Token token = tokenOf(pump);
    Login.Password screen =
        password("screen", gateway.cli("client", "add", "screen", "--subscribe", "#").ok().strip());
    String forged = token.text().substring(0, token.text().length() - 8) + "00000000";
    tryAll(
        plain,
        PROTOCOLS,
        Case.refused("none", Login.NONE, ExpectedAnswers.UNKNOWN),
        Case.refused(
            "wrong password", password("pump", "a-guess-at-the-secret"), ExpectedAnswers.WRONG),
        Case.refused(
            "secret as the name",
            password(pump.secret(), "pump-in-the-wrong-field"),
            ExpectedAnswers.WRONG),
        Case.refused("forged token", new Login.Token(forged), ExpectedAnswers.WRONG),
        Case.refused("removed password", leaver, ExpectedAnswers.WRONG),
        Case.refused("removed token", leaversToken, ExpectedAnswers.WRONG),
        Case.refused("expired token", expired, ExpectedAnswers.WRONG),
        Case.refused("subscriber", screen, ExpectedAnswers.FORBIDDEN),
        Case.right("password", pump),
        Case.right("token", token));
  }

  @Test
  @Order(3)
  void aCertificateNamesItsClient() throws IOException {
    tryAll(
        tls,
        TLS_PROTOCOLS,
        Case.refused("no certificate", Login.NONE, ExpectedAnswers.UNKNOWN),
        Case.refused("removed certificate", certificateOf("leaver"), ExpectedAnswers.UNKNOWN),
        Case.right("certificate", certificateOf("pump")));
  }

  @Test
  @Order(4)
  void everyListenerTakesUpARenewedCertificate() throws Exception {
    Certificate old = shownBy(Protocol.HTTP);
    certificates.issue("server");
    for (Protocol protocol : Protocol.BUILT_IN) {
      Await.until(
          protocol.name() + " shows the new one",
          Duration.ofMillis(200),
          () -> !shownBy(protocol).equals(old));
    }
    tryAll(tls, TLS_PROTOCOLS, Case.right("password over TLS", pump));
  }

  @Test
  @Order(5)
  void exactlyTheAllowedRecordsArriveAndNoSecretIsKeptOrShown() throws IOException {
    gateway.awaitDrained();
    assertThat(rows).map(RecordTag::in).containsExactlyInAnyOrderElementsOf(allowed);
    assertThat(gateway.count("accepted")).isEqualTo(allowed.size());

    Map<String, String> texts = new HashMap<>();
    texts.put("the rows", rows.toString());
    texts.put("the status", gateway.status().toString());
    texts.put("the metrics", gateway.admin("/metrics").body());
    gateway.close();
    texts.put("the log", earlierLog + gateway.program().output());
    try (Stream<Path> paths = Files.walk(gateway.dataDir())) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        texts.put(file.toString(), Files.readString(file, ISO_8859_1));
      }
    }
    assertThat(texts.get("the log")).contains("A login failed");
    texts.forEach(
        (place, text) -> assertThat(secrets).as("secrets in " + place).noneMatch(text::contains));
  }

  /** All at once, since each refusal takes a second. */
  private void tryAll(GatewayAddresses addresses, List<ClientProtocol> protocols, Case... cases) {
    SoftAssertions softly = new SoftAssertions();
    List<Runnable> checks = new ArrayList<>();
    for (Case tried : cases) {
      for (ClientProtocol clientProtocol : protocols) {
        for (String table : List.of(ALLOWED, FORBIDDEN)) {
          ExpectedAnswers answers = table.equals(ALLOWED) ? tried.onAllowed() : tried.onForbidden();
          CompletableFuture<String> outcome =
              clientProtocol.attempt(
                  addresses,
                  tried.login(),
                  table,
                  record(clientProtocol, answers.equals(ExpectedAnswers.STORED)));
          checks.add(
              () ->
                  answers.check(
                      softly, tried.name() + " on " + table, clientProtocol, outcome.join()));
        }
      }
    }
    checks.forEach(Runnable::run);
    softly.assertAll();
  }

  private String record(ClientProtocol clientProtocol, boolean mustArrive) {
    RecordTag tag = new RecordTag(clientProtocol.name(), numbers.incrementAndGet());
    if (mustArrive) {
      allowed.add(tag);
    }
    return tag.json(0);
  }

  private Login.Password add(String name) {
    return password(
        name, gateway.cli("client", "add", name, "--tables", "main.iot.*").ok().strip());
  }

  private Login.Password password(String name, String secret) {
    Login.Password password = new Login.Password(name, secret);
    secrets.addAll(List.of(secret, password.basic()));
    return password;
  }

  private Login.Token tokenOf(Login.Password client) throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(plain.url(Protocol.HTTP) + "/oidc/v1/token"))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString("grant_type=client_credentials"));
    client.headers().forEach(request::header);
    String token =
        Json.MAPPER
            .readTree(GatewayProcess.send(request).join().body())
            .required("access_token")
            .asText();
    secrets.add(token.substring(token.lastIndexOf('.') + 1));
    return new Login.Token(token);
  }

  private Login certificateOf(String name) throws IOException {
    Certificates.Pair pair = certificates.issue(name);
    return new Login.Certificate(pair.cert(), pair.key());
  }

  private Certificate shownBy(Protocol protocol) throws IOException, GeneralSecurityException {
    try (SSLSocket socket =
        (SSLSocket)
            tls.tls(Login.NONE)
                .getSocketFactory()
                .createSocket(InetAddress.getLoopbackAddress(), tls.port(protocol))) {
      return socket.getSession().getPeerCertificates()[0];
    }
  }
}
