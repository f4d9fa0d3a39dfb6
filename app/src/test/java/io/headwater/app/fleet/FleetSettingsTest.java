package io.headwater.app.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.app.config.ConfigLoader;
import io.headwater.core.config.ConfigException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetSettingsTest {
  private static final String DESTINATIONS =
      """
      destinations:
        here: {type: local}
        fast: {type: zerobus, workspace_url: 'http://localhost:1', %1$s}
        dear: {type: zerobus, workspace_url: 'http://localhost:2', %1$s, link: metered}
      """
          .formatted("endpoint: 'http://localhost:3', client_id: id, client_secret: hidden");

  @TempDir Path directory;

  @Test
  void theDearestDestinationCountsThePullsAndSetsTheirPeriod() throws Exception {
    assertThat(read("url: example.com/a.yaml"))
        .isEqualTo(
            new FleetSettings(
                new UrlFile(URI.create("https://example.com/a.yaml"), null),
                Duration.ofHours(1),
                Duration.ofSeconds(30),
                "dear"));
    assertThat(read("url: example.com/a.yaml, destination: fast").every()).hasMinutes(15);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          url: 'HTTPS://example.com/a b.yaml?sig=hidden#x' | https://example.com/a%20b.yaml?sig=hidden |
          url: 'http://[::1]:8/a', token: hidden           | http://[::1]:8/a    | Bearer hidden
          url: 'http://localhost/a', username: u, password: p | http://localhost/a  | Basic dTpw
          """)
  void aUrlGetsOnlyItsOwnLoginAndIsShownWithNoSecret(String keys, String url, String login)
      throws Exception {
    FleetSettings settings = read(keys);

    assertThat(settings.file()).isEqualTo(new UrlFile(URI.create(url), login));
    assertThat(settings.file().name() + settings).doesNotContain("hidden");
  }

  @Test
  void aVolumesPathStaysAPathInTheWorkspace() throws Exception {
    FleetSettings settings = read("volume: 'dbfs:/Volumes/a/b/c/x y?#%.yaml', destination: fast");

    assertThat(settings.file().url())
        .hasToString("http://localhost:1/api/2.0/fs/files/Volumes/a/b/c/x%20y%3F%23%25.yaml");
    assertThat(settings.toString()).doesNotContain("hidden");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          url: 'http://example.com/a?sig=hidden'           | allowed only on loopback
          url: 'http://127.0.0.1.example.com/a'            | allowed only on loopback
          url: 'file:///etc/a.yaml'                        | write an https:// URL
          url: 'https://u:hidden@example.com/a'            | username and password
          url: 'https://example.com/%?sig=hidden'          | not a URL
          url: 'https://example.com:99999/a'               | the port must be
          url: /Volumes/a/b/c/d                            | as `volume`
          url: example.com, token: 'Bearer hidden'         | one word
          url: example.com, token: hidden, username: u     | not both
          url: example.com, volume: /Volumes/a/b/c/d       | not both
          every: 1m                                        | needs either url or volume
          url: example.com, every: 15                      | with its unit
          volume: /Volumes/a/b/c/d                         | several destinations
          volume: /Volumes/a/b/c/d, destination: here      | a zerobus destination
          volume: /Volumes/a/b/c/d, token: hidden          | unknown key 'token'
          volume: /Volumes/a/b/c, destination: fast        | write /Volumes/CATALOG
          volume: /Volumes/a/../../../x, destination: fast | write /Volumes/CATALOG
          """)
  void aMistakeIsNamedWithNoSecret(String keys, String error) {
    assertThatThrownBy(() -> read(keys))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("headwater.yaml:5: ")
        .hasMessageContaining(error)
        .hasMessageNotContaining("hidden");
  }

  private FleetSettings read(String keys) throws IOException, ConfigException {
    String text = DESTINATIONS + "fleet_config: {" + keys + "}";
    Path file = Files.writeString(directory.resolve("headwater.yaml"), text);
    return ConfigLoader.load(file, Map.of()).fleet().settings();
  }
}
