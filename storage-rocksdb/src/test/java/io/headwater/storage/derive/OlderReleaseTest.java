package io.headwater.storage.derive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.shape.PolledRecords;
import io.headwater.core.testing.TestQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store says format 2 for just as long as a release of that format can read it. */
class OlderReleaseTest {
  private static final String ROUTE = "routes: [{match: 'in/#', table: main.iot.plc, %s}]";

  @TempDir Path directory;
  private DerivingSite site;

  @BeforeEach
  void useWhatFormat2Has() throws Exception {
    site = new DerivingSite(directory);
    site.start(ROUTE.formatted("flatten: true, drop: [x]"));
    site.send("{'v':1}");
    site.send("{'cut':");
    site.cutPower();
    assertThat(identity()).startsWith("format=2").contains("check.format=2");
  }

  @AfterEach
  void close() throws IOException {
    site.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"where: v > 0", "compute: {w: v * 2}"})
  void anExpressionRaisesItForGood(String keys) throws Exception {
    site.reload(ROUTE.formatted(keys));
    site.start(ROUTE.formatted(""));
    assertThat(identity()).startsWith("format=3");
  }

  @Test
  void aPollRaisesIt() throws Exception {
    RecordGroup poll =
        RecordGroup.of(
            new RecordId(UUID.randomUUID(), 1),
            TestQueue.envelope("plc").withHeaders(List.of(PolledRecords.HEADER)),
            "{\"time\":1}".getBytes(UTF_8));
    site.store.queue().writeAndWait(List.of(new Change.Enqueue(new TableName("a.b.c"), poll)));
    assertThat(identity()).startsWith("format=3");
  }

  @Test
  void aFormatThatIsLostCountsAsTheNewest() throws Exception {
    Files.delete(directory.resolve("store.properties"));
    site.cutPower();
    assertThat(identity()).startsWith("format=3");
  }

  private List<String> identity() throws IOException {
    return Files.readAllLines(directory.resolve("store.properties"));
  }
}
