package io.headwater.system.routes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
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
import io.headwater.core.route.Router;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import io.headwater.storage.QueueFixture;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Routes from a config file, on a real queue: messages go in, and shaped rows come out. */
final class Site implements AutoCloseable {
  static final String TABLE = "main.iot.rows";
  static final Sender SENDER = new Sender(Protocol.MQTT, "client-1");

  final QueueFixture store;
  Config config;
  Ingest ingest;
  Shaper shaper;
  private final Path file;

  Site(Path directory) throws Exception {
    file = directory.resolve("headwater.yaml");
    store = new QueueFixture(directory.resolve("queue"));
    routes("");
  }

  /** One route for {@code in/#} into {@link #TABLE}, with more keys. */
  void route(String keys) throws Exception {
    routes("{match: 'in/#', table: " + TABLE + ", " + keys + "}");
  }

  /** Starts anew on the same queue. */
  void routes(String entries) throws Exception {
    Files.writeString(file, GatewayProcess.LOCAL + "routes: [" + entries + "]");
    config = ConfigLoader.load(file, Map.of());
    ingest = store.ingest(new Router(config.routes(), null), Limits.DEFAULTS);
    shaper = Shaper.open(config.routes(), store.queue());
  }

  Verdict send(String source, String payload, Header... headers) {
    return send(source, payload.getBytes(UTF_8), headers);
  }

  Verdict send(String source, byte[] payload, Header... headers) {
    Intake intake = ingest.begin(SENDER);
    Verdict verdict = intake.add(new Message(source, null, List.of(headers), payload));
    intake.commit().join();
    return verdict;
  }

  /** Why the message was kept as a dead letter. */
  static String reason(Verdict verdict) {
    assertThat(verdict).isInstanceOf(Verdict.DeadLettered.class);
    return ((Verdict.DeadLettered) verdict).why().reason();
  }

  List<QueuedRecord> records() {
    return store.records(TABLE);
  }

  /** The rows, with ' for " so that tests can spell them. */
  List<String> rows() throws UnfitException {
    List<String> rows = new ArrayList<>();
    for (QueuedRecord record : records()) {
      rows.add(new String(shaper.shape(record).row().json(), UTF_8).replace('"', '\''));
    }
    return rows;
  }

  void replay(DeadLetter letter) throws Refusal {
    store.queue().write(List.copyOf(new Rerouter(ingest, name -> null).reroute(letter))).join();
  }

  static String json(String withSingleQuotes) {
    return withSingleQuotes.replace('\'', '"');
  }

  @Override
  public void close() throws IOException {
    store.close();
  }
}
