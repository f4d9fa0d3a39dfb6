package io.headwater.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.TokenAnswer;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sets a gateway up, and has {@code src/test/browser/console.js} use its console in Chromium. */
class ConsoleTest {
  private static final Path BROWSER = Program.CHECKOUT.resolve("system-tests/src/test/browser");
  private static final String TABLE = "main.iot.readings";
  private static final String SETTINGS =
      """
      routes:
        - {match: readings, table: main.iot.readings, device: id}
      bridges:
        plant: {url: "mqtt://127.0.0.1:%d", topics: [readings]}
      """
          .formatted(GatewayProcess.freePort());

  @TempDir Path directory;
  private ZerobusStandIn standIn;
  private GatewayProcess gateway;

  @BeforeEach
  void start() throws IOException {
    standIn = ZerobusStandIn.start().table(TABLE, "id STRING, n BIGINT, on BOOLEAN, note STRING");
    gateway =
        new GatewayProcess(directory, GatewayProcess.zerobus(standIn) + SETTINGS)
            .with(GatewayProcess.SHORT_LIVED)
            .start();
  }

  @AfterEach
  void stop() {
    gateway.close();
    standIn.close();
  }

  @Test
  void anOperatorUsesTheConsoleInABrowser() {
    Needs.program("node");
    Needs.program("chromium");
    Needs.that(
        Files.exists(BROWSER.resolve("node_modules/playwright-core")),
        "needs npm install in " + BROWSER);
    String printed = gateway.cli("console").ok();
    assertThat(printed).contains("ssh -N -L " + gateway.adminUrl("/").getPort() + ":127.0.0.1:");

    List<String> command =
        List.of(
            "node",
            BROWSER.resolve("console.js").toString(),
            printed.lines().findFirst().orElseThrow(),
            gateway.url("/ingest/"),
            gateway.dataDir().resolve("admin.token").toString(),
            Path.of("target/console").toAbsolutePath().toString());
    try (Program browser = new Program(directory, Map.of(), "", command)) {
      awaitRequest(browser, "stop the gateway");
      gateway.close();
      awaitRequest(browser, "start the gateway");
      gateway.start();
      browser.finish().ok();
    }
  }

  @Test
  void theConsolesCallsAreSignedBoundedAndSendNoRow() throws IOException {
    for (String name :
        List.of("overview", "history", "dead-letters", "dead-letters/replay", "test")) {
      assertThat(send(name, "{}", "wrong").statusCode()).as(name).isEqualTo(401);
    }
    assertThat(gateway.admin("/").headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'", "frame-ancestors 'none'");
    assertThat(call("test", "{\"destination\":\"mian\"}").path("message").asText())
        .isEqualTo("no destination is named 'mian'");
    assertThat(call("dead-letters/replay", "{}").path("message").asText()).contains("group");
    assertThat(call("history", "{").path("message").asText()).contains("not JSON");
    assertThat(trial().path("detail").asText()).startsWith("Signed in");

    gateway
        .post(
            "readings",
            IntStream.range(0, 130)
                .mapToObj(i -> "{\"id\":\"a\",\"extra" + i + "\":1}")
                .collect(Collectors.joining("\n")))
        .join();
    Await.until("all are dead letters", () -> gateway.count("dead_letters") == 130);
    JsonNode letters = call("dead-letters", "{}");
    assertThat(letters.path("groups")).hasSize(100);
    assertThat(letters.path("ungrouped").asInt()).isEqualTo(30);

    int streams = standIn.counts().streamsOpened();
    assertThat(trial().path("detail").asText()).contains("4 columns");
    assertThat(standIn.counts().streamsOpened()).isGreaterThan(streams);
    assertThat(standIn.rows(TABLE)).isEmpty();
    standIn.answerTokens(TokenAnswer.WRONG_CREDENTIALS);
    assertThat(trial().path("advice").asText()).contains("client_secret");
  }

  private JsonNode trial() throws IOException {
    return call("test", "{\"destination\":\"main\"}").at("/tables/0");
  }

  private JsonNode call(String name, String body) throws IOException {
    String token = Files.readString(gateway.dataDir().resolve("admin.token")).strip();
    return Json.MAPPER.readTree(send(name, body, token).body());
  }

  private HttpResponse<String> send(String name, String body, String token) {
    return GatewayProcess.send(
            HttpRequest.newBuilder(gateway.adminUrl("/api/console/" + name))
                .header("Authorization", "Bearer " + token)
                .POST(HttpRequest.BodyPublishers.ofString(body)))
        .join();
  }

  private static void awaitRequest(Program browser, String request) {
    await()
        .atMost(Duration.ofMinutes(5))
        .until(() -> browser.output().contains(request) || !browser.process().isAlive());
    assertThat(browser.output()).contains(request);
  }
}
