package io.headwater.system.cost;

import io.headwater.app.run.HealthTable;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.testing.CountingProxy;
import io.headwater.system.rig.ExampleConfig;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.TokenAnswer;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.grpc.common.GrpcStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The sites whose month is measured. One with traffic sends a reading every {@link #PERIOD}. */
enum SiteKind {
  QUIET("A reading every 10 s", 240, true),
  QUIET_ROTATED("The same, with streams of 4.75 minutes", 240, true, "max_stream_age: 285s"),
  METERED("A reading every 10 s, metered", 60, true, "link: metered"),
  METERED_ROTATED(
      "The same, with a stream for each batch", 60, true, "link: metered", "max_stream_age: 270s"),
  METERED_JSON("Metered, but sent as JSON for a DECIMAL column", 0, true, "link: metered"),
  METERED_HEALTH("Metered, with a health table", 60, true, "link: metered"),
  METERED_DROPPING("Metered, and drop_unknown takes a field from each", 0, true, "link: metered"),
  PUMPING_STATION("The example of a pumping station", 0, true),
  DROPPING("A reading every 10 s, and drop_unknown takes a field from each", 0, true),
  MISFITS("A misfit every 10 s", 0, true),
  MISFITS_REPORTED("The same, with a dead-letter table", 0, true),
  DEAD_LETTER("One dead letter, no traffic", 20, false),
  DEAD_LETTERS("Dead letters in 20 tables, no traffic", 20, false),
  NO_TABLES("Records for 20 missing tables, no traffic", 20, false),
  WRONG_SECRET("A refused secret, no traffic", 20, false),
  HELD_ROW("A held row, no traffic", 20, false),
  NO_ENDPOINT("A refusing endpoint, no traffic", 20, false),
  NO_ENDPOINT_BUSY("A refusing endpoint, a reading every 10 s", 0, true),
  WRONG_SECRET_BUSY("A refused secret, a reading every 10 s", 0, true),
  THROTTLED("Throttled, a reading every 10 s", 0, true),
  PORTAL("A captive portal, a reading every 10 s", 0, true);

  static final Duration PERIOD = Duration.ofSeconds(10);
  static final String COLUMNS =
      "device STRING, time TIMESTAMP, temperature DOUBLE, humidity DOUBLE, hw_id STRING";

  private static final int MANY_TABLES = 20;
  private static final String MISFIT = "{\"device\":\"pump-7\",\"temperature\":\"72F\"}";
  private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

  final String title;

  /** MB a month; 0 for none. */
  final int target;

  final boolean hasTraffic;
  private final String keys;

  SiteKind(String title, int target, boolean hasTraffic, String... keys) {
    this.title = title;
    this.target = target;
    this.hasTraffic = hasTraffic;
    this.keys = String.join("\n    ", keys);
  }

  /** Those whose names match a regular expression. */
  static List<SiteKind> matching(String names) {
    return Stream.of(values()).filter(kind -> kind.name().matches(names)).toList();
  }

  /** Whether none of its records can be delivered. */
  boolean isBlocked() {
    return switch (this) {
      case WRONG_SECRET,
          HELD_ROW,
          WRONG_SECRET_BUSY,
          THROTTLED,
          PORTAL,
          NO_TABLES,
          NO_ENDPOINT,
          NO_ENDPOINT_BUSY ->
          true;
      default -> false;
    };
  }

  boolean sendsMisfits() {
    return this == MISFITS
        || this == MISFITS_REPORTED
        || this == DEAD_LETTER
        || this == DEAD_LETTERS
        || this == HELD_ROW;
  }

  /** Makes its tables and faults, and gives the config that reaches them through the proxy. */
  String prepare(ZerobusStandIn standIn, CountingProxy proxy) {
    String config =
        this == PUMPING_STATION
            ? ExampleConfig.prepare(StationPolls.EXAMPLE, standIn)
            : prepareReadings(standIn);
    return config
        .replace(standIn.workspaceUrl() + "\n", proxy.relay(standIn.workspaceUrl()) + "\n")
        .replace(standIn.endpoint() + "\n", proxy.relay(standIn.endpoint()) + "\n");
  }

  private String prepareReadings(ZerobusStandIn standIn) {
    if (this != NO_TABLES) {
      String columns = this == METERED_JSON ? COLUMNS.replace("DOUBLE", "DECIMAL(5,2)") : COLUMNS;
      IntStream.range(0, tables()).forEach(n -> standIn.table(table(n), columns));
    }
    String more = "";
    switch (this) {
      case METERED_HEALTH -> {
        standIn.table(table(1), HealthTable.COLUMNS);
        more = "health_table: " + table(1);
      }
      case MISFITS_REPORTED -> {
        standIn.table(table(1), DeadLetterTable.COLUMNS);
        more = "dead_letter_table: " + table(1);
      }
      case DROPPING, METERED_DROPPING -> {
        standIn.table(table(0), COLUMNS.replace("humidity DOUBLE, ", ""));
        more = "routes: [{match: %1$s, table: %1$s, drop_unknown: true}]".formatted(table(0));
      }
      case NO_ENDPOINT, NO_ENDPOINT_BUSY -> standIn.refuseOpens(GrpcStatus.UNAVAILABLE, "Down");
      case WRONG_SECRET, WRONG_SECRET_BUSY -> standIn.answerTokens(TokenAnswer.WRONG_CREDENTIALS);
      case THROTTLED -> standIn.answerTokens(TokenAnswer.THROTTLED);
      case PORTAL -> standIn.answerTokens(TokenAnswer.portal(200));
      case HELD_ROW -> {
        standIn.hideSchemas();
        standIn.rejectRowsWith("The table takes no rows");
      }
      default -> {}
    }
    return GatewayProcess.zerobus(standIn, keys) + more;
  }

  /** Sends what is due in one period, as a table and a payload. */
  void send(long period, BiConsumer<String, String> gateway) {
    if (this == PUMPING_STATION) {
      for (int second = 0; second < PERIOD.toSeconds(); second++) {
        Instant time = START.plus(PERIOD.multipliedBy(period)).plusSeconds(second);
        gateway.accept(StationPolls.SOURCE, StationPolls.at(time));
      }
    } else if (hasTraffic || period == 0) {
      IntStream.range(0, tables())
          .forEach(n -> gateway.accept(table(n), sendsMisfits() ? MISFIT : reading(period)));
    }
  }

  String table(int number) {
    return this == PUMPING_STATION
        ? StationPolls.MINUTES
        : "main.iot." + name().toLowerCase(Locale.ROOT) + number;
  }

  static String reading(long period) {
    Random random = new Random(period);
    return "{\"device\":\"pump-7\",\"time\":%d,\"temperature\":%s,\"humidity\":%s}"
        .formatted(
            START.plus(PERIOD.multipliedBy(period)).toEpochMilli() * 1000,
            (1800 + random.nextInt(600)) / 100.0,
            (400 + random.nextInt(200)) / 10.0);
  }

  /** As Arrow, a row costs little more for the columns that this leaves empty. */
  static String healthRow(long period) {
    return "{\"gateway\":\"site-7\",\"health\":\"ok\",\"accepted\":%d}".formatted(period);
  }

  private int tables() {
    return this == DEAD_LETTERS || this == NO_TABLES ? MANY_TABLES : 1;
  }
}
