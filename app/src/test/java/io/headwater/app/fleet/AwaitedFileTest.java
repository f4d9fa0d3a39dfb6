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
import io.headwater.core.route.Router;
import io.headwater.core.text.Sizes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A gateway that has never had its fleet file. */
class AwaitedFileTest {
  private static final String CONFIG =
      """
      destinations: {main: {type: local}}
      fleet_config: {url: 'http://localhost:1'}
      unrouted_table: main.iot.unrouted
      dead_letter_table: main.iot.dead
      """;

  @Test
  void nothingThatARouteMightDropIsQueued(@TempDir Path directory) throws Exception {
    Path config = Files.writeString(directory.resolve("headwater.yaml"), CONFIG);
    OpenStore store = OpenStore.open(ConfigLoader.load(config, Map.of()));
    try {
      for (Protocol protocol : List.of(Protocol.MQTT, Protocol.HTTP, Protocol.KAFKA)) {
        Intake intake = store.ingest().begin(new Sender(protocol, "private"));
        intake.add(new Message("in/private", null, List.of(), "{\"private\":1}".getBytes(UTF_8)));
        intake.add(new Message("main.iot.named", null, List.of(), "{}".getBytes(UTF_8)));
        intake.commit().join();
      }

      assertThat(queued(store, "main.iot.unrouted")).isEmpty();
      assertThat(queued(store, "main.iot.named")).hasSize(3);
      assertThat(queued(store, "main.iot.dead"))
          .hasSize(3)
          .allSatisfy(row -> assertThat(row).contains("no fleet file").doesNotContain("private"));
      assertThat(store.shaper().knows(Router.AWAITED_ROUTE)).as("they can be imported").isTrue();
    } finally {
      store.queue().close();
    }
  }

  private static List<String> queued(OpenStore store, String table) throws Exception {
    return store.queue().read(new TableName(table), 1, 10, Sizes.MB).stream()
        .map(record -> new String(record.payload(), UTF_8))
        .toList();
  }
}
