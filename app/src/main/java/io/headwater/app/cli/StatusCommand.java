package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.BadRowStatus;
import io.headwater.app.admin.OmissionsJson;
import io.headwater.app.admin.UplinkReport;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Shows health, backlog and last error for each destination and table.")
final class StatusCommand implements Callable<Integer> {
  private static final long WATCH_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final String CLEAR_SCREEN = "\033[H\033[2J";
  private static final List<String> COLUMNS =
      List.of(
          "destination",
          "table",
          "health",
          "accepted",
          "delivered",
          "queued",
          "dead_letters",
          "discarded");

  @Mixin Invocation invocation;

  @Option(names = "--json", description = "Prints what /api/status answers.")
  boolean json;

  @Option(names = "--watch", description = "Shows it again every 2 s, with rates, until Ctrl-C.")
  boolean watch;

  private @Nullable JsonNode previous;
  private long previousNanos;

  @Override
  public Integer call() throws ConfigException, IOException {
    AdminClient gateway = new AdminClient(invocation.location());
    PrintWriter out = invocation.out();
    if (watch) {
      showOnce(out, gateway);
      while (!out.checkError()) {
        LockSupport.parkNanos(WATCH_NANOS);
        showOnce(out, gateway);
      }
    } else if (json) {
      out.println(JsonOutput.pretty(gateway.status()));
    } else {
      print(out, gateway.status());
    }
    return 0;
  }

  /** One round of a watch, which outlasts a restart of the gateway. */
  private void showOnce(PrintWriter out, AdminClient gateway) {
    StringWriter screen = new StringWriter();
    PrintWriter page = new PrintWriter(screen);
    try {
      JsonNode status = gateway.status();
      if (json) {
        page.println(JsonOutput.line(status));
      } else {
        print(page, status);
        printRates(page, status);
      }
    } catch (IOException e) {
      previous = null;
      (json ? invocation.err() : page).println(Text.printable(String.valueOf(e.getMessage())));
    }
    if (!json) {
      out.print(Help.Ansi.AUTO.enabled() ? CLEAR_SCREEN : "\n");
      out.println(Instant.now().truncatedTo(ChronoUnit.SECONDS));
    }
    out.print(screen);
    out.flush();
  }

  private void printRates(PrintWriter out, JsonNode status) {
    JsonNode before = previous;
    long now = System.nanoTime();
    if (before != null) {
      double seconds = (now - previousNanos) / 1e9;
      ToDoubleFunction<String> rate =
          field -> Math.max(0, status.path(field).asLong() - before.path(field).asLong()) / seconds;
      out.printf(
          Locale.ROOT,
          "%nEach second: %.1f records in, %.1f delivered, %.1f syncs.%n",
          rate.applyAsDouble("records_in"),
          rate.applyAsDouble("delivered"),
          rate.applyAsDouble("syncs"));
    }
    previous = status;
    previousNanos = now;
  }

  private static void print(PrintWriter out, JsonNode status) {
    printOverview(out, status);
    out.println();
    if (status.path("tables").isEmpty()) {
      out.println("No record has arrived yet.");
    } else {
      TextTable.printFields(out, COLUMNS, status.path("tables"));
    }
    for (JsonNode table : status.path("tables")) {
      printFitting(out, table);
      printBadRows(out, table);
      if (table.has("problem") && !text(table, "health").equals(UplinkReport.OVER_BUDGET)) {
        out.printf(
            "%n%s is held since %s (%s): %s%n  %s%n",
            text(table, "table"),
            text(table, "since"),
            text(table, "problem"),
            text(table, "last_error"),
            text(table, "advice"));
      }
    }
  }

  private static void printBadRows(PrintWriter out, JsonNode table) {
    if (text(table, "health").equals(BadRowStatus.DEGRADED)) {
      out.printf(
          "%n%s is slowed by rejected rows since %s: %s%n"
              + "  Bad rows: %s. Streams spent on finding them: %s.%n  %s%n",
          text(table, "table"),
          text(table, "since"),
          text(table, "last_error"),
          text(table, "rejected_rows"),
          text(table, "search_streams"),
          text(table, "advice"));
    }
  }

  private static void printFitting(PrintWriter out, JsonNode table) {
    String name = text(table, "table");
    if (text(table, "schema").equals("hidden")) {
      out.printf(
          "%nThe workspace refuses to show the schema of %s, so its rows go as they are, for"
              + " Zerobus to judge.%n",
          name);
    } else if (text(table, "schema").equals("unconfirmed")) {
      out.printf(
          "%nThe workspace refuses to show the schema or the tags of %s, so Zerobus judges the rows"
              + " that do not fit what is known of it.%n",
          name);
    }
    if (table.has("way")) {
      out.printf("%n%s goes as %s: %s%n", name, text(table, "way"), text(table, "way_reason"));
    }
    if (table.has("schema_advice")) {
      out.printf("%n%s%n", text(table, "schema_advice"));
    }
    if (table.path("dropped_fields").asLong() > 0) {
      out.printf(
          "%nFields that %s lacks, dropped since the start: %s.%n",
          name, text(table, "dropped_fields"));
    }
  }

