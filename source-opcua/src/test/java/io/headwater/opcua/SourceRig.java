package io.headwater.opcua;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ConfigFile;
import io.headwater.core.config.Section;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.limits.Limits;
import io.headwater.core.route.Router;
import io.headwater.core.source.Connector;
import io.headwater.core.source.SourceType;
import io.headwater.core.source.SourcesReader;
import io.headwater.core.status.ConnectorStatus.State;
import io.headwater.core.status.SourceStatus;
import io.headwater.core.testing.TestConfig;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestQueue;
import io.headwater.opcua.subscribe.OpcUaSource;
import io.headwater.opcua.testing.OpcUaServer;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One source, named line1, on a queue. */
final class SourceRig extends TestGateway {
  static final String PLAIN = "security: none";

  private static final Router ROUTER =
      new Router(TestConfig.routes("match: opcua/line1, table: " + TABLE), null);

  private static final Map<String, byte[]> IDENTITY = new HashMap<>();

  final SkippingClock clock = new SkippingClock();

  private final Path directory;
  private Connector source;
  private String deployment;

  SourceRig(TestQueue queue, Path directory) {
    super(queue, ROUTER, Limits.DEFAULTS);
    this.directory = directory;
  }

  /** The key {@code nodes}, each named as it is on the server. */
  static String nodes(String... names) {
    return Stream.of(names)
        .map(name -> "%s: \"%s\"".formatted(name, OpcUaServer.node(name)))
        .collect(Collectors.joining(", ", "nodes: {", "}"));
  }

  /** Reads a source that has these lines. */
  static OpcUaSourceConfig read(Path directory, String... lines) throws ConfigException {
    String yaml = "sources:\n  line1:\n    type: opcua\n    " + String.join("\n    ", lines);
    Section root = new ConfigFile(directory.resolve("test.yaml"), Map.of()).parse(yaml);
    SourceType type = new OpcUaSourceType();
    List<SourceType.SourceEntry> entries = SourcesReader.read(root, List.of(type), directory);
    return (OpcUaSourceConfig)
        type.read(new SourceType.Input(root, "gw", List.of(), entries)).connectors().get(0);
  }

  OpcUaSourceConfig config(String url, String... lines) throws ConfigException {
    Stream<String> common = Stream.of("url: " + url, "publish_every: 50ms");
    return read(directory, Stream.concat(common, Stream.of(lines)).toArray(String[]::new));
  }

  /** Trusts the server. All tests share one certificate of the source, which is slow to make. */
  void trust(String url) throws IOException, ConfigException {
    Path own = Files.createDirectories(directory.resolve("sources/line1"));
    for (Map.Entry<String, byte[]> file : IDENTITY.entrySet()) {
      Files.write(own.resolve(file.getKey()), file.getValue());
    }
    config(url).serverCertificate().trust();
    for (String name : List.of("client.pem", "client.key")) {
      IDENTITY.put(name, Files.readAllBytes(own.resolve(name)));
    }
  }

  /** Starts a source in the place of any other, as a reload does. */
  void start(OpcUaSourceConfig config) {
    start(config, ingest());
  }

  void start(OpcUaSourceConfig config, Ingest into) {
    stopSource();
    source = new OpcUaSource(config, config.settings(), into, clock);
    deployment = vertx().deployVerticle(source).await();
  }

  void stopSource() {
    if (deployment != null) {
      vertx().undeploy(deployment).await();
      deployment = null;
    }
  }

  SourceStatus status() {
    return (SourceStatus) source.status();
  }

  SourceStatus awaitState(State state) {
    return awaitStatus(status -> status.state() == state);
  }

  SourceStatus awaitStatus(Predicate<SourceStatus> condition) {
    SourceStatus[] seen = new SourceStatus[1];
    eventually()
        .untilAsserted(
            () -> {
              seen[0] = status();
              assertThat(seen[0]).matches(condition);
            });
    return seen[0];
  }

  List<JsonObject> rows(String name) {
    return stored().stream()
        .map(JsonObject::new)
        .filter(row -> row.getString("name").equals(name))
        .toList();
  }

  /** A node's values so far, with the status in the place of a missing one. */
  List<String> values(String name) {
    return rows(name).stream()
        .map(
            row ->
                row.containsKey("value") ? "" + row.getInteger("value") : row.getString("status"))
        .toList();
  }

  void awaitValue(String name, Object value) {
    eventually()
        .untilAsserted(
            () -> assertThat(values(name)).as(() -> "" + status()).contains(value.toString()));
  }

  @Override
  public void close() throws IOException {
    stopSource();
    super.close();
  }
}
