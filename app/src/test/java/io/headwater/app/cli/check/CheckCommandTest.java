package io.headwater.app.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.testing.LiveGateway;
import io.headwater.app.testing.OfflineCommand;
import io.headwater.core.config.ConfigException;
import io.headwater.core.testing.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code check}, with the local destination. */
class CheckCommandTest {
  private static final String TABLE = "main.iot.readings";
  private static final String ROUTES =
      """
      routes:
        - {match: "tele/{device}", table: main.iot.readings, headers: {site: site}}
        - {match: "noise/#", ignore: true}
      """;

  @TempDir Path directory;
  private Path config;

  @BeforeEach
  void configure() throws IOException {
    String admin = "admin: {address: '127.0.0.1:" + FreePorts.next() + "'}\n";
    config =
        Files.writeString(
            directory.resolve("headwater.yaml"),
            admin + "destinations: {main: {type: local}}\n" + ROUTES);
  }

  @Test
  void aSampleThatMakesNoRowFails() {
    assertThat(failed("check", "--sample", "noise/a", "1")).contains("it is ignored");
    assertThat(failed("check", "--sample", "other\nline", "1"))
        .contains("becomes a dead letter: no table for 'other\\u000aline'");
    assertThat(failed("check", "--sample", "tele/a", "{\"t\":", "--protocol", "http"))
        .contains("it is refused");
  }

  @Test
  void theLocalDestinationIsWrittenStoppedOrRunning() throws IOException, ConfigException {
    assertThat(OfflineCommand.run(config, "check", "--connect", "--write", TABLE, "{\"n\":1}").ok())
        .contains("open a stream", "acknowledged");
    assertThat(Files.getPosixFilePermissions(directory.resolve("data")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));

    try (LiveGateway live = new LiveGateway(directory, ROUTES)) {
      assertThat(live.cli("check", "--connect", "--write", TABLE, "{\"n\":2}"))
          .contains("the running gateway", "acknowledged");
      assertThat(live.cli("sql", "--json", "SELECT sum(n) AS n FROM " + TABLE))
          .contains("{\"n\":3}");
    }
  }

  private String failed(String... arguments) {
    OfflineCommand result = OfflineCommand.run(config, arguments);
    assertThat(result.status()).as(result.out() + result.err()).isOne();
    return result.out();
  }
}
