package io.headwater.storage;

import io.headwater.core.model.DeadLetter;

/** The bytes of dead letters that each sender holds, and the newest one's number. Thread-safe. */
final class LetterShares {
  /** Messages that were kept as they came, and records that failed on their way out. */
  private final HolderCounts kept = new HolderCounts();

  private final HolderCounts rejected = new HolderCounts();
  private volatile long lastNumber;

  HolderCounts kept() {
    return kept;
  }

  HolderCounts rejected() {
    return rejected;
  }

  long bytes() {
    return kept.all() + rejected.all();
  }

  long lastNumber() {
    return lastNumber;
  }

  /** Only a commit calls this. */
  void reach(long number) {
    lastNumber = number;
  }

  void add(DeadLetter letter, long storedBytes) {
    (letter.sequence() == 0 ? kept : rejected)
        .add(Holder.of(letter.envelope().sender()), storedBytes);
  }

  /** Takes over the counts of a fresh reading of all dead letters. */
  void replaceWith(LetterShares found) {
    kept.replaceWith(found.kept);
    rejected.replaceWith(found.rejected);
    reach(Math.max(lastNumber, found.lastNumber));
  }
}
