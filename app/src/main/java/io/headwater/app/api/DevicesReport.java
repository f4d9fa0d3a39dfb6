package io.headwater.app.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.headwater.app.admin.AdminCommand;
import io.headwater.app.admin.CommandKind;
import io.headwater.app.admin.CommandOutput;
import io.headwater.app.json.Json;
import io.headwater.app.run.Gateway;
import io.headwater.core.status.DeviceStatus;
import io.headwater.core.status.DeviceStatus.Event;
import io.headwater.core.status.OmissionTotals;
import io.headwater.core.status.RouteOmissions;
import io.headwater.core.text.Text;
import io.headwater.core.watch.DeviceRegistry;
import io.headwater.core.watch.DeviceSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The devices that were heard since the start.
 *
 * @param message why the device that was asked for is not listed
 * @param near the names that are like the one that was asked for, if it is not listed
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DevicesReport(
    List<DeviceStatus> devices, @Nullable String message, @Nullable List<String> near) {
  public static final AdminCommand<Gateway, Request, DevicesReport> COMMAND =
      new AdminCommand<>(
          "/api/devices", CommandKind.BRIEF, Request.class, DevicesReport.class, DevicesReport::of);

  private static final int MAX_NEAR_NAMES = 5;
  private static final double NEAR_ENOUGH = 0.5;

  /** Names the device to report, or null for all. */
  public record Request(@Nullable String name) {}

  private static DevicesReport of(Gateway gateway, Request request, CommandOutput output) {
    String name = request.name();
    DeviceDiagnosis diagnosis =
        new DeviceDiagnosis(gateway.destinations(), gateway.store().queue(), Instant.now());
    List<DeviceSummary> all = gateway.store().ingest().devices().all();
    List<DeviceStatus> found =
        all.stream()
            .filter(device -> name == null || device.name().equals(DeviceRegistry.listedAs(name)))
            .map(device -> statusOf(device, diagnosis))
            .toList();
    if (name == null || !found.isEmpty()) {
      return new DevicesReport(found, null, null);
    }
    String message =
        "No message from "
            + Text.quote(name)
            + " has been heard since the gateway started. It has sent nothing, cannot"
            + " reach a listener, or goes by another name: its"
            + " client's name, its client id, its IP address, or the id that its route finds.";
    return new DevicesReport(found, message, namesLike(name, all));
  }

  private static DeviceStatus statusOf(DeviceSummary device, DeviceDiagnosis diagnosis) {
    List<RouteOmissions> routes = RouteOmissions.of(device.omissions());
    Duration skew = device.clockSkew();
    return new DeviceStatus(
        device.name(),
        device.protocol().label(),
        Json.time(device.lastSeen()),
        device.accepted(),
        device.refused(),
        device.deadLetters(),
        Objects.toString(device.lastTable(), null),
        OmissionTotals.of(device.omissions()::total),
        routes,
        device.lastRefusal() == null ? null : event(device.lastRefusal()),
        device.earlierRefusals().stream().map(DevicesReport::event).toList(),
        device.clash() == null ? null : event(device.clash()),
        skew == null ? null : skew.toMillis() / 1000,
        device.lastDelivered() == null ? null : Json.time(device.lastDelivered()),
        diagnosis.of(device, routes.stream().map(RouteOmissions::inWords).toList()));
  }

  private static Event event(DeviceSummary.Note note) {
    return new Event(Json.time(note.time()), note.text());
  }

  private static List<String> namesLike(String name, List<DeviceSummary> all) {
    Set<String> wanted = letterPairs(name);
    return all.stream()
        .map(device -> Map.entry(device.name(), likeness(wanted, letterPairs(device.name()))))
        .filter(scored -> scored.getValue() >= NEAR_ENOUGH)
        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
        .limit(MAX_NEAR_NAMES)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** A name's score: its share of the wanted letter pairs, plus a little for having few others. */
  private static double likeness(Set<String> wanted, Set<String> pairs) {
    double shared = (double) pairs.stream().filter(wanted::contains).count();
    return shared / Math.max(1, wanted.size()) + shared / (10.0 * Math.max(1, pairs.size()));
  }

  private static Set<String> letterPairs(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return IntStream.range(1, lower.length())
        .mapToObj(i -> lower.substring(i - 1, i + 1))
        .collect(Collectors.toSet());
  }
}
