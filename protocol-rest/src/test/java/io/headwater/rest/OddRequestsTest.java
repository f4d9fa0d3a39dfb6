package io.headwater.rest;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.limits.Limits;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestGateway;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What small firmware sends, and what vertx-web's Router would answer in words of its own. */
class OddRequestsTest {
  private static final String INSERT = "/zerobus/v1/tables/" + TestGateway.TABLE + "/insert";

  private static HttpGateway gateway;

  @BeforeAll
  static void start() throws IOException {
    gateway = new HttpGateway(new MemoryFixture(), Limits.DEFAULTS);
  }

  @AfterAll
  static void stop() throws IOException {
    gateway.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "Host:", "Host: my gateway", "Host: a:b", "Host: [::1", "Host: é%"})
  void theHostDoesNotMatter(String host) throws IOException {
    String[] headers = host.isEmpty() ? new String[0] : new String[] {host};

    assertThat(send(RawHttpClient.post(INSERT, "{}", headers))).isEqualTo("200 {}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          POST http://gw:1/ingest/button/a               | 200 | {"accepted":1}
          POST /ingest/button//a/../b/                   | 200 | {"accepted":1}
          POST /ingest/button/a&password=100%            | 200 | {"accepted":1}
          POST /zerobus/v1/tables/a.b.%63/insert/        | 200 | {}
          POST /zerobus/v1/tables/a.b.c/insert&token=%   | 200 | {}
          POST /ingest/button/%                          | 400 | the path has a % without two hex
          POST /ingest/button/%%                         | 400 | the path has a % without two hex
          POST /ingest/button/%FF                        | 400 | the path is not UTF-8
          POST /zerobus/v1/tables/a.b.%zz/insert         | 400 | the path has a % without two hex
          POST /zerobus/v1/tables/a.b.%C3/insert         | 400 | the path is not UTF-8
          POST /zerobus/v1/tables/a.b.c/insert?x=%zz     | 400 | {"error_code":"BAD_REQUEST"
          POST /ingest                                   | 404 | {"error_code":"NO_TABLE"
          POST //ingest/button/a                         | 404 | nothing is served at
          POST /x/../ingest/button/a                     | 404 | nothing is served at
          POST /%69ngest/button/a                        | 404 | nothing is served at
          POST ingest/button/a                           | 404 | nothing is served at
          POST ?a=1                                      | 404 | nothing is served at
          OPTIONS *                                      | 404 | nothing is served at
          POST /zerobus/v1/tables/a.b.c/insert//         | 404 | nothing is served at
          POST /oidc/v1/token/                           | 404 | {"error_code":"NOT_FOUND"
          POST /lines/                                   | 404 | {"error_code":"NOT_FOUND"
          post /ingest/raw/a                             | 405 | takes POST, PUT, not
          DELETE /ingest/button/a                        | 405 | takes GET, POST, PUT, not
          PUT /zerobus/v1/tables/a.b.c/insert            | 405 | takes POST, not
          GET /oidc/v1/token                             | 405 | {"error":"invalid_request"
          PUT /lines                                     | 405 | error 405: this path takes POST
          """)
  void aTargetIsTakenAsItWasSent(String line, int status, String body) throws IOException {
    assertThat(send(line + " HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}"))
        .startsWith(status + " ")
        .contains(body);
  }

  @Test
  void aHeadRequestIsRefusedAndIsNoGet() throws IOException {
    try (RawHttpClient client = gateway.connect()) {
      assertThat(client.write("HEAD /ingest/button/a?t=1 HTTP/1.1\r\n\r\n").reply())
          .isEqualTo("405 ");
      assertThat(client.replyHead()).contains("allow: get, post, put");
    }
  }

  @Test
  void aHeadThatCannotBeDecodedIsRefusedInTheFormOfItsPath() throws IOException {
    assertThat(send(RawHttpClient.post("/lines", "{}", "X: " + "a".repeat(20_000))))
        .startsWith("431 error 431: ");
  }

  private static String send(String request) throws IOException {
    try (RawHttpClient client = gateway.connect()) {
      return client.write(request).reply();
    }
  }
}
