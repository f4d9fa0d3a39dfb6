package io.headwater.app.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthIntervalTest {
  private static final String ZEROBUS =
      "type: zerobus, workspace_url: \"http://127.0.0.1:1\", endpoint: \"http://127.0.0.1:1\","
          + " client_id: unused, client_secret: unused";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "link: metered, 60",
    "link: fast, 1",
    "'link: fast}, other: {" + ZEROBUS + ", link: metered', 60"
  })
  void healthRowsAreRareOnAMeteredLink(String keys, int minutes) throws Exception {
    String yaml = "destinations: {main: {%s, %s}}\nhealth_table: a.b.c".formatted(ZEROBUS, keys);

    Config config =
        ConfigLoader.load(Files.writeString(directory.resolve("config"), yaml), Map.of());

    assertThat(config.healthInterval()).hasMinutes(minutes);
  }
}
