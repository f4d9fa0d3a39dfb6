package io.headwater.app.cli.observe;

import static io.headwater.app.testing.LiveGateway.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.app.testing.LiveGateway;
import io.headwater.core.config.ConfigException;
import io.headwater.core.model.Protocol;
import io.headwater.core.testing.Needs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that tell an operator why data is missing. */
@Tag("slow")
class ObservingCommandsTest {
  @TempDir static Path directory;
  private static LiveGateway live;

  @BeforeAll
  static void start() throws IOException, ConfigException {
    live =
        new LiveGateway(
            directory,
            """
            health_table: main.ops.health
            health_interval: 1s
            routes:
              - {match: "timed/#", table: main.iot.timed, time_field: at}
              - {match: "plant/noise", ignore: true}
              - {match: "plant/alarms", table: main.iot.alarms, filter: {level: high}}
            """);
  }

  @AfterAll
  static void stop() throws IOException {
    live.close();
  }

  @Test
  void clonedImagesShowAsAClash() throws MqttException, IOException {
    try (MqttClient first = client("raspberrypi");
        MqttClient second = client("raspberrypi")) {
      first.connect();
      second.connect();
      until(() -> !first.isConnected());
      assertThat(device("raspberrypi").path("clash").isNull()).isTrue();
      until(() -> reconnects(first));
      until(() -> !second.isConnected());
      first.disconnect();
    }
    assertThat(live.cli("devices")).containsPattern("raspberrypi +mqtt .*two devices share");
    assertThat(live.cli("devices", "raspberrypi")).contains("give each its own");
  }

  @Test
  void aDeviceShowsItsSkewAndWhatForwardingRejected() throws MqttException, IOException {
    publish("tank-12", "timed/a", "{\"at\":\"" + Instant.now().minus(Duration.ofHours(5)) + "\"}");
    until(() -> device("tank-12").hasNonNull("last_delivered"));
    assertThat(device("tank-12").path("clock_skew_seconds").asLong()).isBetween(-18_200L, -18_000L);

    publish("tank-12", "timed/a", "{\"at\":\"teatime\"}");
    until(() -> device("tank-12").path("dead_letters").asLong() == 1);
    assertThat(live.cli("devices", "tank-12"))
        .contains("5 h behind", "teatime", "2 accepted", "main.iot.timed", "dead-letters list");
    assertThat(live.launch("devices", "Tank12").exits(1))
        .contains("No message from 'Tank12'", "Names like it: 'tank-12'");
  }

  @Test
  void aPauseHoldsRecordsAcrossARestart() throws IOException, ConfigException, MqttException {
    LiveGateway.Run misspelt = live.launch("pause", "mian");
    misspelt.exits(1);
    assertThat(misspelt.err().toString()).contains("'mian'", "has main");

    assertThat(live.cli("pause")).contains("main is paused");
    live.restart();
    publish("boiler", "main.iot.held", "{\"t\":1}");
    assertThat(live.cli("status"))
        .contains("`headwater resume`")
        .containsPattern("main.iot.held +paused +1 +0 +1");
    assertThat(live.cli("devices", "boiler")).contains("Delivery to main is paused");
    assertThat(metrics())
        .contains(
            "headwater_destination_health{destination=\"main\",health=\"paused\"} 1.0",
            "headwater_queued_records{destination=\"main\",table=\"main.iot.held\"} 1.0",
            "headwater_received_records_total 1.0")
        .containsPattern("headwater_queue_syncs_total [1-9]")
        .containsPattern("headwater_queue_written_bytes_total [1-9]")
        .containsPattern("headwater_queue_room_bytes [1-9]")
        .containsPattern("headwater_acks_total [1-9]")
        .doesNotContain("boiler");

    live.cli("resume", "main");
    until(() -> live.cli("devices", "boiler").contains("Nothing is wrong here"));
    assertThat(metrics()).containsPattern("headwater_sent_bytes_total [1-9]");
    assertThat(live.gateway().store().queue().state("paused")).isEmpty();
  }

  @Test
  void tailFiltersCutsAndEscapes() throws MqttException {
    LiveGateway.Run tail = live.launch("tail", "--device", "pump*", "-n", "3");
    until(() -> tail.err().toString().contains("Waiting"));
    publish("valve", "main.iot.tailed", "{\"n\":0}");
    publish("pump-1", "main.iot.tailed", "{\"n\":1}");
    publish("pump-1", "main.iot.tailed", "{\"ab\":\"" + "é".repeat(5000) + "\"}");
    publish("pump-1", "main.iot.tailed", "\033[2J\n{");
    assertThat(tail.exits(0))
        .hasLineCount(3)
        .contains("pump-1  main.iot.tailed -> main.iot.tailed  {\"n\":1}", "éé... (10009 bytes)")
        .contains("DEAD LETTER", "\\u001b[2J")
        .doesNotContain("\033", "valve");
    assertThat(live.cli("devices", "pump-1")).doesNotContain("\033");
  }

