package io.headwater.rest;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.limits.Limits;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import io.headwater.core.testing.TestClients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** InfluxData's own clients, one for each version. */
@Tag("slow")
class InfluxClientsTest {
  private static final Path CLIENTS = Path.of("src/test/clients").toAbsolutePath();
  private static final String POINT =
      "influx/site/air, indoor {'time':1772608509123000,'room':'hall 1,a=b','count':7,'on':true,"
          + "'s':'a \\'b\\' \\\\','t':21.5}";

  @TempDir Path directory;
  @AutoClose private InfluxGateway gateway;

  @BeforeEach
  void start() throws IOException {
    gateway = new InfluxGateway(new MemoryFixture(), Limits.DEFAULTS);
  }

  @Test
  void thePythonClientWritesByVersion1() {
    Needs.that(
        Files.exists(Path.of("/usr/lib/python3/dist-packages/influxdb")),
        "needs Debian's python3-influxdb");
    String port = String.valueOf(gateway.port());
    List<String> command =
        List.of("/usr/bin/python3", CLIENTS + "/write.py", port, "pump", TestClients.PUMP_SECRET);

    assertThat(new Program(directory, Map.of(), "", command).finish().ok()).isEqualTo("1.8.0 []\n");
    assertThat(gateway.records()).containsExactly(POINT);
  }

  @Test
  void theJavaScriptClientWritesByVersion2() {
    Needs.that(Files.exists(CLIENTS.resolve("node_modules")), "needs npm install in " + CLIENTS);
    String url = "http://127.0.0.1:" + gateway.port();
    String script = CLIENTS + "/write.js";

    assertThat(Program.run(directory, "", "node", script, url, "wrong").out())
        .startsWith("401 unauthorized the client is unknown");
    Program.run(directory, "", "node", script, url, TestClients.PUMP_SECRET).ok();
    assertThat(gateway.records()).containsExactly(POINT);
  }
}
