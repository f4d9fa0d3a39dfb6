package io.headwater.app.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.config.LogConfig;
import io.headwater.app.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class LogSetupTest {
  private static final Logger LOG = LoggerFactory.getLogger(LogSetupTest.class);

  @Test
  void anEventIsOneLineOfText() {
    assertThat(logged(LogConfig.Style.TEXT).lines())
        .singleElement()
        .asString()
        .matches("\\S+Z WARN  LogSetupTest: one\\\\u000atwo: java.io.IOException: why \\| at .*");
  }

  @Test
  void anEventIsOneLineOfJson() throws IOException {
    String output = logged(LogConfig.Style.JSON);
    assertThat(output).hasLineCount(1);
    JsonNode event = Json.MAPPER.readTree(output);
    assertThat(event.path("level").asText()).isEqualTo("WARN");
    assertThat(event.path("message").asText()).contains("two", "IOException: why");
  }

  @Test
  void onlyTheNewestLinesAndAFewEarlierFailuresAreKept() {
    LOG.warn("Holding records: table={}", "main.iot.held");
    LOG.info("Nothing is wrong");
    IntStream.range(0, 1000).forEach(i -> LOG.warn("line {}", i));
    IntStream.range(0, 1000)
        .forEach(i -> LOG.warn("Holding records: table={}", "main.iot.flapping"));
    IntStream.range(0, 300).forEach(i -> LOG.info("news {}", i));
    assertThat(RecentLogs.lines())
        .hasSize(400)
        .map(LogLine::message)
        .contains("Holding records: table=main.iot.held", "line 999", "news 0")
        .containsOnlyOnce("Holding records: table=main.iot.flapping")
        .doesNotContain("line 0", "Nothing is wrong");
  }

  private static String logged(LogConfig.Style style) {
    PrintStream console = System.out;
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    System.setOut(new PrintStream(output, true, UTF_8));
    try {
      LogSetup.applyConfig(new LogConfig(style, LogConfig.Level.WARN));
      LOG.info("below the level");
      LOG.warn("one\ntwo", new IOException("why"));
    } finally {
      System.setOut(console);
      LogSetup.applyConfig(LogConfig.DEFAULT);
    }
    return output.toString(UTF_8);
  }
}
