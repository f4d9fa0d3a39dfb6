package io.headwater.system.problems;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.run.HealthTable;
import io.headwater.bigquery.standin.BigQueryStandIn;
import io.headwater.core.config.ConfigException;
import io.headwater.core.status.GatewayStatus;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Certificates;
import io.headwater.core.text.Sizes;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real health rows, in old and new tables, and the guide's queries on them. */
class HealthRowsTest {
  private static final String TABLE = "main.iot.gateway_health";
  private static final String HEALTH = "health_table: " + TABLE + "\nhealth_interval: 1s\n";
  private static final Pattern QUERY = Pattern.compile("(?s)```sql\n-- ([^\n]*)\n(.*?)```");

  @TempDir Path directory;

  @Test
  void aTableGetsOnlyTheColumnsThatItIsKnownToHave() throws IOException, ConfigException {
    String googleColumns =
        HealthTable.FIRST_COLUMNS.replace("BIGINT", "INT64").replace("BOOLEAN", "BOOL");
    try (ZerobusStandIn old = ZerobusStandIn.start().table(TABLE, HealthTable.FIRST_COLUMNS);
        ZerobusStandIn hidden = ZerobusStandIn.start().table(TABLE, HealthTable.FIRST_COLUMNS);
        BigQueryStandIn google =
            BigQueryStandIn.start().table(TABLE, googleColumns + ", VERSION STRING")) {
      hidden.hideSchemas();
      String destinations =
          google.config()
              + "  old: %s\n  hidden: %s\n  metered: %s\n  near: {type: local}\n"
                  .formatted(
                      Site.zerobus(old, ""),
                      Site.zerobus(hidden, ""),
                      Site.zerobus(old, "link: metered, flush_period: 0ms"));
      try (Site site = new Site(directory, HEALTH + destinations)) {
        Await.until(
            "each destination has settled a row",
            () ->
                site.gateway.status().destinations().stream()
                    .allMatch(one -> one.counts().accepted() > one.counts().queued()));

        GatewayStatus status = site.gateway.status();
        assertThat(status.counts().deadLetters()).isZero();
        assertThat(status.omissions().droppedFields()).isZero();
        assertThat(hidden.rows(TABLE).get(0).json())
            .contains("backlog_bytes")
            .doesNotContain("config_id");
        assertThat(google.rows(TABLE).get(0).json()).contains(status.version());
        assertThat(site.cli("sql", "SELECT config_id FROM " + TABLE)).contains(status.configId());
      }
    }
  }

  @Test
  void theGuidesQueriesFindTheGatewaysInTrouble()
      throws IOException, ConfigException, SQLException {
    Certificates.Pair pair = new Certificates(directory.resolve("tls")).issue("gateway");
    String bridge =
        "bridges: {plant: {url: 'mqtts://127.0.0.1:%d', topics: ['#'], tls: {cert: '%s', key: '%s'}}}\n"
            .formatted(GatewayProcess.freePort(), pair.cert(), pair.key());
    try (ZerobusStandIn cloud = ZerobusStandIn.start().table(TABLE, HealthTable.COLUMNS);
        Site north = site(cloud, "north", "");
        Site south = site(cloud, "south", "");
        Site west = site(cloud, "west", bridge);
        Connection database = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = database.createStatement()) {
      south.gateway.destinations().get(1).uplink().add(95L * Sizes.MB);
      awaitRow(cloud, "north", "\"problems\":\"[]\"");
      awaitRow(cloud, "south", "near_budget");
      awaitRow(cloud, "west", "bridge_down", "certificate_expiring");
      load(cloud, sql);
      sql.execute(
          "UPDATE gateway_health SET measured_at = measured_at - INTERVAL 1 DAY WHERE gateway ="
              + " 'north'");

      Map<String, List<String>> found = new HashMap<>();
      String guide = Files.readString(Path.of("../docs/guides/run-a-fleet.md"));
      for (MatchResult query : QUERY.matcher(guide).results().toList()) {
        String published = north.gateway.status().configId();
        found.put(query.group(1), gateways(sql, query.group(2).replace("3f9a1c0b77de", published)));
      }
      assertThat(found)
          .isEqualTo(
              Map.of(
                  "Who is silent?", List.of("north"),
                  "Who is unhealthy?", List.of("south", "west"),
                  "Who is on an old config?", List.of("south", "west"),
                  "Who is near their budget?", List.of("south")));
      assertThat(west.cli("status"))
          .contains("The bridge plant is disconnected", "A certificate expires in");
    }
  }

  private Site site(ZerobusStandIn cloud, String name, String more)
      throws IOException, ConfigException {
    return new Site(
        directory.resolve(name),
        "gateway_id: %s\ndestinations: {main: %s, metered: %s}\ndefault_destinations: [main]\n"
                .formatted(
                    name, Site.zerobus(cloud, ""), Site.zerobus(cloud, "monthly_budget: 100MB"))
            + HEALTH
            + more);
  }

  private static void awaitRow(ZerobusStandIn cloud, String gateway, String... parts) {
    Await.until(
        "a row of " + gateway,
        () ->
            cloud.rows(TABLE).stream()
                .map(ZerobusStandIn.StoredRow::json)
                .filter(row -> row.contains("\"gateway\":\"" + gateway))
                .anyMatch(row -> Stream.of(parts).allMatch(row::contains)));
  }

  /** Puts the rows that Zerobus got into a table with the columns of {@code table ddl health}. */
  private void load(ZerobusStandIn cloud, Statement sql) throws IOException, SQLException {
    List<String> rows = cloud.rows(TABLE).stream().map(ZerobusStandIn.StoredRow::json).toList();
    Path file = Files.write(directory.resolve("rows.json"), rows);
    sql.execute("SET TimeZone = 'UTC'");
    sql.execute("CREATE TABLE gateway_health (" + HealthTable.COLUMNS + ")");
    sql.execute(
        "INSERT INTO gateway_health BY NAME SELECT * REPLACE (make_timestamp(measured_at) AS"
            + " measured_at) FROM read_json('"
            + file
            + "')");
  }

  private static List<String> gateways(Statement sql, String query) throws SQLException {
    List<String> names = new ArrayList<>();
    try (ResultSet rows = sql.executeQuery(query)) {
      while (rows.next()) {
        names.add(rows.getString("gateway"));
      }
    }
    return names;
  }
}
