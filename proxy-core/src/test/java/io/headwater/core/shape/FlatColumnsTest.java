package io.headwater.core.shape;

import static io.headwater.core.testing.RouteFixture.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.RouteFixture;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fields of different records to which {@code flatten} gives one name. */
class FlatColumnsTest {
  private static final String CLASH = "of an earlier record";

  private RouteFixture fixture;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
  }

  @Test
  void aSecondFieldForAColumnIsUnfit() throws Exception {
    fixture.route("flatten: true, rename: {q: power}");
    for (List<String> pair :
        List.of(
            List.of("{'P+':1}", "{'P-':2}"),
            List.of("{'Q+':1}", "{'Q-':2}"),
            List.of("{'a':{'b':1}}", "{'a_b':2}"),
            List.of("{'t':{'°':1}}", "{'t':{'%':2}}"),
            List.of("{'कि':1}", "{'का':2}"))) {
      assertThat(outcome("in", pair.get(0))).startsWith("{");
      assertThat(outcome("in", pair.get(1))).contains(CLASH, "rename");
      assertThat(outcome("in", pair.get(0))).startsWith("{");
    }
  }

  @Test
  void oneFieldInAnotherCaseOrPlaceOrTableIsNoClash() throws Exception {
    fixture.routes("{match: '{t}', table: 'main.iot.{t}', flatten: true, split: r, drop: '{t}'}");
    assertThat(outcome("rows", "{'Temp':1,'P+':1}")).isEqualTo("{'temp':1,'p':1}");
    assertThat(outcome("rows", "{'r':[{'temp':2}]}")).isEqualTo("{'temp':2}");
    fixture.send("other", json("{'P-':2}"));
    assertThat(shape(fixture.store.records("main.iot.other").get(0))).isEqualTo("{'p':2}");
  }

  @Test
  void aClashOutlivesARestartAndTheRouteUntilEitherFieldIsRenamed() throws Exception {
    fixture.route("flatten: true");
    outcome("in", "{'P+':1}");
    fixture.send("in", json("{'P-':2}"));
    fixture.store.restart();
    fixture.routes("");
    assertThat(shape(fixture.records().get(1))).contains(CLASH);

    fixture.route("flatten: true, rename: {P-: p_minus}");
    assertThat(fixture.rows()).containsExactly("{'p':1}", "{'p_minus':2}");
    fixture.route("flatten: true, rename: {P+: p_plus}");
    assertThat(fixture.rows()).containsExactly("{'p_plus':1}", "{'p':2}");
  }

  @Test
  void inventedKeysAreForgottenAndColumnsInUseAreNot() throws Exception {
    fixture.route("flatten: true");
    String padding = "k".repeat(900);
    for (int round = 0; round < 12; round++) {
      outcome("in", "{'P+':1}");
      outcome(
          "in",
          IntStream.range(100 * round, 100 * round + 100)
              .mapToObj(i -> "'" + padding + i + "':0")
              .collect(Collectors.joining(",", "{", "}")));
    }
    assertThat(outcome("in", "{'P-':2}")).contains(CLASH);
    Await.until(
        "the store has the last column",
        () ->
            fixture
                .store
                .queue()
                .state("flat-columns")
                .containsKey(RouteFixture.TABLE + "/" + padding + 1199));
    assertThat(fixture.store.queue().state("flat-columns")).hasSizeBetween(500, 800);
  }

  private String outcome(String source, String payload) {
    fixture.send(source, json(payload));
    List<QueuedRecord> records = fixture.records();
    return shape(records.get(records.size() - 1));
  }

  private String shape(QueuedRecord record) {
    try {
      return new String(fixture.shaper.shape(record).row().json(), UTF_8).replace('"', '\'');
    } catch (UnfitException e) {
      return e.reason();
    }
  }
}
