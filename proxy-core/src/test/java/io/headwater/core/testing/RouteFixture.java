package io.headwater.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ConfigFile;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Rerouter;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.config.RoutesReader;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Routes from a config file, on a queue in memory: messages go in, and shaped rows come out. */
public final class RouteFixture {
  public static final String TABLE = "main.iot.rows";
  public static final Sender SENDER = new Sender(Protocol.MQTT, "client-1");

  public final MemoryFixture store = new MemoryFixture();
  public List<Route> routes;
  public Ingest ingest;
  public Shaper shaper;

  private final Path file;
  private final Formats formats;

  public RouteFixture(Path directory) throws Exception {
    this(directory, Formats.BUILT_IN);
  }

  public RouteFixture(Path directory, Formats formats) throws Exception {
    this.file = directory.resolve("headwater.yaml");
    this.formats = formats;
    routes("");
  }

  /** The routes of a config file, whatever else it has. */
  public static List<Route> routesIn(Path file, Formats formats) throws ConfigException {
    return RoutesReader.read(new ConfigFile(file, Map.of()).root(), formats, name -> name);
  }

  /** One route for {@code in/#} into {@link #TABLE}, with more keys. */
  public void route(String keys) throws Exception {
    routes("{match: 'in/#', table: " + TABLE + ", " + keys + "}");
  }

  public void routes(String entries) throws Exception {
    start(routesIn(Files.writeString(file, "routes: [" + entries + "]"), formats));
  }

  /** Starts anew on the same queue. */
  public void start(List<Route> next) throws IOException {
    routes = next;
    ingest = store.ingest(new Router(routes, null), Limits.DEFAULTS);
    shaper = Shaper.open(routes, store.queue());
  }

  public Verdict send(String source, String payload, Header... headers) {
    return send(source, payload.getBytes(UTF_8), headers);
  }

  public Verdict send(String source, byte[] payload, Header... headers) {
    Intake intake = ingest.begin(SENDER);
    Verdict verdict = intake.add(new Message(source, null, List.of(headers), payload));
    intake.commit().join();
    return verdict;
  }

  /** Why the message was kept as a dead letter. */
  public static String reason(Verdict verdict) {
    assertThat(verdict).isInstanceOf(Verdict.DeadLettered.class);
    return ((Verdict.DeadLettered) verdict).why().reason();
  }

  public List<QueuedRecord> records() {
    return store.records(TABLE);
  }

  /** The rows, with ' for " so that tests can spell them. */
  public List<String> rows() throws UnfitException {
    return rows(TABLE);
  }

  public List<String> rows(String table) throws UnfitException {
    List<String> rows = new ArrayList<>();
    for (QueuedRecord record : store.records(table)) {
      rows.add(new String(shaper.shape(record).row().json(), UTF_8).replace('"', '\''));
    }
    return rows;
  }

  public void replay(DeadLetter letter) throws Refusal {
    store
        .queue()
        .write(List.copyOf(new Rerouter(ingest, name -> null).reroute(letter).records()))
        .join();
  }

  public static String json(String withSingleQuotes) {
    return withSingleQuotes.replace('\'', '"');
  }
}
