package io.headwater.system.routes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.backlog.ExportFile;
import io.headwater.app.backlog.RecordJson;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.config.ConfigException;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.queue.Change;
import io.headwater.core.route.Route;
import io.headwater.core.shape.FitRules;
import io.headwater.core.shape.ShapedRow;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Routes in the store. The files in {@code routes-format-1} were made with commit cc13216. */
class StoredRoutesTest {
  private static final Path OLD = Path.of("src/test/resources/routes-format-1");

  @TempDir Path directory;

  private Site site;

  @BeforeEach
  void open() throws Exception {
    site = new Site(directory);
  }

  @AfterEach
  void close() throws IOException {
    site.close();
  }

  @Test
  void positionalAndTaggedRoutesShapeABacklogAsTheirConfigDid() throws Exception {
    List<QueuedRecord> records = new ArrayList<>();
    ExportFile export =
        ExportFile.read(
            OLD.resolve("export.jsonl"),
            false,
            line -> records.add(RecordJson.parse(line).record()));
    Map<String, byte[]> positional = new HashMap<>();
    for (Map.Entry<String, JsonNode> route : export.header().path("routes").properties()) {
      positional.put(route.getKey(), route.getValue().binaryValue());
    }
    List<String> expected = shape(Shaper.of(oldRoutes()), records);
    assertThat(expected.get(0)).contains("\"temp\":21.5", "\"firmware\":\"1.2\"", "Europe/Berlin");

    site.shaper.adopt(positional);
    Shaper fromPositional = Shaper.open(List.of(), site.store.queue());
    Shaper.open(oldRoutes(), site.store.queue());
    Shaper fromTagged = Shaper.open(List.of(), site.store.queue());

    assertThat(stored().values()).hasSize(3).allMatch(bytes -> bytes[0] == 2);
    assertThat(shape(fromPositional, records)).isEqualTo(expected);
    assertThat(shape(fromTagged, records)).isEqualTo(expected);
  }

  @Test
  void aRouteHasTagsOnlyForTheOptionsThatItSets() throws Exception {
    site.route("pick: a, drop_unknown: true");

    assertThat(stored().get("in/#")).containsExactly(2, 2, 2, 1, 'a', 13, 1, 1);
  }

  @ParameterizedTest
  @CsvSource({
    "an unknown tag, 02630101",
    "a repeated tag, 02040101040100",
    "a longer value, 0204020100",
    "a later version, 03"
  })
  void aRouteThatIsNotUnderstoodWholeShapesNoRowAndIsKept(String what, String hex)
      throws Exception {
    site.route("");
    site.send("in", "{}");
    byte[] definition = HexFormat.of().parseHex(hex);
    site.store
        .queue()
        .write(List.of(new Change.SetState(Shaper.NAMESPACE, "in/#", definition)))
        .join();
    site.routes("");

    assertThatThrownBy(site::rows, what)
        .isInstanceOf(UnfitException.class)
        .hasMessageContaining("from a later version");
    assertThat(stored().get("in/#")).isEqualTo(definition);
  }

  @Test
  void routesWhoseWriteWasRefusedServeAndAreStoredLater() throws Exception {
    site.store.gate().fail();
    site.route("set: {plant: north}");
    site.store.gate().release();
    site.store.awaitWritable();
    assertThat(stored()).isEmpty();
    site.send("in", "{}");

    site.shaper.save();
    site.routes("");

    assertThat(site.rows()).containsExactly("{'plant':'north'}");
  }

  private Map<String, byte[]> stored() throws IOException {
    return site.store.queue().state(Shaper.NAMESPACE);
  }

  private static List<Route> oldRoutes() throws ConfigException {
    return ConfigLoader.load(OLD.resolve("headwater.yaml"), Map.of()).routes();
  }

  private static List<String> shape(Shaper shaper, List<QueuedRecord> records)
      throws UnfitException {
    List<String> rows = new ArrayList<>();
    for (QueuedRecord record : records) {
      ShapedRow shaped = shaper.shape(record);
      FitRules rules = shaped.rules();
      rows.add(
          new String(shaped.row().json(), UTF_8)
              + Arrays.asList(
                  rules.routed(),
                  rules.timeField(),
                  rules.timeUnit(),
                  Optional.ofNullable(rules.timePattern())
                      .map(pattern -> DateTimeFormatter.ofPattern(pattern.toString()))
                      .map(LocalDateTime.of(2026, 3, 4, 7, 15)::format),
                  rules.timeZone(),
                  rules.dropUnknown())
              + new TreeSet<>(rules.systemColumns()));
    }
    return rows;
  }
}
