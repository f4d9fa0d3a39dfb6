package io.headwater.app.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.json.Json;
import io.headwater.core.status.GatewayStatus;
import io.headwater.core.testing.Needs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class MetricsTest {
  private static final Path PAGE = Path.of("../docs/reference/metrics.md");
  private static final Path ALERTS = Path.of("../packaging/alerts.yaml");

  @Test
  void thePageHasTheCatalogue() throws IOException {
    if (Boolean.getBoolean("docs.update")) {
      Files.writeString(
          PAGE,
          Files.readString(PAGE)
              .replaceFirst("\\| Metric \\|.*\n(\\|.*\n)*", Matcher.quoteReplacement(markdown())));
    }
    assertThat(Files.readString(PAGE))
        .as("run this test with -Ddocs.update to write the table")
        .contains("\n" + markdown() + "\n");
  }

  @Test
  void alertsAndDocsNameOnlyMetricsThatExist() throws IOException {
    List<String> names = Stream.of(Metric.values()).map(Metric::fullName).toList();
    for (Path file : List.of(ALERTS, PAGE)) {
      assertThat(Pattern.compile("headwater_\\w+").matcher(Files.readString(file)).results())
          .map(found -> found.group())
          .isNotEmpty()
          .isSubsetOf(names);
    }
  }

  @Test
  void promtoolAcceptsTheAlerts() throws IOException, InterruptedException {
    promtool("", "check", "rules", ALERTS.toString());
  }

  @Test
  void promtoolAcceptsAScrapeWithEveryMetric() throws IOException, InterruptedException {
    String scrape = new MetricsPage(() -> status(2)).scrape();
    for (Metric metric : EnumSet.complementOf(EnumSet.of(Metric.DISK_WRITTEN_BYTES_TOTAL))) {
      assertThat(scrape)
          .contains("# TYPE " + metric.fullName() + (metric.isCounter() ? " counter" : " gauge"));
    }
    assertThat(scrape)
        .contains(
            "headwater_problems{kind=\"source_degraded\",severity=\"warning\"} 1.0",
            "headwater_problems{kind=\"blocked\",severity=\"error\"} 0.0",
            "headwater_queue_forecast_seconds 60.0");
    promtool(scrape, "check", "metrics");
  }

  @Test
  void tablesPastTheBoundShareOneLabel() {
    assertThat(new MetricsPage(() -> status(500)).scrape().lines())
        .filteredOn(line -> line.startsWith("headwater_queued_records{"))
        .hasSize(MetricsPage.MAX_TABLE_LABELS + 1)
        .contains("headwater_queued_records{destination=\"main\",table=\"(other)\"} 1200.0");
  }

  /** The table in the page. */
  private static String markdown() {
    StringBuilder table =
        new StringBuilder("| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n");
    for (Metric metric : Metric.values()) {
      table.append(
          String.join(
              " | ",
              "| `" + metric.fullName() + "`",
              metric.isCounter() ? "counter" : "gauge",
              String.join(", ", metric.source.labels()),
              metric.help + " |\n"));
    }
    return table.toString();
  }

  private static GatewayStatus status(int tables) {
    ObjectNode status = Json.MAPPER.createObjectNode().put("clock", "synced");
    status.putObject("queue").putObject("forecast").put("state", "estimated").put("seconds", 60);
    ObjectNode problem = status.putArray("problems").addObject().put("cause", "").put("fix", "");
    problem.put("kind", "source_degraded").put("severity", "warning");
    status.putArray("routes");
    status.putArray("incidents");
    ArrayNode destinations = status.putArray("destinations");
    destinations.addObject().put("name", "main").put("health", "ok");
    destinations.addObject().put("name", "a.b.c").put("health", "ok").putObject("derived");
    ObjectNode source = status.putArray("sources").addObject();
    source.put("name", "plc1").put("state", "degraded").put("gaps", 3);
    status.putArray("bridges").addObject().put("name", "plant \"7\"").put("state", "connected");
    ArrayNode list = status.putArray("tables");
    for (int i = 0; i < tables; i++) {
      list.addObject()
          .put("destination", "main")
          .put("table", "a.b.t" + i)
          .put("queued", 3)
          .putObject("discarded_by_reason");
    }
    return Json.MAPPER.convertValue(status, GatewayStatus.class);
  }

  private static void promtool(String input, String... arguments)
      throws IOException, InterruptedException {
    Needs.program("promtool");
    Process process =
        new ProcessBuilder(Stream.concat(Stream.of("promtool"), Stream.of(arguments)).toList())
            .redirectErrorStream(true)
            .start();
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }
}
