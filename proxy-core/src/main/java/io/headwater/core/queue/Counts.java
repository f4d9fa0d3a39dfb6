package io.headwater.core.queue;

/**
 * Records by their fate. Always {@code accepted = delivered + queued + deadLetters + discarded}.
 */
public record Counts(long accepted, long delivered, long queued, long deadLetters, long discarded) {
  public static final Counts ZERO = new Counts(0, 0, 0, 0, 0);

  public Counts plus(Counts other) {
    return new Counts(
        accepted + other.accepted,
        delivered + other.delivered,
        queued + other.queued,
        deadLetters + other.deadLetters,
        discarded + other.discarded);
  }
}
