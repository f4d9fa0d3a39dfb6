package io.headwater.core.queue;

/** Records by their fate: {@code accepted = delivered + queued + deadLetters + discarded}. */
public record RecordCounts(
    long accepted, long delivered, long queued, long deadLetters, long discarded) {
  public static final RecordCounts ZERO = new RecordCounts(0, 0, 0, 0, 0);

  public RecordCounts plus(RecordCounts other) {
    return new RecordCounts(
        accepted + other.accepted,
        delivered + other.delivered,
        queued + other.queued,
        deadLetters + other.deadLetters,
        discarded + other.discarded);
  }
}
