package io.headwater.core.forward.retry;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.forward.Lane;
import io.headwater.core.forward.badrows.BadRowReporters;
import io.headwater.core.model.TableName;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Each table's present trouble. Logs changes only. The event loop writes; any thread reads. */
public final class HoldTracker {
  private static final Logger LOG = LoggerFactory.getLogger(Forwarder.class);

  private final String destination;
  private final Map<Lane, DeliveryHold> byLane = new ConcurrentHashMap<>();
  private final BadRowReporters badRows = new BadRowReporters();

  public HoldTracker(String destination) {
    this.destination = destination;
  }

  /** The tables that are slowed by rejected rows, but not held. */
  public BadRowReporters badRows() {
    return badRows;
  }

  public void failed(Lane lane, DeliveryFailure failure) {
    DeliveryHold before = byLane.get(lane);
    byLane.put(lane, new DeliveryHold(failure, before == null ? Instant.now() : before.since()));
    if (before == null || before.failure().problem() != failure.problem()) {
      LOG.warn(
          "Holding records: destination={} table={} problem={} detail={} advice={}",
          destination,
          lane.table(),
          failure.problem(),
          failure.detail(),
          failure.advice());
    }
  }

  public void cleared(Lane lane) {
    if (byLane.remove(lane) != null) {
      LOG.info("Delivering again: destination={} table={}", destination, lane.table());
    }
  }

  public @Nullable DeliveryHold of(Lane lane) {
    return byLane.get(lane);
  }

  /** Where a table's lanes differ, a fault shows rather than the budget's hold. */
  public Map<TableName, DeliveryHold> snapshot() {
    Map<TableName, DeliveryHold> byTable = new HashMap<>();
    byLane.forEach(
        (lane, trouble) ->
            byTable.merge(
                lane.table(),
                trouble,
                (one, other) ->
                    one.failure().problem() == DeliveryFailure.Problem.BUDGET ? other : one));
    return byTable;
  }
}
