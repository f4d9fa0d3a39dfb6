package io.headwater.app.api;

import io.headwater.app.run.RunningDestination;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.forward.DeliveryHold;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.text.Text;
import io.headwater.core.watch.DeviceSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Says, for one moment, why a device's data may be missing and what to do. */
final class DeviceDiagnosis {
  /** A clash or refusal is not reported if the device was heard this long after it. */
  private static final Duration LATELY = Duration.ofMinutes(15);

  private static final Duration NOTABLE_SKEW = Duration.ofMinutes(2);

  private final List<RunningDestination> destinations;
  private final RecordQueue queue;
  private final Instant now;
  private final Map<TableName, List<String>> holdsByTable = new HashMap<>();

  DeviceDiagnosis(List<RunningDestination> destinations, RecordQueue queue, Instant now) {
    this.destinations = destinations;
    this.queue = queue;
    this.now = now;
  }

  /** {@code omissions} says what each route has left out of the device's messages. */
  String of(DeviceSummary device, List<String> omissions) {
    List<String> findings = new ArrayList<>();
    DeviceSummary.Note clash = device.clash();
    if (clash != null && isCurrent(clash, device)) {
      findings.add("Two devices share this name: " + sentence(clash.text()));
    }
    DeviceSummary.Note refusal = device.lastRefusal();
    if (refusal != null && isCurrent(refusal, device)) {
      findings.add(
          "A message was not taken " + ago(refusal.time()) + ": " + sentence(refusal.text()));
    }
    if (device.deadLetters() > 0) {
      String advice = "see `headwater dead-letters list`.";
      findings.add(device.deadLetters() + " of its messages became dead letters; " + advice);
    }
    TableName table = device.lastTable();
    if (table != null) {
      findings.addAll(holdsByTable.computeIfAbsent(table, this::describeHolds));
    }
    Duration skew = device.clockSkew();
    if (skew != null && skew.abs().compareTo(NOTABLE_SKEW) > 0) {
      String offset = Text.span(skew.abs()) + (skew.isNegative() ? " behind" : " ahead of");
      findings.add(
          "Its times are %s the gateway's clock, so a query by time may miss its rows."
              .formatted(offset));
      findings.add("Check its clock and the route's time_zone.");
    }
    if (device.lastSeen().isBefore(now.minus(LATELY))) {
      findings.add("It was last heard " + ago(device.lastSeen()) + ".");
      findings.add("If it should have sent since, check its power and its network.");
    }
    if (findings.isEmpty()) {
      findings.add(whereRecordsGo(device, omissions.isEmpty()));
    }
    if (!omissions.isEmpty()) {
      findings.add("Left out since the start: " + String.join("; ", omissions) + ".");
    }
    return String.join(" ", findings);
  }

  private String whereRecordsGo(DeviceSummary device, boolean isWhole) {
    TableName table = device.lastTable();
    Instant delivered = device.lastDelivered();
    if (table == null) {
      return "None of its messages has given a record.";
    }
    if (delivered == null && queue.derivedSources().containsValue(table)) {
      return "Its records are stored for " + table + ", which feeds derived tables; see `status`.";
    }
    if (delivered == null) {
      return "Its records are stored for " + table + ", and wait their turn in the queue.";
    }
    return (isWhole ? "Nothing is wrong here. " : "")
        + "Its records go to %s, and one was delivered %s.".formatted(table, ago(delivered));
  }

  private List<String> describeHolds(TableName table) {
    List<String> findings = new ArrayList<>();
    for (RunningDestination running : destinations) {
      String name = running.name();
      long queued = queue.progress(name, table).counts().queued();
      DeliveryHold hold = running.forwarder().holds().get(table);
      String waiting = "The queue holds " + queued + " of the records of " + table;
      if (queued > 0 && running.forwarder().isPaused()) {
        findings.add(
            waiting + ", because forwarding to " + name + " is paused. Run `headwater resume`.");
      } else if (queued > 0 && hold != null) {
        String state = hold.failure().problem() == Problem.BUDGET ? " waits: " : " fails: ";
        String cause = sentence(hold.failure().detail()) + " " + hold.failure().advice();
        findings.add(waiting + ", because delivery to " + name + state + cause);
      }
    }
    return findings;
  }

  private boolean isCurrent(DeviceSummary.Note note, DeviceSummary device) {
    return note.time().isAfter(device.lastSeen().minus(LATELY));
  }

  private String ago(Instant time) {
    return Text.span(Duration.between(time, now).abs()) + " ago";
  }

  private static String sentence(String text) {
    return text.endsWith(".") ? text : text + ".";
  }
}
