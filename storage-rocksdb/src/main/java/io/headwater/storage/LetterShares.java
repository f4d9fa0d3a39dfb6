package io.headwater.storage;

import io.headwater.core.model.DeadLetter;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.rocksdb.RocksDBException;

/**
 * The bytes of dead letters that each sender holds, and the newest letter's number. Thread-safe.
 *
 * <p>Holders are hashed into a fixed number of counters, so made-up names take no memory. Two that
 * meet in one counter share an allowance.
 */
final class LetterShares {
  private static final int COUNTERS = 1 << 14;

  /** Messages that were kept as they came, and records that failed on their way out. */
  private final Counters kept = new Counters();

  private final Counters rejected = new Counters();
  private volatile long lastNumber;

  /** One kind of letters. */
  static final class Counters {
    private final AtomicLong all = new AtomicLong();
    private final AtomicLongArray byHolder = new AtomicLongArray(COUNTERS);

    long all() {
      return all.get();
    }

    long ofOrigin(Holder holder) {
      return byHolder.get(Math.floorMod(holder.origin(), COUNTERS / 2));
    }

    long ofDevice(Holder holder) {
      return byHolder.get(COUNTERS / 2 + Math.floorMod(holder.device(), COUNTERS / 2));
    }

    void add(Holder holder, long bytes) {
      all.addAndGet(bytes);
      byHolder.addAndGet(Math.floorMod(holder.origin(), COUNTERS / 2), bytes);
      byHolder.addAndGet(COUNTERS / 2 + Math.floorMod(holder.device(), COUNTERS / 2), bytes);
    }

    private void replaceWith(Counters other) {
      all.set(other.all());
      for (int i = 0; i < COUNTERS; i++) {
        byHolder.set(i, other.byHolder.get(i));
      }
    }
  }

  Counters kept() {
    return kept;
  }

  Counters rejected() {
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
