package io.headwater.app.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.run.Gateway;
import io.headwater.core.text.Text;
import io.headwater.core.watch.DeviceRegistry;
import io.headwater.core.watch.DeviceSummary;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds one answer to {@code /api/devices}, from memory alone. */
final class DevicesReport {
  private static final int MAX_NEAR_NAMES = 5;
  private static final double NEAR_ENOUGH = 0.5;

  private final DeviceRegistry devices;
  private final Diagnosis diagnosis;

  DevicesReport(Gateway gateway) {
    this.devices = gateway.core().ingest().devices();
    this.diagnosis = new Diagnosis(gateway, Instant.now());
  }

  /** All devices, or the one of this name. */
  ObjectNode toJson(@Nullable String name) {
    ObjectNode report = Json.MAPPER.createObjectNode();
    ArrayNode found = report.putArray("devices");
    List<DeviceSummary> all = devices.all();
    all.stream()
        .filter(device -> name == null || device.name().equals(DeviceRegistry.listedAs(name)))
        .forEach(device -> put(found.addObject(), device));
    if (name != null && found.isEmpty()) {
      report.put(
          "message",
          "No message from "
              + Text.quote(name)
              + " has been heard since the gateway started. It has sent nothing, cannot"
              + " reach a listener, or goes by another name: its"
              + " client's name, its client id, its IP address, or the id that its route finds.");
      near(name, all).forEach(report.putArray("near")::add);
    }
    return report;
  }

  private void put(ObjectNode json, DeviceSummary device) {
    Duration skew = device.clockSkew();
    json.put("name", device.name())
        .put("protocol", device.protocol().label())
        .put("last_seen", time(device.lastSeen()))
        .put("accepted", device.accepted())
        .put("refused", device.refused())
        .put("dead_letters", device.deadLetters())
        .put("last_table", Objects.toString(device.lastTable(), null));
    OmissionsJson.put(json, device.omissions());
    putNote(json, "last_refusal", device.lastRefusal());
    ArrayNode earlier = json.putArray("earlier_refusals");
    device.earlierRefusals().forEach(note -> putNote(earlier.addObject(), note));
    putNote(json, "clash", device.clash());
    json.put("clock_skew_seconds", skew == null ? null : Long.valueOf(skew.toMillis() / 1000))
        .put("last_delivered", time(device.lastDelivered()))
        .put("diagnosis", diagnosis.of(device, OmissionsJson.byRoute(json)));
  }

  private static void putNote(ObjectNode json, String field, DeviceSummary.@Nullable Note note) {
    if (note == null) {
      json.putNull(field);
    } else {
      putNote(json.putObject(field), note);
    }
  }

  private static void putNote(ObjectNode json, DeviceSummary.Note note) {
    json.put("time", time(note.time())).put("text", note.text());
  }

  private static @Nullable String time(@Nullable Instant time) {
    return time == null ? null : time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private static List<String> near(String name, List<DeviceSummary> all) {
    Set<String> wanted = letterPairs(name);
    return all.stream()
        .map(device -> Map.entry(device.name(), likeness(wanted, letterPairs(device.name()))))
        .filter(scored -> scored.getValue() >= NEAR_ENOUGH)
        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
        .limit(MAX_NEAR_NAMES)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The share of the wanted pairs that a name has, and a little more for having few others. */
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
