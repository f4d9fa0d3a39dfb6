package io.headwater.app.cli.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.app.testing.LiveGateway;
import io.headwater.core.config.ConfigException;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on stored data, against a gateway that refuses fields it does not know. */
class StoreCommandsTest {
  @TempDir static Path directory;
  private static LiveGateway live;

  @BeforeAll
  static void start() throws IOException, ConfigException {
    live = new LiveGateway(directory, "");
  }

  @AfterAll
  static void stop() throws IOException {
    live.close();
  }

  @Test
  void theDeadLetterCommandsSendKnownFields() {
    assertThat(live.cli("dead-letters", "list", "--since", "1h")).contains("0 dead letters");
    assertThat(live.cli("dead-letters", "replay", "--all")).contains("Replayed 0");
    assertThat(live.cli("dead-letters", "purge", "--all")).contains("Purged 0");
  }

  @Test
  void anImportSendsKnownFields() {
    String file = directory.resolve("backlog.jsonl").toString();
    live.cli("pause");
    assertThat(live.post("main.iot.readings", "{\"t\":1}")).isEqualTo(200);
    live.cli("queue", "export", file);
    assertThat(live.cli("queue", "import", file)).contains("Imported 1 records");
    live.cli("resume");
  }

  @Test
  void aFilterThatIsAListIsRefused() throws IOException {
    String token =
        Files.readString(live.gateway().store().config().location().adminTokenFile()).strip();
    HttpRequest.Builder replay =
        live.admin("/api/dead-letters/replay")
            .header("Authorization", "Bearer " + token)
            .POST(HttpRequest.BodyPublishers.ofString("{\"reason\":[\"late\"]}"));
    assertThat(LiveGateway.send(replay).body()).contains("reason must be a string");
  }

  @Test
  void sqlAsJsonEscapesWhatATerminalWouldObey() throws IOException {
    String control = Character.toString(0x9b);
    String printed =
        live.cli("sql", "--json", "SELECT chr(155) AS \"k" + control + "\", [chr(155)] AS many");

    assertThat(printed).doesNotContain(control);
    JsonNode row = Json.MAPPER.readTree(printed).get(0);
    assertThat(row.path("k" + control).asText()).isEqualTo(control);
    assertThat(row.at("/many/0").asText()).isEqualTo(control);
  }
}
