package io.headwater.app.cli.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.testing.LiveGateway;
import io.headwater.app.testing.OfflineCommand;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands say of a source that is misnamed or switched off. */
class SourceCommandsTest {
  private static final String LOCAL = "destinations: {main: {type: local}}\n";

  @TempDir Path directory;

  /** Holds a port, and does not listen on it. */
  @AutoClose private final Socket switchedOff = new Socket();

  private String url;

  @BeforeEach
  void takePort() throws IOException {
    switchedOff.bind(new InetSocketAddress("127.0.0.1", 0));
    url = "tcp://127.0.0.1:" + switchedOff.getLocalPort();
  }

  @ParameterizedTest
  @ValueSource(strings = {"browse", "trust"})
  void anUnknownSourceIsAnsweredWithTheKnownOnes(String command) throws IOException {
    assertThat(failure(source("plc1"), command, "plc2"))
        .contains("no source is named", "plc2", "there are [plc1]");
    assertThat(failure("", command, "plc2")).contains("the config has no `sources`");
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "a/b", "a+", "a b", "-a"})
  void aNameMustSuitATopicAndAFolder(String name) throws IOException {
    assertThat(failure(source(name), "check")).contains("a source's name has 1 to 64 letters");
  }

  @Test
  void aSourceMayNotHaveABridgesName() throws IOException {
    String bridge =
        "bridges: {plc1: {url: '%s', topics: [a]}}\n".formatted(url.replace("tcp", "mqtt"));

    assertThat(failure(bridge + source("plc1"), "check")).contains("a bridge is named plc1 too");
  }

  @Test
  void theCommandsFailWithTheCause() throws IOException {
    assertThat(failure(source("plc1"), "check", "--connect"))
        .contains("Source plc1 (modbus, " + url + ")")
        .containsPattern("FAILED +cannot connect: Connection refused\n *advice +Check `url`");
    assertThat(failure(source("plc1"), "browse", "plc1")).contains("Connection refused");
    assertThat(failure(source("plc1"), "trust", "plc1")).contains("no certificate to trust");
  }

  @Test
  @Tag("slow")
  void theStatusAndTheMetricsShowTheSource() throws Exception {
    try (LiveGateway live = new LiveGateway(directory, source("plc1"))) {
      LiveGateway.until(() -> live.gateway().status().sources().get(0).advice().contains("url"));

      LiveGateway.Run status = live.launch("status");
      status.status().join();
      assertThat(status.out().toString())
          .contains("Source plc1 (" + url + "): disconnected, 0 records stored, 1 gaps.")
          .containsSubsequence(
              "(source_down)", "cannot connect: Connection refused.", "Check `url`");
      assertThat(LiveGateway.send(live.admin("/metrics")).body().lines())
          .contains(
              "headwater_source_connected{source=\"plc1\"} 0.0",
              "headwater_source_gaps_total{source=\"plc1\"} 1.0",
              "headwater_source_dropped_records_total{source=\"plc1\"} 0.0");
    }
  }

  private String source(String name) {
    return "sources: {'%s': {type: modbus, url: '%s', every: 1h, points: {a: {holding: 0}}}}\n"
        .formatted(name, url);
  }

  /** All that a command prints, which must fail. */
  private String failure(String settings, String... arguments) throws IOException {
    Path config = Files.writeString(directory.resolve("headwater.yaml"), LOCAL + settings);
    OfflineCommand command = OfflineCommand.run(config, arguments);
    assertThat(command.status()).as(command.out()).isNotZero();
    return command.out() + command.err();
  }
}
