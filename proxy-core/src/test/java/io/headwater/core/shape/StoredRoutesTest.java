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

  /** The bytes and the hash are those that the last release without expressions gave this route. */
  @Test
  void aRouteWithNoExpressionKeepsItsNameItsBytesAndItsFingerprint() throws Exception {
    byte[] released =
        HexFormat.of()
            .parseHex(
                "0201020172030801016b046b696e640401010505010370696e0606010174026174080501016e01370c04"
                    + "035554430e07010548575f49440f0101100e0d6d61696e2e696f742e726f7773");
    fixture.routes(
        """
        {match: 'in/{site}/#', table: main.iot.rows, split: r, filter: {k: 1}, device: pin,
         flatten: true, drop: [pin], rename: {t: at}, keep: {k: kind}, set: {n: 7}, time_zone: UTC,
         system_columns: [hw_id]}\
        """);
    assertThat(stored()).containsOnlyKeys("in/{site}/#");
    assertThat(stored().get("in/{site}/#")).isEqualTo(released);
    assertThat(fixture.shaper.fingerprint()).isEqualTo("975d39a4-ab89-322d-8576-45bc477fa174");

    fixture.send("in/north", RouteFixture.json("{'k':1,'pin':2,'r':[{'T':3}]}"));
    fixture.routes("");
    assertThat(fixture.rows()).containsExactly("{'k':1,'at':3,'kind':1,'site':'north','n':7}");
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
