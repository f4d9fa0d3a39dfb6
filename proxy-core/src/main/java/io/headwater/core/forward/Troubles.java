package io.headwater.core.forward;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.model.TableName;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Each table's present trouble. Logs changes only. The event loop writes; any thread reads. */
final class Troubles {
  private static final Logger LOG = LoggerFactory.getLogger(Forwarder.class);

  private final String destination;
  private final Map<TableName, Trouble> byTable = new ConcurrentHashMap<>();

  Troubles(String destination) {
    this.destination = destination;
  }

  void failed(TableName table, DeliveryFailure failure) {
    Trouble before = byTable.get(table);
    byTable.put(table, new Trouble(failure, before == null ? Instant.now() : before.since()));
    if (before == null || before.failure().problem() != failure.problem()) {
      LOG.warn(
          "Holding records: destination={} table={} problem={} detail={} advice={}",
          destination,
          table,
          failure.problem(),
          failure.detail(),
          failure.advice());
    }
  }

  void cleared(TableName table) {
    if (byTable.remove(table) != null) {
      LOG.info("Delivering again: destination={} table={}", destination, table);
    }
  }

  Map<TableName, Trouble> snapshot() {
    return Map.copyOf(byTable);
  }
}
