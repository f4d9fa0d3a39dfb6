package io.headwater.app.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.api.AdminApi;
import io.headwater.app.config.Adapters;
import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.auth.Principal;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.type.DestinationContext;
import io.headwater.core.destination.type.DestinationSettings;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.source.Connector;
import io.headwater.core.source.ConnectorConfig;
import io.headwater.core.source.SourceConfig;
import io.headwater.core.source.SourceContext;
import io.headwater.core.source.SourceType;
import io.headwater.core.source.plant.PlantSourceConfig;
import io.headwater.core.source.plant.SourceMonitor;
import io.headwater.core.status.SourceStatus;
import io.headwater.core.testing.Await;
import io.headwater.core.text.Sizes;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A type of source and a type of destination need nothing but their lines in the lists. */
class PlugInTest {
  @TempDir Path directory;

  private final List<String> delivered = new CopyOnWriteArrayList<>();
  private final Adapters adapters =
      new Adapters(List.of(new GaugeType()), List.of(new ListType(delivered)));

  @Test
  void aNewSourceFeedsANewDestinationAndBothFollowAReload() throws Exception {
    Config config = ConfigLoader.load(configure(1, "old"), Map.of(), adapters);

    try (Gateway gateway = Gateway.start(config, AdminApi::routes)) {
      Await.until("the row", () -> delivered.contains(row("old", 1)));
      assertThat(gateway.status().sources()).map(SourceStatus::name).containsExactly("gauge");
      assertThat(gateway.status().destinations().get(0).type()).isEqualTo("list");

      configure(2, "new");
      gateway.reload();

      Await.until("the next row", () -> delivered.contains(row("new", 2)));
    }
  }

  @Test
  void aQueuedRecordKeepsTheNewSourcesProtocolOverARestart() throws Exception {
    Config first = ConfigLoader.load(configure(1, "old"), Map.of(), adapters);
    try (Gateway gateway = Gateway.start(first, AdminApi::routes)) {
      gateway.pauses().set(null, true);
      configure(2, "old");
      gateway.reload();
      Await.until("both readings", () -> gateway.status().counts().accepted() == 2);
    }

    Config second = ConfigLoader.load(configure(3, "new"), Map.of(), adapters);
    try (Gateway gateway = Gateway.start(second, AdminApi::routes)) {
      gateway.pauses().set(null, false);

      Await.until("the stored row", () -> delivered.contains(row("new", 2)));
    }
  }

  private static String row(String label, int level) {
    return "%s {\"level\":%d,\"hw_protocol\":\"gauge\"}".formatted(label, level);
  }

  /** Each level has a table of its own, since an open stream keeps its destination's settings. */
  private Path configure(int level, String label) throws IOException {
    return Files.writeString(
        directory.resolve("headwater.yaml"),
        """
        admin: {address: "127.0.0.1:0"}
        sources: {gauge: {type: gauge, level: %d}}
        destinations: {main: {type: list, label: %s, flush_period: 0ms}}
        """
            .formatted(level, label));
  }

  private record GaugeType() implements SourceType {
    static final Protocol PROTOCOL = new Protocol("GAUGE", true, false);

    @Override
    public String entryType() {
      return "gauge";
    }

    @Override
    public SourceConfig read(Input input) throws ConfigException {
      List<ConnectorConfig> gauges = new ArrayList<>();
      for (SourceEntry entry : input.sources()) {
        int level = entry.section().require("level", ValueParsers.integer(0, 9));
        gauges.add(new GaugeConfig(entry.name(), entry.type(), "a tank", level));
      }
      return new GaugesConfig(gauges);
    }
  }

  private record GaugesConfig(List<ConnectorConfig> connectors) implements SourceConfig {}

  private record GaugeConfig(String name, String kind, String peer, int level)
      implements PlantSourceConfig {

    @Override
    public Connector create(SourceContext context) {
      return new Gauge(this, context.ingest(), new SourceMonitor(this));
    }

    @Override
    public Probe probe() {
      return new Probe("the level is " + level, List.of());
    }

    @Override
    public void browse(@Nullable String from, Consumer<String> lines) {
      lines.accept("level: " + level);
    }
  }

  /** Takes one reading when it starts. */
  private record Gauge(GaugeConfig config, Ingest ingest, SourceMonitor monitor)
      implements Connector {
    @Override
    public Future<?> deploy(Context context) {
      monitor.connected();
      Intake intake =
          ingest.begin(
              new Sender(GaugeType.PROTOCOL, "tank"),
              Principal.internal(config.name(), config.tables()));
      byte[] reading = ("{\"level\":" + config.level() + "}").getBytes(UTF_8);
      Verdict verdict =
          intake.add(new Message("main.iot.level" + config.level(), null, List.of(), reading));
      return Future.fromCompletionStage(intake.commit(), context)
          .onSuccess(stored -> monitor.count(verdict, 1));
    }

    @Override
    public SourceStatus status() {
      return monitor.status();
    }
  }

  private record ListType(List<String> rows) implements DestinationType {
    @Override
    public String name() {
      return "list";
    }

    @Override
    public List<String> keys() {
      return List.of("label");
    }

    @Override
    public DestinationSettings read(Section section, Path dataDir) throws ConfigException {
      return new ListSettings(section.require("label", text -> text), rows, exampleSql());
    }

    @Override
    public TableSql exampleSql() {
      return new TableSql((table, principal) -> "", "", List.of());
    }
  }

  private record ListSettings(String label, List<String> rows, TableSql tableSql)
      implements DestinationSettings {
    @Override
    public Destination create(DestinationContext context) {
      return new ListDestination(label, rows);
    }

    @Override
    public String whereRowsGo() {
      return "go to a list";
    }
  }

  private record ListDestination(String label, List<String> rows)
      implements Destination, TableStream {
    @Override
    public CompletableFuture<TableStream> open(TableName table) {
      return CompletableFuture.completedFuture(this);
    }

    @Override
    public CompletableFuture<SchemaAnswer> schema(TableName table) {
      return CompletableFuture.completedFuture(
          SchemaAnswer.of(TableSchema.growing(List.of("hw_protocol"))));
    }

    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> batch) {
      batch.forEach(row -> rows.add(label + " " + new String(row.json(), UTF_8)));
      return CompletableFuture.completedFuture(List.of());
    }

    @Override
    public DestinationTraits traits() {
      return new DestinationTraits(Sizes.MB, true, false, null);
    }

    @Override
    public void close() {}
  }
}
