package io.headwater.zerobus.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.egress.Egress;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Sizes;
import io.headwater.core.uplink.UplinkMeter;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.PfxOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The catalog's client against a TLS server with a certificate of its own. */
class UnityCatalogTest {
  private static final TableName TABLE = new TableName("main.iot.readings");
  private static final String COLUMNS =
      """
      {"name":"readings","columns":[
        {"name":"rest","type_name":"VARIANT","position":3},
        {"name":"id","type_name":"LONG","nullable":false,"position":0},
        {"name":"code","type_name":"STRING","type_text":"varchar(8)","position":1},
        {"name":"where","type_text":"geography(4326)","type_json":"","position":2}]}
      """;

  private static Vertx vertx;
  private static Path authority;
  private static URI url;
  private static final AtomicInteger TOKENS = new AtomicInteger();

  @BeforeAll
  static void serve(@TempDir Path directory) throws Exception {
    Path store = directory.resolve("key.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    Process making =
        new ProcessBuilder(
                keytool,
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=workspace",
                "-ext",
                "san=ip:127.0.0.1",
                "-storepass",
                "changeit",
                "-keystore",
                store.toString())
            .start();
    assertThat(making.waitFor()).isZero();
    byte[] certificate =
        KeyStore.getInstance(store.toFile(), "changeit".toCharArray())
            .getCertificate("mykey")
            .getEncoded();
    authority =
        Files.writeString(
            directory.resolve("ca.pem"),
            "# Our CA\n-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder().encodeToString(certificate)
                + "\n-----END CERTIFICATE-----\n");
    vertx = Vertx.vertx();
    HttpServerOptions options =
        new HttpServerOptions()
            .setSsl(true)
            .setCompressionSupported(true)
            .setKeyCertOptions(new PfxOptions().setPath(store.toString()).setPassword("changeit"));
    url =
        URI.create(
            "https://127.0.0.1:"
                + vertx
                    .createHttpServer(options)
                    .requestHandler(UnityCatalogTest::answer)
                    .listen(0, "127.0.0.1")
                    .await()
                    .actualPort());
  }

  @AfterAll
  static void close() {
    vertx.close().await();
  }

  @BeforeEach
  void forgetTokens() {
    TOKENS.set(0);
  }

  private static void answer(HttpServerRequest request) {
    if (!"gzip".equals(request.getHeader("accept-encoding"))) {
      request.response().setStatusCode(406).end("{}");
    } else if (request.path().endsWith("/token")) {
      request.response().end("{\"access_token\":\"t" + TOKENS.incrementAndGet() + "\"}");
    } else if ("Bearer t1".equals(request.getHeader("authorization"))) {
      request.response().setStatusCode(401).end("{}");
    } else if (request.path().endsWith(".padded")) {
      request.response().end(COLUMNS + " ".repeat(5 * Sizes.MB));
    } else if (request.path().endsWith(".hub")) {
      request.response().end("{\"headwater_schema\":\"known\"," + COLUMNS.substring(1));
    } else if (request.path().endsWith(".hidden")) {
      request.response().setStatusCode(403).end("{}");
    } else if (!request.path().endsWith("/tags")) {
      request.response().end(COLUMNS);
    } else if (request.getParam("page_token") == null) {
      request.response().end("{\"next_page_token\":\"a b\"}");
    } else {
      request.response().end("{\"tag_assignments\":[{\"tag_key\":\"zerobus-rescue\"}]}");
    }
  }

  @Test
  void trustsTheNamedFileRenewsARefusedTokenOnceAndReadsEveryPageOfTags() {
    try (UnityCatalog catalog = catalog(Map.of("SSL_CERT_FILE", authority.toString()))) {
      TableSchema schema = catalog.schema(TABLE).join().schema();
      assertThat(schema.ddl())
          .isEqualTo("id BIGINT NOT NULL, code STRING, where geography(4326), rest VARIANT");
      assertThat(schema.rescueColumn()).isEqualTo("rest");
      assertThat(catalog.schema(TABLE).join().schema()).isEqualTo(schema);
      assertThatThrownBy(() -> catalog.schema(new TableName("main.iot.padded")).join())
          .as("a reply that is small until it is inflated")
          .hasMessageContaining("more than 4MB");
      assertThat(TOKENS).hasValue(2);
    }
  }

  /** After a restart, rows that fit a kept schema go although the catalog has not answered. */
  @Test
  void aKeptSchemaTellsOfAGatewayUntilTheWorkspaceAnswers() {
    Map<String, String> trusting = Map.of("SSL_CERT_FILE", authority.toString());
    TableSchema kept;
    try (UnityCatalog catalog = catalog(trusting)) {
      TableSchema shown = catalog.schema(new TableName("main.iot.hub")).join().schema();
      kept = TableSchema.fromBytes(shown.toBytes());
    }
    for (TableName ofDatabricks : List.of(TABLE, new TableName("main.iot.hidden"))) {
      try (UnityCatalog restarted = catalog(trusting)) {
        assertThat(restarted.isGateway(kept)).isTrue();
        assertThat(restarted.isGateway(null)).isFalse();
        restarted.schema(ofDatabricks).join();
        assertThat(restarted.isGateway(kept)).isFalse();
      }
    }
  }

  @Test
  void refusesAnUnknownCertificate() {
    try (UnityCatalog catalog = catalog(Map.of())) {
      assertThat(
              catalog
                  .schema(TABLE)
                  .handle((answer, failure) -> DeliveryFailure.from(failure).problem())
                  .join())
          .isEqualTo(DeliveryFailure.Problem.TLS);
    }
  }

  @Test
  void usesTheProxyOfTheEnvironmentUnlessTheHostIsExempt() throws IOException {
    Egress egress =
        new Egress(
            Map.of("HTTPS_PROXY", "proxy.example:3128", "no_proxy", "localhost, .inside.example"),
            UplinkMeter.NONE);
    assertThat(egress.proxyFor(URI.create("https://outside.example")))
        .hasToString("http://proxy.example:3128");
    assertThat(egress.proxyFor(URI.create("https://a.inside.example"))).isNull();
  }

  private static UnityCatalog catalog(Map<String, String> environment) {
    return new UnityCatalog(
        new WorkspaceSettings(url, url, "writer", "secret"),
        new Egress(environment, UplinkMeter.NONE),
        Duration.ofSeconds(60));
  }
}
