package io.headwater.storage.quota;

import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Sender;
import io.headwater.storage.ledger.DeadLetterShares;
import io.headwater.storage.ledger.ShareKey;
import java.util.function.LongSupplier;

/** Shares out the dead letters' tenth of the quota among the senders. Thread-safe. */
final class DeadLetterQuota {
  /** About how many bytes a stored dead letter takes beyond its own size. */
  private static final int FRAME_BYTES = 128;

  /** A device with under 1/1024 of the dead letters' room is not blamed when that runs out. */
  private static final int SMALL_HOLDING = 1024;

  private final long roomBytes;
  private final DeadLetterShares stored;
  private final DeadLetterShares waiting = new DeadLetterShares();
  private final DeadLetterThrottle throttle;

  DeadLetterQuota(long capacityBytes, DeadLetterShares stored, LongSupplier nanoClock) {
    this.roomBytes = capacityBytes / 10;
    this.stored = stored;
    this.throttle = new DeadLetterThrottle(nanoClock);
  }

  /** Whether a sender has room for messages that would be dead letters at once. */
  boolean mayKeep(Sender sender, long bytes) {
    return fits(sender, bytes, roomAtIngest());
  }

  /** Whether the sender's dead letter would fit even in half of the room. */
  boolean hasSpareRoom(Sender sender, long bytes) {
    return fits(sender, bytes, roomAtIngest() / 2);
  }

  /**
   * The room for dead letters made at ingest. Those made in forwarding cannot be refused and may
   * take any room, so ingest is guaranteed a quarter.
   */
  private long roomAtIngest() {
    return Math.max(roomBytes - stored.rejected().all(), roomBytes / 4);
  }

  private boolean fits(Sender sender, long bytes, long room) {
    ShareKey key = ShareKey.of(sender);
    return ShareKey.mayTake(
        bytes + FRAME_BYTES,
        room - stored.atIngest().all() - waiting.atIngest().all(),
        stored.atIngest().ofOrigin(key) + waiting.atIngest().ofOrigin(key),
        stored.atIngest().ofDevice(key) + waiting.atIngest().ofDevice(key));
  }

  boolean isBanned(Envelope envelope) {
    long over = stored.bytes() - roomBytes;
    return over > 0 && throttle.isBanned(envelope, 100 * over / roomBytes);
  }

  boolean isOverItsRoom() {
    return stored.bytes() > roomBytes;
  }

  /** Counts a dead letter that waits for the writer, until it is discharged. */
  void charge(DeadLetter letter) {
    waiting.add(letter, letter.bytes() + FRAME_BYTES);
    if (letter.sequence() > 0 && stored.bytes() + waiting.bytes() > roomBytes) {
      ShareKey key = ShareKey.of(letter.envelope().sender());
      long held = stored.rejected().ofDevice(key) + waiting.rejected().ofDevice(key);
      throttle.add(letter.envelope(), held > roomBytes / SMALL_HOLDING);
    }
  }

  void discharge(DeadLetter letter) {
    waiting.add(letter, -(letter.bytes() + FRAME_BYTES));
  }
}
