package io.headwater.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.json.Json;
import io.headwater.core.config.ConfigException;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** What can be checked of the Compose file and the manifests with no engine and no cluster. */
class ContainersTest {
  private static final Path PACKAGING = Program.CHECKOUT.resolve("packaging");

  @TempDir Path directory;

  @Test
  void theImageLetsNobodyInByItself() throws ConfigException {
    Config config = ConfigLoader.load(PACKAGING.resolve("docker/headwater.yaml"), Map.of());

    assertThat(config.listeners()).allMatch(listener -> listener.address().isLoopback());
    assertThat(PACKAGING.resolve("docker/Dockerfile"))
        .content()
        .contains("VOLUME " + config.dataDir(), "http://" + config.admin().address() + "/healthz");
  }

  @Test
  void composePublishesEachListenerToThisMachineOnly() throws IOException, ConfigException {
    Config config = ConfigLoader.load(PACKAGING.resolve("docker/compose-headwater.yaml"), Map.of());
    JsonNode service = documents("docker/compose.yaml").get(0).at("/services/headwater");

    assertThat(service.path("ports"))
        .map(JsonNode::asText)
        .hasSameElementsAs(ports(config).map(port -> "127.0.0.1:" + port + ":" + port).toList());
    assertThat(service.at("/volumes/0").asText()).isEqualTo("data:" + config.dataDir());
  }

  @Test
  void eachPodAdvertisesItsOwnNameAndQueuesOnItsVolume() throws IOException, ConfigException {
    List<JsonNode> objects = documents("kubernetes/headwater.yaml");
    Path file = directory.resolve("headwater.yaml");
    Files.writeString(file, objects.get(0).at("/data/headwater.yaml").asText());
    Config config =
        ConfigLoader.load(
            file,
            Map.of(
                "POD_NAME", "headwater-1",
                "POD_NAMESPACE", "plant",
                "DATABRICKS_CLIENT_ID", "id",
                "DATABRICKS_CLIENT_SECRET", "secret"));
    JsonNode set = objects.get(objects.size() - 1).path("spec");
    JsonNode container = set.at("/template/spec/containers/0");

    assertThat(config.sources().toString())
        .contains("advertised=headwater-1." + set.path("serviceName").asText() + ".plant.svc:9092");
    assertThat(container.findValues("containerPort"))
        .map(JsonNode::asInt)
        .hasSameElementsAs(
            Stream.concat(ports(config), Stream.of(config.admin().address().port())).toList());
    assertThat(config.dataDir())
        .startsWithRaw(Path.of(container.at("/volumeMounts/0/mountPath").asText()));
    assertThat(container.at("/volumeMounts/0/name"))
        .isEqualTo(set.at("/volumeClaimTemplates/0/metadata/name"));
  }

  @Test
  void theStopHookDrainsALiveGatewayAndDoesNotHoldUpTheKillOfAHungOne() throws IOException {
    Needs.program("curl");
    List<JsonNode> objects = documents("kubernetes/headwater.yaml");
    JsonNode container = objects.get(objects.size() - 1).at("/spec/template/spec/containers/0");
    assertThat(container.at("/livenessProbe/terminationGracePeriodSeconds").asInt())
        .isBetween(10, 30);
    try (GatewayProcess gateway = new GatewayProcess(directory, GatewayProcess.LOCAL)) {
      gateway.with(GatewayProcess.SHORT_LIVED).start();
      List<String> hook =
          container
              .at("/lifecycle/preStop/exec/command")
              .valueStream()
              .map(word -> word.asText().replace(":9600", ":" + gateway.adminUrl("").getPort()))
              .toList();
      Map<String, String> image =
          Map.of(
              "PATH",
              Program.LAUNCHER.getParent() + ":" + System.getenv("PATH"),
              "HEADWATER_CONFIG",
              gateway.configFile().toString());
      String pid = Long.toString(gateway.program().process().pid());

      Program.run(directory, "", "kill", "-STOP", pid).ok();
      new Program(directory, image, "", hook).finish().ok();
      Program.run(directory, "", "kill", "-CONT", pid).ok();
      assertThat(gateway.admin("/readyz").statusCode()).isEqualTo(200);

      assertThat(new Program(directory, image, "", hook).finish().ok()).contains("Drained");
    }
  }

  private static Stream<Integer> ports(Config config) {
    return config.listeners().stream().map(listener -> listener.address().port());
  }

  private static List<JsonNode> documents(String file) throws IOException {
    List<JsonNode> documents = new ArrayList<>();
    new Load(LoadSettings.builder().build())
        .loadAllFromString(Files.readString(PACKAGING.resolve(file)))
        .forEach(document -> documents.add(Json.MAPPER.valueToTree(document)));
    return documents;
  }
}
