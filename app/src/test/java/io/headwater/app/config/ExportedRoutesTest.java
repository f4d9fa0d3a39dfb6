package io.headwater.app.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.ExportFile;
import io.headwater.app.json.RecordJson;
import io.headwater.core.config.ConfigException;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.route.Route;
import io.headwater.core.shape.FitRules;
import io.headwater.core.shape.ShapedRow;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.testing.MemoryFixture;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Routes in an export. The files in {@code routes-format-1} were made with commit cc13216. */
class ExportedRoutesTest {
  private static final Path OLD = Path.of("src/test/resources/routes-format-1");

  private final MemoryFixture store = new MemoryFixture();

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

    Shaper.open(List.of(), store.queue()).adopt(positional);
    Shaper fromPositional = Shaper.open(List.of(), store.queue());
    Shaper.open(oldRoutes(), store.queue());
    Shaper fromTagged = Shaper.open(List.of(), store.queue());

    assertThat(store.queue().state(Shaper.NAMESPACE).values())
        .hasSize(3)
        .allMatch(bytes -> bytes[0] == 2);
    assertThat(shape(fromPositional, records)).isEqualTo(expected);
    assertThat(shape(fromTagged, records)).isEqualTo(expected);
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
                  rules.time().field(),
                  rules.time().unit(),
                  Optional.ofNullable(rules.time().pattern())
                      .map(pattern -> DateTimeFormatter.ofPattern(pattern.text()))
                      .map(LocalDateTime.of(2026, 3, 4, 7, 15)::format),
                  rules.time().zone(),
                  rules.dropUnknown())
              + new TreeSet<>(rules.systemColumns()));
    }
    return rows;
  }
}
