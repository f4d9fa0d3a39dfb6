package io.headwater.app.cli.observe;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.TextTable;
import io.headwater.app.devices.DevicesApi;
import io.headwater.app.devices.DevicesReport;
import io.headwater.app.json.Json;
import io.headwater.core.config.ConfigException;
import io.headwater.core.status.DeviceCause;
import io.headwater.core.status.DeviceStatus;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "devices",
    description = "Lists the devices, those in trouble first, or says why one's data is missing.")
public final class DevicesCommand extends CliCommand implements Callable<Integer> {
  private static final List<String> COLUMNS =
      List.of(
          "name",
          "protocol",
          "last_seen",
          "accepted",
          "refused",
          "dead_letters",
          "left_out",
          "trouble",
          "last_problem");
  private static final int MAX_PROBLEM_CHARS = 70;

  @Parameters(
      paramLabel = "NAME",
      arity = "0..1",
      description = "A device, in full; or a client or an address.")
  @Nullable String name;

  @Option(names = "--json", description = "Prints what /api/devices answers.")
  boolean json;

  @Override
  public Integer call() throws ConfigException, IOException {
    DevicesReport report = admin().call(DevicesApi.COMMAND, new DevicesReport.Request(name));
    List<DeviceStatus> devices = report.devices();
    PrintWriter out = out();
    if (json) {
      out.println(Json.pretty(report));
    } else if (name != null && devices.isEmpty()) {
      printUnknown(out, report);
    } else if (name != null && devices.size() == 1) {
      printOne(out, devices.get(0));
    } else if (devices.isEmpty()) {
      out.println("No device has been heard since the gateway started.");
    } else {
      TextTable.printFields(out, COLUMNS, devices.stream().map(DevicesCommand::row).toList());
    }
    return name != null && devices.isEmpty() ? 1 : 0;
  }

  private static ObjectNode row(DeviceStatus device) {
    String refusal = device.lastRefusal() == null ? "" : device.lastRefusal().text();
    String problem = device.clash() == null ? refusal : "two devices share this client id";
    return Json.MAPPER
        .<ObjectNode>valueToTree(device)
        .put("left_out", device.omissions().inWords())
        .put(
            "trouble",
            device.causes().stream().map(DeviceCause::label).collect(Collectors.joining(", ")))
        .put("last_problem", Text.shorten(problem, MAX_PROBLEM_CHARS));
  }

  private static void printUnknown(PrintWriter out, DevicesReport report) {
    out.println(Text.printable(String.valueOf(report.message())));
    List<String> near = report.near();
    if (near != null && !near.isEmpty()) {
      out.println("Names like it: " + String.join(", ", near.stream().map(Text::quote).toList()));
    }
  }

  private static void printOne(PrintWriter out, DeviceStatus device) {
    Long skew = device.clockSkewSeconds();
    line(out, "Device", device.name());
    line(out, "Last seen", device.lastSeen() + ", over " + device.protocol());
    line(out, "Since the start", device.accepted() + " accepted, " + device.refused() + " refused");
    line(out, "Kept now", Text.plural(device.deadLetters(), "dead letter"));
    device.routes().forEach(route -> line(out, "Left out", route.inWords()));
    line(out, "Last table", Objects.toString(device.lastTable(), "none"));
    line(out, "Last delivered", Objects.toString(device.lastDelivered(), "none since the start"));
    line(out, "Last refusal", describe(device.lastRefusal()));
    device.earlierRefusals().forEach(earlier -> line(out, "Earlier refusal", describe(earlier)));
    line(out, "Client id clash", describe(device.clash()));
    String unknown = "unknown; it is measured on a route's time_field, while forwarding";
    line(out, "Clock skew", skew == null ? unknown : String.format(Locale.ROOT, "%+d s", skew));
    out.println();
    out.println(Text.printable(device.diagnosis()));
  }

  private static String describe(DeviceStatus.@Nullable Event event) {
    return event == null ? "none" : event.time() + " " + event.text();
  }

  private static void line(PrintWriter out, String label, String value) {
    out.printf("%-16s %s%n", label, Text.printable(value));
  }
}
