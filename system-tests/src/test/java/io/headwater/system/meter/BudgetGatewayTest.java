package io.headwater.system.meter;

import static io.headwater.system.meter.CountedSite.ALARMS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.run.HealthTable;
import io.headwater.core.testing.Await;
import io.headwater.core.text.Sizes;
import io.headwater.system.meter.CountedSite.Server;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged gateway with a monthly budget, through a restart and a reload. */
class BudgetGatewayTest {
  private static final String HEALTH = "main.iot.health";

  @Test
  void aSpentBudgetHoldsAllButAlarmsAndHealthRowsUntilItIsRaised(@TempDir Path directory)
      throws IOException {
    try (CountedSite site = new CountedSite(directory, Server.PLAIN_HTTP)) {
      site.standIn.table(HEALTH, HealthTable.COLUMNS);
      site.configure("monthly_budget: 6MB");
      site.gateway.start();
      site.postRows(3000);
      awaitHold(site);
      assertThat(site.proxy.bytes()).isBetween(170L * Sizes.KB, 215L * Sizes.KB);
      assertThat(site.meteredBytes()).isCloseTo(site.proxy.bytes(), withinPercentage(15));

      int delivered = site.standIn.rows(CountedSite.TABLE).size();
      long metered = site.meteredBytes();
      site.gateway.stop();
      site.configure("monthly_budget: 6MB");
      site.addSettings("health_table: " + HEALTH + "\n");
      site.gateway.start();
      site.post("alarms", "{\"n\":1}");
      Await.until(
          "the alarm and a health row have gone",
          () -> !site.standIn.rows(ALARMS).isEmpty() && !site.standIn.rows(HEALTH).isEmpty());
      awaitHold(site);
      assertThat(site.standIn.rows(CountedSite.TABLE)).hasSize(delivered);
      assertThat(site.meteredBytes()).isGreaterThan(metered);
      assertSaysWhy(site);

      site.configure("monthly_budget: 1GB");
      assertThat(site.gateway.cli("reload").ok()).doesNotContain("changes need a restart");
      site.gateway.awaitDrained();
      assertThat(site.meteredBytes()).isCloseTo(site.proxy.bytes(), withinPercentage(15));
    }
  }

  private static void awaitHold(CountedSite site) {
    Await.until(
        "the budget is spent", () -> site.destination().at("/budget/wait_seconds").asLong() > 0);
  }

  private static void assertSaysWhy(CountedSite site) {
    JsonNode destination = site.destination();
    assertThat(destination.path("health").asText()).isEqualTo("over_budget");
    assertThat(destination.path("last_error").asText()).contains("More records go in about");
    assertThat(site.gateway.program().output()).contains("problem=BUDGET");
    assertThat(site.gateway.admin("/metrics").body())
        .contains("headwater_destination_health{destination=\"main\",health=\"over_budget\"} 1");
    assertThat(site.gateway.cli("status").ok())
        .contains("Uplink: ", "Budget: 6MB a month", "More records go in about");
    assertThat(site.gateway.cli("drain", "--timeout", "0s").err())
        .contains("over its budget", "More records go in about", "raise monthly_budget");
  }
}
