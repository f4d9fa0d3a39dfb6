package io.headwater.storage.ledger;

import io.headwater.core.model.Sender;

/**
 * The sender whose share a table or a dead letter counts towards. A device chooses its own name, so
 * it also shares a larger allowance with all devices of its origin: its client if it signed in, and
 * else its address. Both fields are hashes, so a long name costs nothing.
 */
public record ShareKey(int origin, int device) {
  public static final ShareKey NOBODY = new ShareKey(0, 0);

  public static ShareKey of(Sender sender) {
    int origin;
    if (!sender.client().isEmpty()) {
      origin = mix(1, sender.client());
    } else {
      origin = sender.address().isEmpty() ? mix(2, sender.device()) : mix(3, sender.address());
    }
    return new ShareKey(origin, mix(origin, sender.device()));
  }

  /**
   * Whether a sender may take more of something that all share. An origin gets two thirds of what
   * the other origins leave, and a device three quarters of what is left of that. So one device
   * stops at half, made-up names stop at two thirds, and something is left for the next. An
   * origin's first piece may be larger, since it cannot be split.
   *
   * @param left what nobody holds yet
   */
  public static boolean mayTake(long amount, long left, long originHolds, long deviceHolds) {
    long originLeft = (left + originHolds) * 2 / 3 - originHolds;
    return originHolds == 0
        ? amount <= left * 7 / 8
        : amount <= originLeft && 4 * deviceHolds < 3 * (originLeft + deviceHolds);
  }

  /** Hashes text with a seed. Java specifies String's hash, so the result can be stored. */
  private static int mix(int seed, String text) {
    long mixed = (((long) seed << Integer.SIZE) + text.hashCode()) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L) >>> Integer.SIZE);
  }
}
