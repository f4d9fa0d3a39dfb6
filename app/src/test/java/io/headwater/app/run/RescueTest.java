package io.headwater.app.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.testing.OfflineCommand;
import io.headwater.core.config.ConfigException;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.testing.FreePorts;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Exports from a stopped gateway, and imports on another. */
class RescueTest {
  private static final TableName TABLE = new TableName("main.iot.rows");
  private static final String ROUTE = "routes: [{match: in, table: main.iot.rows, %s}]\n";
  private static final String TWO =
      """
      destinations:
        main: {type: local}
        copy:
          type: zerobus
          workspace_url: http://127.0.0.1:1
          endpoint: http://127.0.0.1:1
          client_id: id
          client_secret: secret
      """;

  @TempDir Path directory;

  @FunctionalInterface
  private interface Use {
    void with(OpenStore store) throws Exception;
  }

  @Test
  void deadLettersKeepTheirIdsAndBytesAndGoToTheirOwnDestination() throws Exception {
    String file = exportDeadLetters();
    configure("new", TWO + ROUTE.formatted("drop: [pin]"));
    Path windows = directory.resolve("windows.jsonl");
    Files.writeString(
        windows, "\uFEFF" + Files.readString(Path.of(file)).replace("\n", "\r\n\r\n"));

    assertThat(cli("new", "dead-letters", "import", windows.toString())).contains("Imported 3");

    List<String> exported = Files.readAllLines(Path.of(file));
    String again = directory.resolve("again.jsonl").toString();
    cli("new", "dead-letters", "export", again);
    assertThat(Files.readAllLines(Path.of(again))).isEqualTo(exported.subList(0, 2));
    use(
        "new",
        store -> {
          assertThat(counts(store, "main")).isEqualTo(new RecordCounts(1, 0, 0, 1, 0));
          assertThat(counts(store, "copy")).isEqualTo(new RecordCounts(1, 0, 1, 0, 0));
          assertThat(exported.get(2)).contains(records(store).get(0).id().toString());
        });
  }

  @Test
  void deadLettersAreRefusedWithoutTheirRouteOrDestination() throws Exception {
    String file = exportDeadLetters();
    configure("new", "destinations: {other: {type: local}}\n");
    assertThat(cli("new", "dead-letters", "import", file)).contains("'in', which this gateway");

    String backlog = directory.resolve("backlog.jsonl").toString();
    cli("old", "queue", "export", backlog);
    assertThat(cli("new", "dead-letters", "import", backlog)).contains("`headwater queue import`");
    assertThat(cli("new", "queue", "import", file)).contains("`headwater dead-letters import`");
    cli("new", "queue", "import", backlog);
    assertThat(cli("new", "dead-letters", "import", file)).contains("no destination is named");

    Path cut = directory.resolve("cut.jsonl");
    String text = Files.readString(Path.of(file));
    Files.writeString(cut, text.substring(0, text.length() - 9));
    assertThat(cli("new", "dead-letters", "import", cut.toString(), "--destination=other"))
        .contains("dead letter 3 is cut short");
    assertThat(cli("new", "dead-letters", "import", file, "--destination=other", "--skip=1"))
        .contains("Imported 2");
    use(
        "new",
        store ->
            assertThat(store.queue().deadLetters(0, 9, Sizes.MB))
                .extracting(FiledDeadLetter::destination)
                .containsExactly("other"));
  }

