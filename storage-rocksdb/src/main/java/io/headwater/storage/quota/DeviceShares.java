package io.headwater.storage.quota;

import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Text;
import io.headwater.storage.ledger.Ledgers;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Roughly how many queued bytes each device holds in each table. Thread-safe. It is not stored, so
 * after a restart only the tables' own sizes tell who holds the most.
 */
final class DeviceShares {
  /** At this many devices, a new one is not tracked until the smaller half has been forgotten. */
  private static final int MAX_DEVICES = 4096;

  private final Map<TableDevice, AtomicLong> bytes = new ConcurrentHashMap<>();

  private record TableDevice(TableName table, String device) {}

  void add(TableName table, Sender sender, long added) {
    TableDevice key = key(table, sender);
    AtomicLong held =
        bytes.size() < MAX_DEVICES
            ? bytes.computeIfAbsent(key, unused -> new AtomicLong())
            : bytes.get(key);
    if (held != null) {
      held.addAndGet(added);
    }
  }

  long heldBytes(TableName table, Sender sender) {
    AtomicLong held = bytes.get(key(table, sender));
    return held == null ? 0 : held.get();
  }

  /** Shrinks the shares in each table as far as it has drained, and forgets the smallest. */
  void drain(Ledgers ledgers) {
    Map<TableName, Long> counted = new HashMap<>();
    bytes.forEach((key, held) -> counted.merge(key.table(), held.get(), Long::sum));
    Map<TableName, Double> left = new HashMap<>();
    counted.forEach(
        (table, sum) -> left.put(table, Math.min(1, ledgers.get(table).heldBytes() / (sum + 1.0))));
    bytes.forEach(
        (key, held) ->
            held.updateAndGet(old -> (long) (old * left.getOrDefault(key.table(), 1.0))));
    long[] sizes = bytes.values().stream().mapToLong(AtomicLong::get).sorted().toArray();
    long forgotten = sizes.length < MAX_DEVICES ? 0 : sizes[sizes.length / 2];
    bytes.values().removeIf(held -> held.get() <= forgotten);
  }

  private static TableDevice key(TableName table, Sender sender) {
    return new TableDevice(table, Text.shorten(sender.device(), 128));
  }
}
