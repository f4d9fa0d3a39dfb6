package io.headwater.core.forward;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Kind;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.model.TableName;
import io.headwater.core.uplink.UplinkAccount;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tracks why each lane holds its records, and logs changes. Any thread may read it. */
final class HoldTracker {
  private static final Logger LOG = LoggerFactory.getLogger(Forwarder.class);

  /** A lane's hold. {@code fault} is null if the budget is the only reason. */
  private record Hold(@Nullable DeliveryFailure fault, boolean waitsForBudget, Instant since) {
    Problem problem() {
      return fault == null ? Problem.BUDGET : fault.problem();
    }
  }

  private final String destination;
  private final UplinkAccount account;
  private final Map<Lane, Hold> byLane = new ConcurrentHashMap<>();

  /** The lanes that wait for the destination to answer, each with when it last did. */
  private final Map<Lane, LongSupplier> unanswered = new ConcurrentHashMap<>();

  HoldTracker(String destination, UplinkAccount account) {
    this.destination = destination;
    this.account = account;
  }

  void failed(Lane lane, DeliveryFailure fault) {
    put(lane, fault, false);
  }

  /** Notes a hold by the budget, which replaces a passing fault but no fault that needs mending. */
  void waitsForBudget(Lane lane) {
    Hold before = byLane.get(lane);
    DeliveryFailure fault = before == null ? null : before.fault();
    put(lane, fault == null || fault.problem().kind() == Kind.PASSING ? null : fault, true);
  }

  void cleared(Lane lane) {
    if (byLane.remove(lane) != null) {
      LOG.info("Delivering again: destination={} table={}", destination, lane.table());
    }
  }

  void awaitsAnswer(Lane lane, LongSupplier sinceNanos) {
    unanswered.put(lane, sinceNanos);
  }

  void awaitsNothing(Lane lane) {
    unanswered.remove(lane);
  }

  /** The tables that have waited at least this long for a stream or an ack, and how long. */
  Map<TableName, Duration> stalls(long nowNanos, Duration least) {
    Map<TableName, Duration> byTable = new HashMap<>();
    unanswered.forEach(
        (lane, since) -> {
          Duration wait = Duration.ofNanos(nowNanos - since.getAsLong());
          if (wait.compareTo(least) >= 0) {
            byTable.put(lane.table(), wait);
          }
        });
    return byTable;
  }

  /** Each table's hold. If a table's lanes differ, a fault is shown rather than the budget. */
  Map<TableName, DeliveryHold> snapshot() {
    Map<TableName, DeliveryHold> byTable = new HashMap<>();
    byLane.forEach(
        (lane, hold) -> {
          if (hold.fault() != null || (account.hasBudget() && !byTable.containsKey(lane.table()))) {
            byTable.put(lane.table(), new DeliveryHold(explain(hold), hold.since()));
          }
        });
    return byTable;
  }

  private void put(Lane lane, @Nullable DeliveryFailure fault, boolean waitsForBudget) {
    Hold before = byLane.get(lane);
    Hold hold = new Hold(fault, waitsForBudget, before == null ? Instant.now() : before.since());
    byLane.put(lane, hold);
    if (before == null || before.problem() != hold.problem()) {
      DeliveryFailure shown = explain(hold);
      LOG.warn(
          "Holding records: destination={} table={} problem={} detail={} advice={}",
          destination,
          lane.table(),
          shown.problem(),
          shown.detail(),
          shown.advice());
    }
  }

  private DeliveryFailure explain(Hold hold) {
    if (hold.fault() == null) {
      return LaneFailures.heldByBudget(account.usage());
    }
    return hold.waitsForBudget() ? LaneFailures.retryHeldByBudget(hold.fault()) : hold.fault();
  }
}
