package io.headwater.storage;

import io.headwater.core.model.DeadLetter;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.rocksdb.RocksDBException;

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

  /** Reads all letters, so that a restart renews nobody's share. */
  void recount(Database database, long expectedLetters) throws IOException, RocksDBException {
    LetterShares found = new LetterShares();
    AtomicLong count = new AtomicLong();
    database.scan(
        Database.DEAD_LETTERS,
        Keys.number(0),
        Keys.END,
        value -> {
          StoredDeadLetter stored = StoredDeadLetter.decode(value);
          found.add(stored.letter(), value.length);
          found.reach(stored.number());
          count.incrementAndGet();
          return true;
        });
    if (count.get() < expectedLetters) {
      throw new DamagedValueException("dead letters are missing");
    }
    kept.replaceWith(found.kept);
    rejected.replaceWith(found.rejected);
    reach(Math.max(lastNumber, found.lastNumber));
  }
}
