package io.headwater.app.cli.check;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.ConfigSummary;
import io.headwater.app.cli.context.Destinations;
import io.headwater.app.cli.context.InputFiles;
import io.headwater.app.config.Config;
import io.headwater.app.config.HealthConfig;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.destination.type.DestinationSettings;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.MessagePreview;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.TableTemplate;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
    name = "check",
    description = "Validates the config, offline, and shows what it does. Its options go further.")
public final class CheckCommand implements Callable<Integer> {
  @Mixin CliCommand invocation;

  @Option(
      names = "--connect",
      description =
          "Also signs in, reads each table's schema and opens a stream. With --sample, fits to the"
              + " live schema.")
  boolean connect;

  @Option(names = "--table", paramLabel = "TABLE", description = "One more table for --connect.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--write",
      arity = "2",
      paramLabel = "TABLE JSON",
      hideParamSyntax = true,
      description = "Sends one row and waits for its ack. JSON may be @FILE, or - for the input.")
  List<String> write = new ArrayList<>();

  @Option(
      names = "--sample",
      arity = "2",
      paramLabel = "SOURCE PAYLOAD",
      hideParamSyntax = true,
      description =
          "Shows a message's route, its rows and how they fit, and sends nothing. PAYLOAD may be"
              + " @FILE, or - for the input.")
  List<String> sample = new ArrayList<>();

  @Option(names = "--content-type", paramLabel = "TYPE", description = "The sample's.")
  @Nullable String contentType;

  @Option(
      names = "--header",
      paramLabel = "NAME=VALUE",
      description =
          "A header, user property or query parameter of the sample. A Kafka key is :key.")
  Map<String, String> headers = new LinkedHashMap<>();

  @Option(
      names = "--protocol",
      paramLabel = "PROTOCOL",
      description = "How the sample comes: mqtt (the default), http or kafka.")
  Protocol protocol = Protocol.MQTT;

  @Option(names = "--destination", paramLabel = "NAME", description = "Checks only this one.")
  @Nullable String destination;

  @Override
  public Integer call() throws ConfigException, IOException {
    requireSense();
    Config config = invocation.config();
    config.requireUsableFiles();
    List<DestinationConfig> targets = Destinations.named(destination, config, invocation);
    CheckReport steps = new CheckReport(invocation.out());
    invocation
        .out()
        .println(
            config.file() == null
                ? "No config file is named, so the built-in settings apply."
                : config.file() + " is valid.");
    if (sample.isEmpty() && write.isEmpty()) {
      summarize(config, invocation.out());
    }
    if (sample.isEmpty() || connect) {
      targets.forEach(target -> checkNetwork(target, steps));
    }
    List<CheckedDestination> probes = new ArrayList<>();
    try {
      if (connect || !sample.isEmpty() || !write.isEmpty()) {
        for (DestinationConfig target : targets) {
          probes.add(new CheckedDestination(config, target));
        }
        probe(config, probes, steps);
      }
    } finally {
      probes.forEach(CheckedDestination::close);
    }
    return steps.exitStatus();
  }

  private void requireSense() {
    if (sample.size() + write.size() > 2) {
      throw usage("give one --sample or one --write");
    }
    if (sample.isEmpty() && (contentType != null || !headers.isEmpty())) {
      throw usage("--content-type and --header describe a --sample");
    }
    if (!tables.isEmpty() && (!connect || !sample.isEmpty())) {
      throw usage("--table goes with --connect, and without --sample");
    }
    Stream.concat(tables.stream(), write.stream().limit(1))
        .filter(name -> TableName.parse(name) == null)
        .forEach(
            name -> {
              throw usage(Text.quote(name) + " is not of the form " + TableName.FORM);
            });
  }

  private void probe(Config config, List<CheckedDestination> probes, CheckReport steps)
      throws ConfigException, IOException {
    if (!sample.isEmpty()) {
      new SampleCheck(invocation, config, steps, connect)
          .run(protocol, sampleMessage(config), probes);
      return;
    }
    QueuedRecord record = write.isEmpty() ? null : recordToWrite(config);
    for (CheckedDestination probe : probes) {
      ConnectCheck check = new ConnectCheck(probe, steps);
      if (connect) {
        check.connect(tablesOf(config, probe.target().name()));
      }
      if (record != null
          && (destination != null || Destinations.isDefault(probe.target().name(), config))) {
        check.write(new TableName(write.get(0)), record);
      }
    }
  }

  private Message sampleMessage(Config config) throws IOException {
    List<Header> all = new ArrayList<>();
    headers.forEach((name, value) -> all.add(Header.of(name, value)));
    Header type = Message.contentTypeHeader(contentType);
    if (type != null) {
      all.add(type);
    }
    return new Message(
        sample.get(0), null, all, InputFiles.of(sample.get(1), config.limits().requestBytes()));
  }

  private QueuedRecord recordToWrite(Config config) throws IOException {
    Message message =
        new Message(
            write.get(0),
            write.get(0),
            List.of(),
            InputFiles.of(write.get(1), config.limits().requestBytes()));
    try {
      List<QueuedRecord> records =
          new MessagePreview(new Router(List.of(), null), config.limits())
              .of(new Sender(Protocol.HTTP, "check"), message)
              .records();
      if (records.size() != 1) {
        throw usage("--write takes one JSON object, and this holds " + records.size());
      }
      return records.get(0);
    } catch (Refusal why) {
      throw new IOException(why.reason(), why);
    }
  }

  /** A table whose name has captures is not known before a message comes. */
  private List<TableName> tablesOf(Config config, String name) {
    boolean isDefault = Destinations.isDefault(name, config);
    Set<TableName> named = new LinkedHashSet<>();
    tables.forEach(table -> named.add(new TableName(table)));
    config.routes().stream()
        .filter(
            route ->
                route.destinations().isEmpty() ? isDefault : route.destinations().contains(name))
        .forEach(route -> named.add(route.fixedTable()));
    if (isDefault) {
      HealthConfig health = config.health();
      named.add(config.unroutedTable());
      named.add(health == null ? null : health.table());
      if (config.file() != null) {
        named.addAll(config.sourceTables().values());
      }
    }
    named.add(config.deadLetterTable());
    return named.stream().filter(Objects::nonNull).toList();
  }

  private static void checkNetwork(DestinationConfig target, CheckReport steps) {
    DestinationSettings.NetworkCheck network = target.settings().checkNetwork(System.getenv());
    network.paths().forEach(path -> steps.line("network", path));
    network.warnings().forEach(warning -> steps.line("warning", warning));
    network.faults().forEach(steps::fail);
  }

  private static void summarize(Config config, PrintWriter out) {
    config
        .listeners()
        .forEach(
            listener -> ConfigSummary.line(out, listener.protocol().label(), listener.address()));
    ConfigSummary.line(out, "admin", config.admin().address());
    ConfigSummary.whereDataGoes(out, config);
    for (Route route : config.routes()) {
      TableTemplate table = route.table();
      String fate =
          table == null ? " is ignored" : " goes to " + table + ", as " + route.format().label();
      ConfigSummary.line(out, "route", route.match() + fate);
    }
    TableName unrouted = config.unroutedTable();
    ConfigSummary.line(
        out,
        "others",
        "go to the table that they name, or else "
            + (unrouted == null ? "have none" : "to " + unrouted + ", as raw"));
  }

  private ParameterException usage(String message) {
    return new ParameterException(invocation.command.commandLine(), message);
  }
}
