package io.headwater.storage.quota;

import io.headwater.core.model.Envelope;
import io.headwater.storage.ledger.ShareKey;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Bans the senders whose records became dead letters while the dead letters' room was used up.
 * Thread-safe. Each sender is refused for a while and then admitted again, since its table or its
 * firmware may have been mended.
 */
final class DeadLetterThrottle {
  /** The most senders that are tracked. Past this, the oldest ban ends early. */
  private static final int MAX_SENDERS = 4096;

  /** An origin is banned from a source after this many dead letters of devices that hold few. */
  private static final int STRIKES_FOR_A_BAN = 16;

  private final LongSupplier nanoClock;
  private final Map<Key, Strikes> strikes = new LinkedHashMap<>();

  private record Key(int sender, int source) {}

  private record Strikes(int count, long lastNanos) {}

  DeadLetterThrottle(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  /**
   * Bans a device that holds many dead letters. Otherwise it counts a strike against the origin,
   * since the device may be changing its name.
   */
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