  private static void printOverview(PrintWriter out, JsonNode status) {
    out.printf(
        "Gateway %s is %s.%n",
        text(status, "gateway_id"), status.path("ready").asBoolean() ? "ready" : "not ready");
    if (text(status, "clock").equals("unsynced")) {
      out.println("The clock is not set. Queued records get their true times when it is.");
    }
    JsonNode queue = status.path("queue");
    out.printf(
        "Queue: %s of %s used. There is room for %s.%n",
        size(queue, "used_bytes"), size(queue, "max_bytes"), size(queue, "room_bytes"));
    if (queue.hasNonNull("pushback")) {
      out.println("Senders are pushed back: " + text(queue, "pushback"));
    }
    if (queue.hasNonNull("fault")) {
      out.println("The queue cannot be written, so senders are refused: " + text(queue, "fault"));
    }
    status
        .path("incidents")
        .forEach(incident -> out.println(text(incident, "time") + " " + text(incident, "summary")));
    for (JsonNode bridge : status.path("bridges")) {
      String trouble =
          text(bridge, "state").equals("connected")
              ? ""
              : " " + text(bridge, "last_error") + " " + text(bridge, "advice");
      long dropped = bridge.path("dropped").asLong();
      out.printf(
          "Bridge %s (%s): %s, %s messages stored%s.%s%n",
          text(bridge, "name"),
          text(bridge, "broker"),
          text(bridge, "state"),
          text(bridge, "stored"),
          dropped == 0 ? "" : ", " + dropped + " dropped",
          trouble);
    }
    for (JsonNode destination : status.path("destinations")) {
      out.printf(
          "Destination %s (%s): %s.%s%n",
          text(destination, "name"),
          text(destination, "type"),
          text(destination, "health"),
          destination.path("paused").asBoolean()
              ? " Its records wait in the queue until `headwater resume`."
              : "");
      printUplink(out, destination, status.path("tables"));
      printStorage(out, destination.path("storage"));
    }
    out.printf(
        "Messages not stored since the start: %s refused, %s refused with no way to tell the"
            + " sender, %s ignored, %s filtered, %s empty, %s duplicate.%n",
        text(status, "refused"),
        text(status, "refused_unnoticed"),
        text(status, "ignored"),
        text(status, "filtered"),
        text(status, "empty"),
        text(status, "duplicate"));
    OmissionsJson.byRoute(status).forEach(route -> out.println("Left out: " + route + "."));
  }

  private static void printUplink(PrintWriter out, JsonNode destination, JsonNode tables) {
    if (text(destination, "type").equals("local")) {
      return;
    }
    out.printf(
        "  Uplink: %s this month (%s), %s in all. The month's forecast is %s.%n",
        size(destination, "uplink_bytes_month"),
        destination.hasNonNull("uplink_month")
            ? text(destination, "uplink_month") + ", UTC"
            : "the date is not known",
        size(destination, "uplink_bytes"),
        destination.path("uplink_forecast_known").asBoolean()
            ? size(destination, "uplink_forecast_bytes")
            : "not known yet");
    JsonNode budget = destination.path("budget");
    if (budget.isObject()) {
      out.printf(
          "  Budget: %s a month, of which %s is available now.%n",
          size(budget, "monthly_bytes"), size(budget, "available_bytes"));
    }
    // It is the same for every table that waits, so it is said once.
    tables
        .valueStream()
        .filter(table -> table.path("destination").equals(destination.path("name")))
        .filter(table -> text(table, "health").equals(UplinkReport.OVER_BUDGET))
        .findFirst()
        .ifPresent(
            held -> out.printf("  %s%n  %s%n", text(held, "last_error"), text(held, "advice")));
  }

  private static void printStorage(PrintWriter out, JsonNode storage) {
    if (storage.isMissingNode()) {
      return;
    }
    boolean hasSize = storage.hasNonNull("max_bytes");
    out.printf(
        "  It takes %s%s. %s%n",
        size(storage, "used_bytes"),
        hasSize ? " of " + size(storage, "max_bytes") : "",
        hasSize || storage.hasNonNull("retention_seconds")
            ? "Rows deleted: "
                + text(storage, "deleted_by_retention")
                + " by retention, "
                + text(storage, "deleted_by_max_size")
                + " by max_size."
            : "It deletes no row, since neither retention nor max_size is set.");
  }

  private static String size(JsonNode node, String field) {
    return Sizes.format(node.path(field).asLong());
  }

  private static String text(JsonNode node, String field) {
    return Text.printable(node.path(field).asText());
  }
}
