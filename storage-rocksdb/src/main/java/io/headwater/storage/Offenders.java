package io.headwater.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.Envelope;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.zip.CRC32C;

/**
 * The senders whose records became dead letters while those had no room left. Thread-safe. Each is
 * refused for a while and then heard again, since its table or its firmware may have been mended.
 */
final class Offenders {
  /** Past this, the oldest is heard again early. */
  private static final int MAX_OFFENDERS = 4096;

  private final LongSupplier nanoClock;
  private final Map<Integer, Long> sinceNanos = new LinkedHashMap<>();

  Offenders(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  synchronized void add(Envelope envelope) {
    sinceNanos.remove(key(envelope));
    sinceNanos.put(key(envelope), nanoClock.getAsLong());
    if (sinceNanos.size() > MAX_OFFENDERS) {
      sinceNanos.remove(sinceNanos.keySet().iterator().next());
    }
  }

  /**
   * The ban is a minute, and one more for each percent that the dead letters are over their room.
   */
  synchronized boolean isBanned(Envelope envelope, long percentOver) {
    Long since = sinceNanos.get(key(envelope));
    return since != null
        && nanoClock.getAsLong() - since < TimeUnit.MINUTES.toNanos(1 + percentOver);
  }

  private static int key(Envelope envelope) {
    CRC32C hash = new CRC32C();
    hash.update((envelope.source() + "\0" + envelope.sender().device()).getBytes(UTF_8));
    return (int) hash.getValue();
  }
}
