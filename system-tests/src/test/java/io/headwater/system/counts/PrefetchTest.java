package io.headwater.system.counts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.model.Protocol;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A URL that a browser loads ahead of time is no record. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PrefetchTest {
  private static final Path BROWSER = Program.CHECKOUT.resolve("system-tests/src/test/browser");
  private static final String ROUTES =
      "routes: [{match: 'button/{device}', table: main.iot.pushes, http_get: true}]";

  @AutoClose private InProcessGateway gateway;

  @BeforeAll
  void start(@TempDir Path directory) throws Exception {
    gateway = new InProcessGateway(directory, GatewayProcess.LOCAL + ROUTES, "anonymous: true");
  }

  @Test
  void chromiumsPrefetchIsRefusedAndATypedUrlIsNot(@TempDir Path directory) throws IOException {
    Needs.program("node");
    Needs.program("chromium");
    Needs.that(
        Files.exists(BROWSER.resolve("node_modules/playwright-core")),
        "needs npm install in " + BROWSER);
    String url = "http://127.0.0.1:" + gateway.ports(0).get(Protocol.HTTP) + "/ingest/button/door";
    List<String> command = List.of("node", BROWSER.resolve("prefetch.js").toString(), url);
    try (Program browser = new Program(directory, Map.of(), "", command)) {
      assertThat(browser.finish().ok()).contains("PrefetchFailedNon2XX", "typed: 200");
    }
    JsonNode door = gateway.device("door");
    assertThat(door.path("accepted").asInt()).isEqualTo(1);
    assertThat(door.at("/last_refusal/text").asText()).contains("Sec-Purpose");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Sec-Purpose: prefetch;prerender",
        "Purpose: prefetch",
        "X-Moz: prefetch",
        "X-Purpose: preview"
      })
  void eachBrowsersPrefetchHeaderIsRefused(String header) throws IOException {
    assertThat(gateway.http("GET /ingest/button/bell?n=1", "", "Sec-Fetch-Site: none", header))
        .startsWith("HTTP/1.1 403");
  }
}
