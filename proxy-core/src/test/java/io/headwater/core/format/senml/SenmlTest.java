package io.headwater.core.format.senml;

import static io.headwater.core.testing.RouteFixture.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.RouteFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SenmlTest {
  @Test
  void aSmallTimeCountsFromTheReceiptAndStaysATimeWhenRenamed(@TempDir Path directory)
      throws Exception {
    RouteFixture fixture = new RouteFixture(directory);
    fixture.route("format: senml, rename: {time: at}");

    fixture.send("in", json("[{'n':'d','t':-5,'vs':'ok'}]"));

    long receipt = fixture.records().get(0).envelope().receipt().wallMicros();
    assertThat(fixture.rows())
        .containsExactly("{'name':'d','at':" + (receipt - 5_000_000) + ",'string_value':'ok'}");
    assertThat(fixture.shaper.shape(fixture.records().get(0)).row().timestampFields())
        .containsExactly("at");
  }
}