  @Test
  void anExportHasTheLookupTablesAndMarksWhatADerivedTableHasRead() throws Exception {
    Path assets = Files.createDirectories(directory.resolve("old")).resolve("assets.csv");
    Files.writeString(assets, "id,site\na,south\n");
    configure(
        "old",
        TWO
            + ROUTE.formatted("lookup: {file: assets.csv, key: id}")
            + "derived_tables: [{table: main.iot.sums, from: main.iot.rows, every: 1m}]");
    use("old", store -> {});
    Files.writeString(assets, "id,site\na,north\n");
    use(
        "old",
        store -> {
          send(store, "in", "{\"id\":\"a\"}{\"id\":\"a\"}");
          deliverFirst(store, "main.iot.sums", List.of());
        });
    Path file = directory.resolve("backlog.jsonl");
    cli("old", "queue", "export", file.toString());

    List<String> lines = Files.readAllLines(file);
    assertThat(lines.get(0)).startsWith("{\"headwater_export\":2").containsOnlyOnce("#lookup/");
    assertThat(lines.get(1)).contains("\"derived\":true");
    assertThat(lines.get(2)).doesNotContain("\"derived\"");
    configure("new", TWO);
    cli("new", "queue", "import", file.toString());
    use(
        "new",
        store ->
            assertThat(store.shaper().shape(records(store).get(0)).row().json())
                .asString(UTF_8)
                .contains("\"site\":\"north\""));
  }

  @Test
  void aClearOfWhatWasExportedCountsOnlyWhatItClears() throws Exception {
    configure("old", "destinations: {main: {type: local}}\n" + ROUTE.formatted(""));
    use("old", store -> send(store, "in", "{}{}{}"));
    Path file = directory.resolve("backlog.jsonl");
    cli("old", "queue", "export", file.toString());
    assertThat(file).content().startsWith("{\"headwater_export\":1");
    use(
        "old",
        store -> {
          deliverFirst(store, "main", List.of());
          send(store, "in", "{}{}{}{}");
          send(store, "main.iot.later", "{}");
        });

    assertThat(cli("old", "queue", "clear", "--exported", file.toString(), "--yes"))
        .containsPattern("main.iot.rows +2\n")
        .doesNotContain("main.iot.later")
        .contains("Cleared 2 records");
  }

  /** One with no table, one that cannot be decoded, and one that only {@code copy} rejected. */
  private String exportDeadLetters() throws Exception {
    configure("old", TWO + ROUTE.formatted("drop: [pin]"));
    use(
        "old",
        store -> {
          send(store, "nowhere", "é");
          send(store, "in", "{\"cut\":");
          send(store, "in", "{\"n\":1}");
          QueuedRecord one = records(store).get(0);
          DeadLetter rejected =
              new DeadLetter(
                  one.id(),
                  one.envelope(),
                  TABLE,
                  1,
                  one.payload(),
                  DeadLetter.Cause.REJECTED,
                  "no");
          deliverFirst(store, "copy", List.of(rejected));
        });
    String file = directory.resolve("letters.jsonl").toString();
    assertThat(cli("old", "dead-letters", "export", file)).contains("Exported 3");
    return file;
  }

  private static void deliverFirst(OpenStore store, String reader, List<DeadLetter> rejected) {
    SequenceRange first = new SequenceRange(1, 1);
    store
        .queue()
        .write(List.of(new Change.Deliver(reader, TABLE, first, 0, rejected, Set.of())))
        .join();
  }

  private static void send(OpenStore store, String source, String payload) {
    Intake intake = store.ingest().begin(new Sender(Protocol.MQTT, "device"));
    intake.add(new Message(source, null, List.of(), payload.getBytes(UTF_8)));
    intake.commit().join();
  }

  private static List<QueuedRecord> records(OpenStore store) throws IOException {
    return store.queue().read(TABLE, 1, 9, Sizes.MB);
  }

  private static RecordCounts counts(OpenStore store, String destination) {
    return store.queue().progress(destination, TABLE).counts();
  }

  private void configure(String box, String yaml) throws IOException {
    Files.createDirectories(directory.resolve(box));
    Files.writeString(file(box), "admin: {address: '127.0.0.1:" + FreePorts.next() + "'}\n" + yaml);
  }

  private void use(String box, Use use) throws Exception {
    OpenStore store = OpenStore.open(config(box));
    try {
      use.with(store);
    } finally {
      store.queue().close();
    }
  }

  private Config config(String box) throws ConfigException {
    return ConfigLoader.load(file(box), Map.of());
  }

  private Path file(String box) {
    return directory.resolve(box).resolve("headwater.yaml");
  }

  private String cli(String box, String... arguments) {
    OfflineCommand command = OfflineCommand.run(file(box), arguments);
    return command.out() + command.err();
  }
}
