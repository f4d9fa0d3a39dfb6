package io.headwater.app.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.cli.Main;
import io.headwater.app.config.Adapters;
import io.headwater.app.testing.OfflineCommand;
import io.headwater.core.destination.type.DestinationType;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitCommandTest {
  @TempDir Path directory;

  @Test
  void everyTypeOfDestinationBringsItsStarterConfig() throws IOException {
    for (DestinationType type : Adapters.BUILT_IN.destinations()) {
      Path file = directory.resolve(type.name() + ".yaml");

      OfflineCommand.run(file, "init", "--destination", type.name()).ok();

      assertThat(Files.readString(file)).contains("\ndestinations:\n", "    type: " + type.name());
    }
  }

  @Test
  void replaceChangesOnlyTheDestinations() throws IOException {
    String old =
        "gateway_id: a\r\n"
            + "destinations:\r\n"
            + "  x:\r\n\r\n"
            + "    type: bigquery\r\n\r\n"
            + "# Mine.\r\n"
            + "routes: []";
    Path file = Files.writeString(directory.resolve("headwater.yaml"), old);

    OfflineCommand.run(file, "init", "--replace", "--destination=local").ok();

    assertThat(Files.readString(file))
        .startsWith("gateway_id: a\n")
        .contains("include: [routes.d/*.yaml]", "type: local")
        .doesNotContain("bigquery")
        .endsWith("\n\n# Mine.\nroutes: []\n");
    assertThat(directory.resolve("headwater.yaml.bak")).content().isEqualTo(old);
    OfflineCommand.run(file, "check").ok();
  }

  @Test
  void theHelpNamesTheDefaultDestination() {
    StringWriter help = new StringWriter();

    Main.run(new PrintWriter(help), new PrintWriter(help), "init", "--help");

    assertThat(help.toString()).containsIgnoringWhitespaces("Default: zerobus.");
  }
}
