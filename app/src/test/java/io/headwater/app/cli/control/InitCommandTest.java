package io.headwater.app.cli.control;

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
  void theHelpNamesTheDefaultDestination() {
    StringWriter help = new StringWriter();

    Main.run(new PrintWriter(help), new PrintWriter(help), "init", "--help");

    assertThat(help.toString()).containsIgnoringWhitespaces("Default: zerobus.");
  }
}