  @Test
  void tailAllShowsWhatIsNotStoredWithItsReason() throws MqttException {
    LiveGateway.Run all = live.launch("tail", "--all", "--source", "plant/#", "-n", "5");
    LiveGateway.Run stored = live.launch("tail", "--source", "plant/+", "-n", "1");
    LiveGateway.Run unread = live.launch("tail", "--all", "--device", "127.0.0.1", "-n", "2");
    Stream.of(all, stored, unread)
        .forEach(run -> until(() -> run.err().toString().contains("Waiting")));
    publish("horn", "other/noise", "");
    publish("horn", "plant/noise", "user=a&password=hunter2");
    publish("horn", "plant/alarms", "{\"level\":\"low\"}");
    publish("horn", "plant/alarms", "");
    live.post("plant/alarms", "{\"cut");
    live.post("plant/alarms", "");
    try (MqttClient client = client("horn")) {
      client.connect();
      client.publish("plant/alarms", "{\"unit\":\"°C\"}".getBytes(ISO_8859_1), 1, false);
      client.disconnect();
    }
    assertThat(all.exits(0).lines())
        .satisfiesExactly(
            line ->
                assertThat(line).contains("IGNORED (a route", "user=a").doesNotContain("hunter2"),
            line -> assertThat(line).contains("alarms  FILTERED (a route's filter", "low"),
            line -> assertThat(line).contains("EMPTY"),
            line -> assertThat(line).contains("alarms  REFUSED (", "{\"cut"),
            line -> assertThat(line).contains("DEAD LETTER", "{\"unit\":\"\\xB0C\"}"));
    assertThat(stored.exits(0)).contains("DEAD LETTER");
    assertThat(unread.exits(0)).contains("REFUSED (the body is empty");
  }

  @Test
  void deadLettersAsJsonEscapeTheControlCharactersThatJsonAllows()
      throws MqttException, IOException {
    String payload = "{" + (char) 0x9b + "2J 🌡";
    publish("meter", "main.iot.garbled", payload);
    String listed = live.cli("dead-letters", "list", "--json", "--device", "meter");
    JsonNode letter = Json.MAPPER.readTree(listed).get(0);
    String shown = live.cli("dead-letters", "show", "--json", letter.path("id").asText());

    assertThat(listed + shown).doesNotContain(Character.toString(0x9b));
    assertThat(letter.path("payload").asText()).isEqualTo(payload);
    assertThat(Json.MAPPER.readTree(shown)).isEqualTo(letter);
  }

  @Test
  void aWatchEndsWhenItsReaderHasGone() {
    StringWriter out = new StringWriter();
    PrintWriter pipe = new PrintWriter(out, true);
    LiveGateway.Run watch = live.launch(out, pipe, "status", "--watch");
    until(() -> out.toString().contains("Each second:"));
    pipe.close();
    assertThat(watch.exits(0)).contains("is ready");
  }

  @Test
  void healthRowsFillTheColumnsOfTheirDdl() {
    until(() -> live.cli("status").contains("main.ops.health"));
    String rows = live.cli("sql", "--json", "SELECT * FROM main.ops.health WHERE health = 'ok'");
    String ddl = live.cli("table", "ddl", "health");
    assertThat(ddl).startsWith("CREATE TABLE main.ops.health (");
    assertThat(Pattern.compile("(?m)^  (\\w+) ").matcher(ddl).results())
        .map(column -> column.group(1))
        .filteredOn(column -> !column.equals("last_error"))
        .hasSizeGreaterThan(15)
        .allSatisfy(column -> assertThat(rows).contains("\"" + column + "\""));
  }

  @Test
  void bashCompletesACommand() throws IOException {
    Path script = Files.writeString(directory.resolve("completion"), live.cli("completion"));
    Needs.program("bash");
    Process bash =
        new ProcessBuilder(
                "bash",
                "-c",
                "source \"$0\"; COMP_WORDS=(headwater dev); COMP_CWORD=1; COMP_LINE='headwater"
                    + " dev'; _complete_headwater; echo \"${COMPREPLY[@]}\"",
                script.toString())
            .start();
    assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8)).isEqualTo("devices\n");
  }

  private static boolean reconnects(MqttClient client) {
    try {
      client.connect();
      return true;
    } catch (MqttException stillDisconnecting) {
      return false;
    }
  }

  private static String metrics() {
    return LiveGateway.send(live.admin("/metrics")).body();
  }

  private static JsonNode device(String name) throws IOException {
    return Json.MAPPER.readTree(live.cli("devices", name, "--json")).path("devices").get(0);
  }

  private static MqttClient client(String id) throws MqttException {
    return new MqttClient("tcp://" + live.address(Protocol.MQTT), id, new MemoryPersistence());
  }

  private static void publish(String id, String topic, String payload) throws MqttException {
    try (MqttClient client = client(id)) {
      client.connect();
      client.publish(topic, payload.getBytes(UTF_8), 1, false);
      client.disconnect();
    }
  }
}
