package io.headwater.app.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.testing.LiveGateway;
import io.headwater.core.model.Protocol;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** InfluxDB's writes in a whole gateway. */
@Tag("slow")
class InfluxGatewayTest {
  private static final String ROWS =
      "SELECT string_agg(concat_ws('|', strftime(time, '%Y-%m-%d %H:%M:%S'), host, v), ';')"
          + " FROM main.iot.influx_site_cpu";

  @Test
  void unroutedLinesHealWithTheirPrecisionUnderTheSuggestedRoutes(@TempDir Path directory)
      throws Exception {
    try (LiveGateway live = new LiveGateway(directory, "")) {
      URI write =
          URI.create("http://" + live.address(Protocol.HTTP) + "/write?db=site&precision=s");
      HttpRequest.BodyPublisher lines =
          HttpRequest.BodyPublishers.ofString("cpu,host=a v=1i 473385600\nmem,host=a free=2i");
      assertThat(LiveGateway.send(HttpRequest.newBuilder(write).POST(lines)).statusCode())
          .isEqualTo(204);

      String routes = live.cli("table", "suggest", "--schema", "main.iot", "--only", "routes");
      Files.writeString(directory.resolve("headwater.yaml"), routes, StandardOpenOption.APPEND);
      live.cli("reload");

      LiveGateway.until(() -> live.launch("sql", ROWS).status().join() == 0);
      assertThat(live.cli("sql", ROWS)).contains("1985-01-01 00:00:00|a|1");
    }
  }
}
