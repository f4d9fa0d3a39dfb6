package io.headwater.rest;

import static io.headwater.core.testing.TestClients.METER_PASSWORD;
import static io.headwater.core.testing.TestClients.PUMP_SECRET;
import static io.headwater.core.testing.TestClients.VALVE_SECRET;
import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.rest.HttpGateway.PATH;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.limits.Limits;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestClients;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpAccessTest {
  private static final String AUTH = "Authorization";
  private static final String PUMP = basic("pump", PUMP_SECRET);
  private static final String OK = "200 {\"accepted\":1}";
  private static final String GRANT = "grant_type=client_credentials&scope=all-apis&resource=x";

  private final TestClients testClients = new TestClients();
  private HttpGateway gateway;

  static String basic(String name, String secret) {
    return "Basic " + Base64.getEncoder().encodeToString((name + ":" + secret).getBytes(UTF_8));
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
  }

  @Test
  void eachKindOfCredentialWritesItsTablesAsItsClient() throws IOException {
    start(false);
    for (String credential :
        List.of(
            PUMP,
            basic("meter", METER_PASSWORD),
            "Bearer " + VALVE_SECRET,
            "Bearer " + testClients.tokenOf("pump"))) {
      assertThat(gateway.post(PATH, "{}", AUTH, credential)).isEqualTo(OK);
      assertThat(gateway.post("/ingest/main.hr.pay", "{}", AUTH, credential))
          .startsWith("403 ")
          .contains("may not write main.hr.pay");
    }
    assertThat(gateway.store().records(TABLE))
        .extracting(record -> record.envelope().sender().device())
        .containsExactly("pump", "meter", "valve", "pump");
    String token = testClients.tokenOf("pump");
    testClients.expireTokens();
    assertThat(gateway.post(PATH, "{}", AUTH, "Bearer " + token))
        .startsWith("401 ")
        .contains("expired");
    assertThat(gateway.post(PATH, "{}", AUTH, basic("pump", "guess"))).startsWith("401 ");
    assertThat(lastRefusalOf("pump")).contains("secret is wrong (from 127.0.0.1)");
  }

  @Test
  void eachRequestSignsInBeforeItsBody() throws IOException {
    start(false);
    try (RawHttpClient client = gateway.connect()) {
      // The slow check of the first password holds up a body and a request behind it.
      String signed = RawHttpClient.post(PATH, "{}", AUTH + ": " + basic("meter", METER_PASSWORD));
      client.write(signed + signed);
      assertThat(List.of(client.reply(), client.reply())).containsOnly(OK);
      assertThat(client.write(RawHttpClient.head(PATH, 2, "Expect: 100-continue")).reply())
          .startsWith("401 ");
      assertThat(client.replyHead())
          .contains("www-authenticate: basic", "www-authenticate: bearer");
    }
    assertThat(gateway.post(PATH, " ".repeat(4_000_000), AUTH, basic("pump", "guess")))
        .startsWith("401 ");
  }

  @Test
  void removalEndsIdleConnectionsAndUploads() throws IOException {
    start(false);
    try (RawHttpClient idle = gateway.connect();
        RawHttpClient uploading = gateway.connect()) {
      assertThat(idle.write(RawHttpClient.post(PATH, "{}", AUTH + ": " + PUMP)).reply())
          .isEqualTo(OK);
      assertThat(
              uploading
                  .write(RawHttpClient.head(PATH, 2, AUTH + ": " + PUMP, "Expect: 100-continue"))
                  .reply())
          .startsWith("100");
      testClients.remove("pump");
      assertThat(uploading.reply()).startsWith("401 ").contains("removed");
      assertThat(idle.isAtEnd()).isTrue();
    }
    assertThat(gateway.post(PATH, "{}", AUTH, PUMP)).startsWith("401 ");
  }

  @Test
  void aTokenInTheUrlWorksOnlyWhereARouteSaysSoAndIsNeverRepeated() throws IOException {
    start(false);
    assertThat(gateway.post("/ingest/button/a?token=" + PUMP_SECRET, "{}")).isEqualTo(OK);
    assertThat(get("/ingest/button/a?n=1&token=" + PUMP_SECRET)).isEqualTo(OK);
    assertThat(gateway.store().payloads(TABLE)).containsExactly("{}", "{\"n\":1}");
    assertThat(gateway.store().records(TABLE))
        .flatExtracting(record -> record.envelope().headers())
        .noneMatch(header -> header.text().contains(PUMP_SECRET));
    assertThat(gateway.post(PATH + "?token=" + PUMP_SECRET, "{}"))
        .startsWith("401 ")
        .contains("url_token")
        .doesNotContain(PUMP_SECRET);
    assertThat(get("/ingest/button/a?n=a b&token=" + PUMP_SECRET))
        .startsWith("400 ")
        .doesNotContainIgnoringCase(PUMP_SECRET);
  }

  @Test
  void aClientCannotHitOrEvictAnothersKeys() throws IOException {
    start(false);
    String valve = basic("valve", VALVE_SECRET);
    assertThat(gateway.post(PATH, "{}", AUTH, PUMP, "Idempotency-Key", "0")).isEqualTo(OK);
    for (int key = 0; key < 10; key++) {
      assertThat(gateway.post(PATH, "{}", AUTH, valve, "Idempotency-Key", "" + key)).isEqualTo(OK);
    }
    gateway.restart();
    assertThat(gateway.post(PATH, "{}", AUTH, PUMP, "Idempotency-Key", "0")).isEqualTo(OK);
    assertThat(gateway.store().payloads(TABLE)).hasSize(11);
    assertThat(gateway.ingest().state("http")).hasSize(HttpGateway.KEY_CAPACITY);
    String narrow = bearer(mint(GRANT + details("main.iot.other"), AUTH, PUMP));
    assertThat(gateway.post(PATH, "{}", AUTH, narrow, "Idempotency-Key", "0")).startsWith("403 ");
  }

  @Test
  void issuesTokensForCredentialsInEachForm() throws IOException {
    start(false);
    String encoded = URLEncoder.encode(METER_PASSWORD, UTF_8);
    for (String secret : List.of(METER_PASSWORD, encoded)) {
      for (String reply :
          List.of(
              mint(GRANT, AUTH, basic("meter", secret)),
              mint(GRANT + "&client_id=meter&client_secret=" + secret))) {
        assertThat(reply).contains("\"token_type\":\"Bearer\"", "\"expires_in\":3600");
        assertThat(gateway.post(PATH, "{}", AUTH, bearer(reply))).isEqualTo(OK);
      }
    }
    String narrow = bearer(mint(GRANT + details(TABLE), AUTH, PUMP));
    assertThat(gateway.post(PATH, "{}", AUTH, narrow)).isEqualTo(OK);
    assertThat(gateway.post("/ingest/main.iot.other", "{}", AUTH, narrow)).startsWith("403 ");

    assertThat(mint(GRANT, AUTH, narrow)).startsWith("401 {\"error\":\"invalid_client\"");
    assertThat(mint(GRANT, AUTH, basic("pump", narrow.substring(7)))).startsWith("401 ");
    assertThat(mint(GRANT)).startsWith("401 {\"error\":\"invalid_client\"");
    assertThat(mint(GRANT + details("main.hr.pay"), AUTH, PUMP))
        .startsWith("401 {\"error\":\"invalid_authorization_details\"");
    assertThat(mint(GRANT + "&authorization_details=[]", AUTH, PUMP))
        .startsWith("400 ")
        .contains("no TABLE");
    assertThat(mint("grant_type=password", AUTH, PUMP)).contains("unsupported_grant_type");
    assertThat(mint("a".repeat(20_000), AUTH, PUMP)).startsWith("413 {\"error\":");
  }

  @Test
  void anAnonymousListenerGivesAnybodyATokenThatWorksThere() throws IOException {
    start(true);
    String token = bearer(mint(GRANT + details(TABLE), AUTH, basic("cloud-id", "cloud-secret")));
    assertThat(gateway.post(PATH, "{}", AUTH, token)).isEqualTo(OK);
  }

  @Test
  void aWebPageCannotWriteButDevicesCan() throws IOException {
    start(true);
    String page = "Origin: http://page.example";
    String language = "Accept-Language: en";
    String url = "/ingest/button/a?n=1";
    assertThat(
            List.of(
                raw(RawHttpClient.post(PATH, "{}", page, "Host: page.example")),
                raw(RawHttpClient.post(PATH, "{}", "Origin: null", AUTH + ": " + PUMP)),
                raw(RawHttpClient.post(TokenEndpoint.PATH, GRANT, page)),
                get(url, "Sec-Fetch-Site: cross-site"),
                get(url + "&token=made-up", "Sec-Fetch-Site: same-origin"),
                get(url, "User-Agent: Mozilla/5.0", language, "Host: 10.0.0.2"),
                get(url, "User-Agent: changed", language, "Host: page.example:8080")))
        .allSatisfy(reply -> assertThat(reply).startsWith("403 ").contains("web page"));
    assertThat(gateway.store().payloads(TABLE)).isEmpty();
    assertThat(
            List.of(
                get(url),
                get(url, "Host: any.example", "User-Agent: Mozilla/4.0 (compatible; plug)"),
                get(url, "Host: any.example", "Accept-Language: *", "Sec-Fetch-Mode: cors"),
                get(url, "User-Agent: Mozilla/5.0", language, "Sec-Fetch-Site: none"),
                raw(RawHttpClient.post(PATH, "{}", "Host: any.example", language)),
                raw(RawHttpClient.post(PATH, "{}", page, AUTH + ": Bearer " + PUMP_SECRET))))
        .containsOnly(OK);
  }

  @Test
  void aServiceGetsTheSameGuardsAndWritesItsOwnErrors() throws IOException {
    start(false);
    String[] headers = {AUTH, PUMP, "Content-Encoding", "gzip"};
    assertThat(gateway.post("/lines", HttpGateway.gzip("{}"), headers)).isEqualTo("200 stored");
    assertThat(gateway.store().records(TABLE).get(0).envelope().sender().client())
        .isEqualTo("pump");
    assertThat(gateway.post("/lines", "{}")).startsWith("401 error 401: ");
    assertThat(gateway.post("/lines", "{}", headers)).startsWith("400 error 400: ");
    assertThat(gateway.post("/lines", "{", AUTH, PUMP)).startsWith("400 error 400: ");
  }

  private void start(boolean anonymous) throws IOException {
    gateway =
        new HttpGateway(
            new MemoryFixture(),
            Limits.DEFAULTS,
            testClients.listenerPort(null, anonymous, Limits.DEFAULTS));
  }

  private String lastRefusalOf(String device) {
    return gateway.refusals(device).get(0);
  }

  private String mint(String form, String... headers) {
    return gateway.post(TokenEndpoint.PATH, form, headers);
  }

  private static String bearer(String reply) {
    assertThat(reply).startsWith("200 ");
    return "Bearer " + new JsonObject(reply.substring(4)).getString("access_token");
  }

  private static String details(String table) {
    return "&authorization_details=[{\"object_type\": \"CATALOG\", \"object_full_path\": \"main\"},"
        + "{\"object_type\": \"TABLE\", \"object_full_path\": \""
        + table
        + "\"}]";
  }

  private String get(String url, String... headers) throws IOException {
    return raw(
        "GET "
            + url
            + " HTTP/1.0\r\n"
            + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining())
            + "\r\n");
  }

  private String raw(String request) throws IOException {
    try (RawHttpClient client = gateway.connect()) {
      return client.write(request).reply();
    }
  }
}
