package io.headwater.app.devices;

import io.headwater.app.run.OpenStore;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.RecordId;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.text.Text;
import io.headwater.core.watch.DeviceRegistry;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Counts the dead letters that each device has now, by reading them when they change. Thread-safe.
 */
final class KeptLetters {
  private static final int MAX_DEVICES = 16_384;
  private static final int MAX_REASON_CHARS = 300;

  /** A record that several destinations reject counts once, for up to this many records. */
  private static final int MAX_IDS = 50_000;

  /** A count that took longer than this is kept for as long again, times {@link #REST}. */
  private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private static final int REST = 10;

  private final OpenStore store;
  private final DeviceRegistry devices;
  private final long lastAtStart;
  private volatile Map<String, Count> counts = Map.of();
  private List<Long> countedAt = List.of(0L, 0L);
  private long restEndNanos;

  /** A device's dead letters, and why the newest is one. */
  record Count(long letters, DeadLetter.Cause cause, String reason) {}

  KeptLetters(OpenStore store, DeviceRegistry devices) {
    this.store = store;
    this.devices = devices;
    this.lastAtStart = store.queue().lastDeadLetter();
    this.restEndNanos = store.clock().nanos();
  }

  Map<String, Count> asLastCounted() {
    return counts;
  }

  synchronized Map<String, Count> byDevice() throws IOException {
    // Adding a letter raises the first of these, and removing one lowers the second.
    List<Long> state = List.of(store.queue().lastDeadLetter(), store.queue().deadLetterBytes());
    long begun = store.clock().nanos();
    if (!state.equals(countedAt) && begun - restEndNanos >= 0) {
      Map<String, Count> found = new HashMap<>();
      Set<RecordId> ids = new HashSet<>();
      store.deadLetters().list(letter -> true, Long.MAX_VALUE, filed -> add(filed, found, ids));
      counts = found;
      countedAt = state;
      long took = store.clock().nanos() - begun;
      restEndNanos = begun + (took > SLOW_NANOS ? REST * took : 0);
    }
    return counts;
  }

  private void add(FiledDeadLetter filed, Map<String, Count> found, Set<RecordId> ids) {
    DeadLetter letter = filed.letter();
    String device = DeviceRegistry.listedAs(letter.envelope().sender().device());
    boolean mayRepeat = letter.sequence() > 0 && store.config().destinations().size() > 1;
    boolean isRepeat =
        mayRepeat && (ids.size() < MAX_IDS ? !ids.add(letter.id()) : ids.contains(letter.id()));
    Count before = found.get(device);
    if (isRepeat || (before == null && found.size() == MAX_DEVICES)) {
      return;
    }
    String reason = Text.shorten(letter.reason(), MAX_REASON_CHARS);
    found.put(device, new Count(before == null ? 1 : before.letters() + 1, letter.cause(), reason));
    if (filed.number() <= lastAtStart) {
      devices.recall(letter.envelope(), letter.sequence() > 0 ? letter.table() : null);
    }
  }
}
