package io.headwater.storage.quota;

import io.headwater.core.model.Envelope;
import io.headwater.storage.ledger.ShareKey;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The senders whose records became dead letters while those had no room left. Thread-safe. Each is
 * refused for a while and then heard again, since its table or its firmware may have been mended.
 */
public final class DeadLetterThrottle {
  /** Past this, the oldest is heard again early. */
  private static final int MAX_OFFENDERS = 4096;

  /** So many small offences on one source, from one origin, are taken for one device's. */
  private static final int OFFENCES_OF_AN_ORIGIN = 16;

  private final LongSupplier nanoClock;
  private final Map<Key, Offences> offenders = new LinkedHashMap<>();

  private record Key(int holder, int source) {}

  private record Offences(int count, long lastNanos) {}

  public DeadLetterThrottle(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  /** A device that holds next to nothing is not banned, unless it may be changing its name. */
  public synchronized void add(Envelope envelope, boolean holdsMuch) {
    ShareKey holder = ShareKey.of(envelope.sender());
    Key key = new Key(holdsMuch ? holder.device() : holder.origin(), envelope.source().hashCode());
    Offences before = offenders.remove(key);
    int count = holdsMuch ? OFFENCES_OF_AN_ORIGIN : before == null ? 1 : before.count() + 1;
    offenders.put(key, new Offences(Math.min(count, OFFENCES_OF_AN_ORIGIN), nanoClock.getAsLong()));
    if (offenders.size() > MAX_OFFENDERS) {
      offenders.remove(offenders.keySet().iterator().next());
    }
  }

  /**
   * The ban is a minute, and one more for each percent that the dead letters are over their room.
   */
  public synchronized boolean isBanned(Envelope envelope, long percentOver) {
    ShareKey holder = ShareKey.of(envelope.sender());
    int source = envelope.source().hashCode();
    return isBanned(new Key(holder.device(), source), percentOver)
        || isBanned(new Key(holder.origin(), source), percentOver);
  }

  private boolean isBanned(Key key, long percentOver) {
    Offences offences = offenders.get(key);
    return offences != null
        && offences.count() == OFFENCES_OF_AN_ORIGIN
        && nanoClock.getAsLong() - offences.lastNanos() < TimeUnit.MINUTES.toNanos(1 + percentOver);
  }
}
