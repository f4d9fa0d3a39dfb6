package io.headwater.app.cli.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.json.Json;
import io.headwater.app.testing.LiveGateway;
import io.headwater.core.config.ConfigException;
import io.headwater.core.model.Protocol;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientReplaceTest {
  @TempDir static Path directory;
  private static LiveGateway live;

  @BeforeAll
  static void start() throws IOException, ConfigException {
    live = new LiveGateway(directory, "routes: [{match: 'tanks/#', table: main.iot.levels}]");
  }

  @AfterAll
  static void stop() throws IOException {
    live.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--tables=main.iot.b | 0 | main.iot.b tanks/3/# cmd/3",
        "--topics=tanks/4    | 0 | main.iot.levels tanks/4 cmd/3",
        "--topics=#          | 0 | main.iot.levels # cmd/3",
        "--subscribe=        | 0 | main.iot.levels tanks/3/#",
        "--topics=           | 2 | main.iot.levels tanks/3/# cmd/3",
        "--topics=,          | 2 | main.iot.levels tanks/3/# cmd/3",
        "--tables=,          | 2 | main.iot.levels tanks/3/# cmd/3"
      })
  void onlyTheNamedGrantsChange(String option, int status, String grants) throws IOException {
    addTank();

    live.launch("client", "add", "tank", "--replace", option).exits(status);

    assertThat(
            Json.MAPPER
                .readTree(live.cli("client", "list", "--json"))
                .get(0)
                .valueStream()
                .flatMap(grant -> grant.valueStream().map(value -> value.asText())))
        .containsExactly(grants.split(" ", -1));
  }

  @Test
  void aNewClientNeedsItsTables() {
    live.launch("client", "add", "typo", "--replace").exits(2);
    assertThat(live.cli("client", "list")).doesNotContain("typo");
  }

  @Test
  void theNewSecretHasTheOldLimitsAndTheOldOneHasNoUse() {
    String old = addTank();
    String secret = live.cli("client", "add", "tank", "--replace").strip();

    assertThat(
            Stream.of(post(secret, "tanks/3/a"), post(secret, "tanks/4/a"), post(old, "tanks/3/a")))
        .containsExactly(200, 403, 401);
  }

  @Test
  void anOldTokenDoesNotBecomeAnonymous() throws IOException {
    String answer =
        send(basic(addTank()), "/oidc/v1/token", "grant_type=client_credentials&scope=all-apis")
            .body();
    String token = "Bearer " + Json.MAPPER.readTree(answer).required("access_token").asText();
    assertThat(send(token, "/ingest/tanks/4/a", "1").statusCode()).isEqualTo(403);

    live.cli("client", "add", "tank", "--replace");

    assertThat(send(token, "/ingest/tanks/4/a", "1").statusCode()).isEqualTo(401);
  }

  private static String addTank() {
    return live.cli(
            "client",
            "add",
            "tank",
            "--replace",
            "--tables=main.iot.levels",
            "--topics=tanks/3/#",
            "--subscribe=cmd/3")
        .strip();
  }

  private static int post(String secret, String source) {
    return send(basic(secret), "/ingest/" + source, "{\"level\":1}").statusCode();
  }

  private static String basic(String secret) {
    return "Basic " + Base64.getEncoder().encodeToString(("tank:" + secret).getBytes(UTF_8));
  }

  /** On a new connection, since the gateway closes those of a client that is replaced. */
  private static HttpResponse<String> send(String authorization, String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + live.address(Protocol.HTTP) + path))
            .header("Authorization", authorization)
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .version(HttpClient.Version.HTTP_1_1)
            .build();
    return HttpClient.newHttpClient()
        .sendAsync(request, HttpResponse.BodyHandlers.ofString())
        .join();
  }
}
