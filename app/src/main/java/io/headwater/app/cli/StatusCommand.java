package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.config.ConfigException;
import io.headwater.core.model.Sizes;
import io.headwater.core.model.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Shows health, backlog and last error for each destination and table.")
final class StatusCommand implements Callable<Integer> {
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

  @Override
  public Integer call() throws ConfigException, IOException {
    JsonNode status = new AdminClient(invocation.config()).status();
    PrintWriter out = invocation.out();
    if (json) {
      out.println(status.toPrettyString());
      return 0;
    }
    printOverview(out, status);
    out.println();
    if (status.path("tables").isEmpty()) {
      out.println("No record has arrived yet.");
    } else {
      TextTable.printFields(out, COLUMNS, status.path("tables"));
    }
    for (JsonNode table : status.path("tables")) {
      printFitting(out, table);
      if (table.has("problem")) {
        out.printf(
            "%n%s is held since %s (%s): %s%n  %s%n",
            text(table, "table"),
            text(table, "since"),
            text(table, "problem"),
            text(table, "last_error"),
            text(table, "advice"));
      }
    }
    return 0;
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
        "Queue: %s of %s used.%n",
        Sizes.format(queue.path("used_bytes").asLong()),
        Sizes.format(queue.path("max_bytes").asLong()));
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
      out.printf(
          "Bridge %s (%s): %s, %s messages stored.%s%n",
          text(bridge, "name"),
          text(bridge, "broker"),
          text(bridge, "state"),
          text(bridge, "stored"),
          trouble);
    }
    for (JsonNode destination : status.path("destinations")) {
      out.printf(
          "Destination %s (%s): %s.%n",
          text(destination, "name"), text(destination, "type"), text(destination, "health"));
    }
    out.printf(
        "Messages not stored since the start: %s refused, %s refused with no way to tell the"
            + " sender, %s ignored, %s empty, %s duplicate.%n",
        text(status, "refused"),
        text(status, "refused_unnoticed"),
        text(status, "ignored"),
        text(status, "empty"),
        text(status, "duplicate"));
  }

  private static String text(JsonNode node, String field) {
    return Text.printable(node.path(field).asText());
  }
}
