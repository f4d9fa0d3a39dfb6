package io.headwater.system.sparkplug;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.app.access.ClientsFile;
import io.headwater.app.api.AdminApi;
import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.run.Gateway;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Mosquitto;
import io.headwater.core.testing.Program;
import io.headwater.core.text.Sizes;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Eclipse Tahu's edge client on the gateway's own broker, and on Mosquittos on either side. */
class RunningPlantTest {
  private static final TableName TABLE = new TableName("main.iot.metrics");
  private static final String ROUTE =
      "routes: [{match: 'spBv1.0/#', table: main.iot.metrics, format: sparkplug}]\n";
  private static final String BRIDGE =
      "bridges: {plant: {url: '%s', client_id: gateway, topics: ['spBv1.0/#'], version: %s}}\n";
  private static final String STATE = "spBv1.0/STATE/scada";

  @TempDir Path directory;
  private final int port = GatewayProcess.freePort();
  private Gateway gateway;

  @AfterEach
  void stop() throws IOException {
    if (gateway != null) {
      gateway.close();
      gateway = null;
    }
  }

  @Test
  void asksEachNodeForARebirthOnItsOwnBrokerAndHeals() throws Exception {
    start("");
    try (Mosquitto bridged = new Mosquitto(directory.resolve("bridged"));
        Mosquitto bridging = bridgingMosquitto();
        TahuNode near = new TahuNode("near", port, null);
        TahuNode far = new TahuNode("far", bridged.port(), null);
        TahuNode behind = new TahuNode("behind", bridging.port(), null)) {
      List<TahuNode> nodes = List.of(near, far, behind);
      nodes.forEach(TahuNode::awaitSending);
      // With no route yet, the births of two nodes and their devices teach the gateway nothing.
      Await.until("the births", () -> gateway.store().queue().lastDeadLetter() >= 4);
      configure(ROUTE + BRIDGE.formatted(bridged.url(), "5"));
      gateway.reload();
      awaitBridge();

      for (TahuNode node : nodes) {
        node.send(-5);
      }
      for (String name : List.of("near", "far", "behind")) {
        awaitRow(name, -5);
      }
      assertThat(nodes).map(TahuNode::births).containsOnly(2);
    }
  }

  @Test
  void nodesThatWaitForTheirHostSendOnlyWhileItRuns() throws Exception {
    try (Mosquitto bridged = new Mosquitto(directory.resolve("bridged"))) {
      start(ROUTE + BRIDGE.formatted(bridged.url(), "3.1.1") + "sparkplug: {host_id: scada}");
      try (Mosquitto bridging = bridgingMosquitto();
          TahuNode near = new TahuNode("near", port, "scada");
          TahuNode far = new TahuNode("far", bridged.port(), "scada")) {
        near.awaitSending();
        far.awaitSending();
        near.send(1);
        far.send(2);
        awaitRow("near", 1);
        awaitRow("far", 2);
        assertThat(retained(bridged.port(), "STATE/scada")).isEqualTo("ONLINE");
        String online = retained(bridged.port(), STATE);
        assertThat(retained(bridging.port(), STATE)).contains("true");

        stop();
        Await.until("the node holds its data", () -> !far.isSending());
        assertThat(retained(bridged.port(), STATE)).isEqualTo(online.replace("true", "false"));
        assertThat(retained(bridged.port(), "STATE/scada")).isEqualTo("OFFLINE");
        Await.until("offline", () -> retained(bridging.port(), STATE).contains("false"));
      }
    }
  }

  @Test
  void leavesAWillAndCorrectsAFalseOffline() throws Exception {
    try (Mosquitto bridged = new Mosquitto(directory.resolve("bridged"), "log_type all")) {
      start(ROUTE + BRIDGE.formatted(bridged.url(), "5") + "sparkplug: {host_id: scada}");
      String online = retained(bridged.port(), STATE);
      assertThat(bridged.log()).containsPattern("Will message .*\\(r1, q1\\).*\\s.*" + STATE);

      String offline = "{\"online\":false,\"timestamp\":1}";
      bridged.publish(STATE, List.of(offline), "-r");
      Await.until("online again", () -> retained(bridged.port(), STATE).equals(online));
      mosquittoClient("mosquitto_pub", port, STATE, "-q", "1", "-r", "-m", offline);
      assertThat(retained(port, STATE)).contains("true");
    }
  }

