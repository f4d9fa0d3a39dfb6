package io.headwater.storage.ledger;

import io.headwater.core.model.DeadLetter;

/** The bytes of dead letters that each sender holds, and the newest one's number. Thread-safe. */
public final class DeadLetterShares {
  /** Messages that became dead letters at ingest, and were never queued. */
  private final ShareCounts atIngest = new ShareCounts();

  /** Queued records that became dead letters while they were forwarded. */
  private final ShareCounts rejected = new ShareCounts();

  private volatile long lastNumber;

  public ShareCounts atIngest() {
    return atIngest;
  }

  public ShareCounts rejected() {
    return rejected;
  }

  public long bytes() {
    return atIngest.all() + rejected.all();
  }

  public long lastNumber() {
    return lastNumber;
  }

  /** Called only under the store's commit lock. */
  public void setLastNumber(long number) {
    lastNumber = number;
  }

  public void add(DeadLetter letter, long storedBytes) {
    (letter.sequence() == 0 ? atIngest : rejected)
        .add(ShareKey.of(letter.envelope().sender()), storedBytes);
  }

  /** Takes over the counts of a fresh reading of all dead letters. */
  public void replaceWith(DeadLetterShares found) {
    atIngest.replaceWith(found.atIngest);
    rejected.replaceWith(found.rejected);
    setLastNumber(Math.max(lastNumber, found.lastNumber));
  }
}
