package io.headwater.app.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.config.ConfigLoader;
import io.headwater.app.run.OpenStore;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The power fails after a fleet file is stored, and before the store has followed it. */
class RefusedByTheStoreTest {
  private static final String FILE =
      """
      routes: [{match: in, table: main.iot.%1$s, destinations: []}]
      derived_tables: [{table: main.iot.minutes, from: main.iot.%1$s, every: 1m}]
      """;

  @TempDir Path directory;

  @Test
  void theStoreOpensWithoutTheFileAndKeepsTheBacklog() throws Exception {
    OpenStore first = openWith("old");
    Intake intake = first.ingest().begin(new Sender(Protocol.HTTP, "device"));
    intake.add(new Message("in", null, List.of(), "{}".getBytes(UTF_8)));
    intake.commit().join();
    first.queue().close();

    OpenStore second = openWith("new");
    try {
      assertThat(second.config().fleet().fault()).contains("main.iot.minutes");
      TableName source = new TableName("main.iot.old");
      assertThat(second.queue().progress("main.iot.minutes", source).counts().queued()).isOne();
    } finally {
      second.queue().close();
    }
  }

  private OpenStore openWith(String source) throws Exception {
    String local = "destinations: {main: {type: local}}\nfleet_config: {url: 'http://localhost:1'}";
    Path config = Files.writeString(directory.resolve("headwater.yaml"), local);
    StoredFleetFile.applied(directory.resolve("data"))
        .write(new FleetFile(FILE.formatted(source).getBytes(UTF_8)));
    return OpenStore.open(ConfigLoader.load(config, Map.of()));
  }
}