  @Test
  void aBridgeThatMayNotPublishLeavesNoWillAndAsksForNoRebirth() throws Exception {
    try (Mosquitto bridged = new Mosquitto(directory.resolve("bridged"), "log_type all")) {
      String bridge = BRIDGE.formatted(bridged.url(), "5, publish: false");
      start(ROUTE + bridge + "sparkplug: {host_id: scada}");
      awaitBridge();
      // A metric that has only the alias 1.
      bridged.publish("spBv1.0/plant/NDATA/far", List.of("\022\002\020\001"));
      Await.until("a dead letter", () -> gateway.status().bridges().get(0).deadLetters() == 1);
      stop();
      Await.until("its end", () -> bridged.log().contains("Received DISCONNECT from gateway"));
      assertThat(bridged.log()).doesNotContain("Received PUBLISH from gateway", "Will message");
    }
  }

  @Test
  void aForbiddenMessageHealsOnceItsBridgeMayWriteTheTable() throws Exception {
    try (Mosquitto bridged = new Mosquitto(directory.resolve("bridged"))) {
      String bridge = BRIDGE.formatted(bridged.url(), "5, tables: [%s]");
      start(ROUTE + bridge.formatted("main.other.*"));
      awaitBridge();
      // A payload that has only the timestamp 1.
      bridged.publish("spBv1.0/plant/NDATA/far", List.of("\010\001"));
      Await.until("a dead letter", () -> gateway.status().bridges().get(0).deadLetters() == 1);
      Await.until(
          "a pass over the dead letters",
          () -> !gateway.store().queue().state("healed.local").isEmpty());

      configure(ROUTE + bridge.formatted("main.iot.*"));
      gateway.reload();
      Await.until("a row", () -> gateway.store().queue().read(TABLE, 1, 9, Sizes.MB).size() == 1);
    }
  }

  private Mosquitto bridgingMosquitto() throws IOException {
    Mosquitto mosquitto =
        new Mosquitto(
            directory.resolve("bridging"),
            "log_type all",
            "connection site",
            "address 127.0.0.1:" + port,
            "remote_username " + TahuNode.CLIENT,
            "remote_password " + TahuNode.SECRET,
            "topic spBv1.0/# both 1");
    Await.until("its bridge is up", () -> mosquitto.log().contains("Received SUBACK"));
    return mosquitto;
  }

  /** With one client, which has no grant but its tables. The rows stay in the queue. */
  private void start(String settings) throws Exception {
    Config config = configure(settings);
    SecretHash secret = SecretHash.ofNewSecret(TahuNode.SECRET);
    Client client = new Client(TahuNode.CLIENT, secret, List.of("*"), List.of(), List.of());
    new ClientsFile(config.location()).edit(clients -> clients.put(client.name(), client));
    gateway = Gateway.start(config, AdminApi::routes);
    gateway.pauses().set(null, true);
  }

  private Config configure(String settings) throws Exception {
    String listeners =
        """
        admin: {address: "127.0.0.1:0"}
        listeners: [{protocol: mqtt, address: "127.0.0.1:%d", anonymous: false}]
        """
            .formatted(port);
    Path file = directory.resolve("headwater.yaml");
    return ConfigLoader.load(
        Files.writeString(file, listeners + GatewayProcess.LOCAL + settings), Map.of());
  }

  private void awaitBridge() {
    Await.until(
        "the bridge is connected",
        () -> gateway.status().bridges().get(0).state().label().equals("connected"));
  }

  private void awaitRow(String node, int level) {
    Await.until(
        node + " has a row",
        () -> {
          for (var record : gateway.store().queue().read(TABLE, 1, 1000, Sizes.MB)) {
            JsonNode row = new ObjectMapper().readTree(new String(record.payload(), UTF_8));
            if (row.path("node_id").asText().equals(node)
                && row.path("name").asText().equals("level")
                && row.path("value").asInt() == level) {
              return true;
            }
          }
          return false;
        });
  }

  /** The topic's retained message, or else its next one. */
  private String retained(int brokerPort, String topic) {
    return mosquittoClient("mosquitto_sub", brokerPort, topic, "-C", "1").strip();
  }

  private String mosquittoClient(String program, int brokerPort, String topic, String... options) {
    String command =
        "%s -h 127.0.0.1 -p %d -u %s -P %s -t %s %s"
            .formatted(
                program,
                brokerPort,
                TahuNode.CLIENT,
                TahuNode.SECRET,
                topic,
                String.join(" ", options));
    return Program.run(directory, "", command.split(" ")).ok();
  }
}
