package io.headwater.core.shape;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.queue.Change;
import io.headwater.core.testing.RouteFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Routes in the store. */
class StoredRoutesTest {

  @TempDir Path directory;

  private RouteFixture fixture;

  @BeforeEach
  void open() throws Exception {
    fixture = new RouteFixture(directory);
  }

  @Test
  void aRouteHasTagsOnlyForTheOptionsThatItSets() throws Exception {
    fixture.route("pick: a, drop_unknown: true");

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
    fixture.route("");
    fixture.send("in", "{}");
    byte[] definition = HexFormat.of().parseHex(hex);
    fixture
        .store
        .queue()
        .write(List.of(new Change.SetState(Shaper.NAMESPACE, "in/#", definition)))
        .join();
    fixture.routes("");

    assertThatThrownBy(fixture::rows, what)
        .isInstanceOf(UnfitException.class)
        .hasMessageContaining("from a later version");
    assertThat(stored().get("in/#")).isEqualTo(definition);
  }

  @Test
  void routesWhoseWriteWasRefusedServeAndAreStoredLater() throws Exception {
    fixture.store.gate().fail();
    fixture.route("set: {plant: north}");
    fixture.store.gate().release();
    fixture.store.awaitWritable();
    assertThat(stored()).isEmpty();
    fixture.send("in", "{}");

    fixture.shaper.save();
    fixture.routes("");

    assertThat(fixture.rows()).containsExactly("{'plant':'north'}");
  }

  private Map<String, byte[]> stored() throws IOException {
    return fixture.store.queue().state(Shaper.NAMESPACE);
  }
}
