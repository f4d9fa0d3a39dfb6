package io.headwater.storage;

import io.headwater.core.model.ByteReader;
import io.headwater.core.model.ByteWriter;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Progress;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A table's last sequence and each destination's {@link Account}. A commit changes a {@link #draft}
 * and publishes it after the sync; a published ledger never changes, so any thread may read it.
 */
final class Ledger {
  private final @Nullable TableName table;
  private final Map<Integer, Account> accounts = new TreeMap<>();
  private long lastSequence;
  private long enqueuedBytes;
  private volatile long digest = -1;

  /** An empty ledger. The one with no table counts the messages that had none. */
  Ledger(@Nullable TableName table) {
    this.table = table;
  }

  /** A copy that may be changed, with an account for each of the slots. */
  Ledger draft(Collection<Integer> slots) {
    Ledger draft = new Ledger(table);
    draft.lastSequence = lastSequence;
    draft.enqueuedBytes = enqueuedBytes;
    slots.forEach(slot -> draft.accounts.put(slot, account(slot).copy()));
    return draft;
  }

  @Nullable TableName table() {
    return table;
  }

  long lastSequence() {
    return lastSequence;
  }

  Set<Integer> slots() {
    return accounts.keySet();
  }

  /** Its checksum. Only for a ledger that changes no more. */
  long digest() {
    long known = digest;
    if (known < 0) {
      byte[] value = encode();
      known = Integer.toUnsignedLong(ByteBuffer.wrap(value).getInt(value.length - Integer.BYTES));
      digest = known;
    }
    return known;
  }

  Account account(int slot) {
    Account account = accounts.get(slot);
    return account == null ? Account.after(lastSequence) : account;
  }

  Progress progress(int slot) {
    return account(slot).progress(table, lastSequence);
  }

  /** Numbers new records, and returns the first one's sequence. */
  long enqueue(long records, long bytes) {
    lastSequence += records;
    enqueuedBytes += bytes;
    for (Account account : accounts.values()) {
      account.addAccepted(records);
    }
    return lastSequence - records + 1;
  }

  /** Takes in the records up to a sequence, which an older ledger does not know of. */
  void reach(long sequence) {
    long records = Math.max(0, sequence - lastSequence);
    enqueue(records, lastSequence == 0 ? 0 : records * (enqueuedBytes / lastSequence));
  }

  /** The slowest destination's cursor. Nothing below it is needed any more. */
  long floor() {
    long floor = lastSequence + 1;
    for (Account account : accounts.values()) {
      floor = Math.min(floor, account.settled().nextMissing(1));
    }
    return floor;
  }

  /** The records from the floor on. */
  long heldRecords() {
    return lastSequence + 1 - floor();
  }

  /** Their size before compression, judged by the table's mean record. */
  long heldBytes() {
    return lastSequence == 0 ? 0 : heldRecords() * (enqueuedBytes / lastSequence);
  }

  long deadLetterBytes() {
    return accounts.values().stream().mapToLong(Account::deadLetterBytes).sum();
  }

  byte[] encode() {
    ByteWriter out = new ByteWriter(96);
    out.text(Keys.nameOrEmpty(table))
        .varint(lastSequence)
        .varint(enqueuedBytes)
        .varint(accounts.size());
    accounts.forEach((slot, account) -> account.write(out.varint(slot)));
    return Frame.LEDGER.wrap(out);
  }

  static Ledger decode(byte[] value) throws DamagedValueException {
    ByteReader in = Frame.LEDGER.unwrap(value);
    Ledger ledger = new Ledger(TableName.parse(in.text()));
    ledger.lastSequence = in.varint();
    ledger.enqueuedBytes = in.varint();
    for (int left = in.count(); left > 0; left--) {
      ledger.accounts.put((int) in.varint(), Account.read(in));
    }
    return ledger;
  }
}
