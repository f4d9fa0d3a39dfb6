package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.Json;
import io.headwater.app.admin.OmissionsJson;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "devices",
    description = "Lists the devices heard since the start, or says why one's data is missing.")
final class DevicesCommand implements Callable<Integer> {
  private static final List<String> COLUMNS =
      List.of(
          "name",
          "protocol",
          "last_seen",
          "accepted",
          "refused",
          "dead_letters",
          "left_out",
          "last_problem");
  private static final int MAX_PROBLEM_CHARS = 70;

  @Mixin Invocation invocation;

  @Parameters(paramLabel = "NAME", arity = "0..1", description = "One device, in full.")
  @Nullable String name;

  @Option(names = "--json", description = "Prints what /api/devices answers.")
  boolean json;

  @Override
  public Integer call() throws ConfigException, IOException {
    JsonNode answer =
        new AdminClient(invocation.location())
            .post("/api/devices", Json.MAPPER.createObjectNode().put("name", name));
    JsonNode devices = answer.path("devices");
    PrintWriter out = invocation.out();
    if (json) {
      out.println(JsonOutput.pretty(answer));
    } else if (name == null) {
      printAll(out, devices);
    } else if (devices.isEmpty()) {
      printUnknown(out, answer);
    } else {
      printOne(out, devices.get(0));
    }
    return name != null && devices.isEmpty() ? 1 : 0;
  }

  private static void printAll(PrintWriter out, JsonNode devices) {
    if (devices.isEmpty()) {
      out.println("No device has been heard since the gateway started.");
      return;
    }
    for (JsonNode device : devices) {
      String problem =
          device.hasNonNull("clash")
              ? "two devices share this client id"
              : device.path("last_refusal").path("text").asText();
      ((ObjectNode) device)
          .put("left_out", OmissionsJson.inWords(device))
          .put("last_problem", Text.shorten(problem, MAX_PROBLEM_CHARS));
    }
    TextTable.printFields(out, COLUMNS, devices);
  }

  private static void printUnknown(PrintWriter out, JsonNode answer) {
    out.println(Text.printable(answer.path("message").asText()));
    if (!answer.path("near").isEmpty()) {
      out.println(
          answer
              .path("near")
              .valueStream()
              .map(near -> Text.quote(near.asText()))
              .collect(Collectors.joining(", ", "Names like it: ", "")));
    }
  }

  private static void printOne(PrintWriter out, JsonNode device) {
    JsonNode skew = device.path("clock_skew_seconds");
    line(out, "Device", device.path("name").asText());
    line(
        out,
        "Last seen",
        device.path("last_seen").asText() + ", over " + device.path("protocol").asText());
    line(
        out,
        "Since the start",
        "%s accepted, %s refused, %s dead letters"
            .formatted(
                device.path("accepted"), device.path("refused"), device.path("dead_letters")));
    OmissionsJson.byRoute(device).forEach(route -> line(out, "Left out", route));
    line(out, "Last table", device.path("last_table").asText("none"));
    line(out, "Last delivered", device.path("last_delivered").asText("none since the start"));
    line(out, "Last refusal", note(device.path("last_refusal")));
    device.path("earlier_refusals").forEach(earlier -> line(out, "Earlier refusal", note(earlier)));
    line(out, "Client id clash", note(device.path("clash")));
    line(
        out,
        "Clock skew",
        skew.isNull()
            ? "unknown; it is measured on a route's time_field, while forwarding"
            : String.format(Locale.ROOT, "%+d s", skew.asLong()));
    out.println();
    out.println(Text.printable(device.path("diagnosis").asText()));
  }

  private static String note(JsonNode note) {
    return note.isNull() ? "none" : note.path("time").asText() + " " + note.path("text").asText();
  }

  private static void line(PrintWriter out, String label, String value) {
    out.printf("%-16s %s%n", label, Text.printable(value));
  }
}
