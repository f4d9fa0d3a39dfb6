package io.headwater.storage.quota;

import io.headwater.core.model.Envelope;
import io.headwater.storage.ledger.ShareKey;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Bans the senders whose records became dead letters while those had no room left. Thread-safe.
 * Each is refused for a while and then admitted again, since its table or its firmware may have
 * been mended.
 */
final class DeadLetterThrottle {
  /** Past this, the oldest ban ends early. */
  private static final int MAX_SENDERS = 4096;

  /** So many dead letters from one origin's small devices, on one source, count as one device's. */
  private static final int STRIKES_FOR_A_BAN = 16;

  private final LongSupplier nanoClock;
  private final Map<Key, Strikes> strikes = new LinkedHashMap<>();

  private record Key(int sender, int source) {}

  private record Strikes(int count, long lastNanos) {}

  DeadLetterThrottle(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  /** A device that holds next to nothing is not banned, unless it may be changing its name. */
  synchronized void add(Envelope envelope, boolean holdsMuch) {
    ShareKey sender = ShareKey.of(envelope.sender());
    Key key = new Key(holdsMuch ? sender.device() : sender.origin(), envelope.source().hashCode());
    Strikes before = strikes.remove(key);
    int count = holdsMuch ? STRIKES_FOR_A_BAN : before == null ? 1 : before.count() + 1;
    strikes.put(key, new Strikes(Math.min(count, STRIKES_FOR_A_BAN), nanoClock.getAsLong()));
    if (strikes.size() > MAX_SENDERS) {
      strikes.remove(strikes.keySet().iterator().next());
    }
  }

  /** A ban lasts a minute, and one more for each percent that dead letters are over their room. */
  synchronized boolean isBanned(Envelope envelope, long percentOver) {
    ShareKey sender = ShareKey.of(envelope.sender());
    int source = envelope.source().hashCode();
    return isBanned(new Key(sender.device(), source), percentOver)
        || isBanned(new Key(sender.origin(), source), percentOver);
  }

  private boolean isBanned(Key key, long percentOver) {
    Strikes found = strikes.get(key);
    return found != null
        && found.count() == STRIKES_FOR_A_BAN
        && nanoClock.getAsLong() - found.lastNanos() < TimeUnit.MINUTES.toNanos(1 + percentOver);
  }
}
