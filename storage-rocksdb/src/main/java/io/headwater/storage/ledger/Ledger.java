package io.headwater.storage.ledger;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.Recipients;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.ValueFrame;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A table's last sequence and each destination's {@link DestinationAccount}. A commit changes a
 * {@link #draft} and publishes it after the sync; a published ledger never changes, so any thread
 * may read it.
 */
public final class Ledger {
  private final @Nullable TableName table;
  private final Map<Integer, DestinationAccount> accounts = new TreeMap<>();
  private long lastSequence;
  private long enqueuedBytes;
  private ShareKey shareKey = ShareKey.NOBODY;
  private volatile long digest = -1;

  /** An empty ledger. The one with no table counts the messages that had none. */
  public Ledger(@Nullable TableName table) {
    this.table = table;
  }

  /** A copy that may be changed, with an account for each of the slots. */
  public Ledger draft(Collection<Integer> slots) {
    Ledger draft = new Ledger(table);
    draft.lastSequence = lastSequence;
    draft.enqueuedBytes = enqueuedBytes;
    draft.shareKey = shareKey;
    slots.forEach(slot -> draft.accounts.put(slot, account(slot).copy()));
    return draft;
  }

  public @Nullable TableName table() {
    return table;
  }

  public long lastSequence() {
    return lastSequence;
  }

  public Set<Integer> slots() {
    return accounts.keySet();
  }

  /** The sender whose share of tables this table counts towards: its first since it was empty. */
  public ShareKey shareKey() {
    return shareKey;
  }

  /** Charges an empty table to a sender. Call it before a record or a dead letter is added. */
  public void claimIfEmpty(Sender sender) {
    if (isEmpty()) {
      shareKey = ShareKey.of(sender);
    }
  }

  /** The checksum of the stored form. Call it only once the ledger has stopped changing. */
  public long digest() {
    if (digest < 0) {
      finish();
    }
    return digest;
  }

  /** Encodes the ledger and notes its digest. The ledger must not change afterwards. */
  public byte[] finish() {
    byte[] value = encode();
    digest = Integer.toUnsignedLong(ByteBuffer.wrap(value).getInt(value.length - Integer.BYTES));
    return value;
  }

  public DestinationAccount account(int slot) {
    DestinationAccount account = accounts.get(slot);
    return account == null ? DestinationAccount.after(lastSequence) : account;
  }

  public TableProgress progress(int slot) {
    return account(slot).progress(table, lastSequence);
  }

  /** Numbers new records, and returns the first one's sequence. */
  public long enqueue(long records, long bytes) {
    lastSequence += records;
    enqueuedBytes += bytes;
    for (DestinationAccount account : accounts.values()) {
      account.addAccepted(records);
    }
    return lastSequence - records + 1;
  }

  /** Adds the records up to a sequence, which salvage found and an older ledger does not have. */
  public void extendTo(long sequence) {
    long records = Math.max(0, sequence - lastSequence);
    enqueue(records, lastSequence == 0 ? 0 : records * (enqueuedBytes / lastSequence));
  }

  /** The slowest destination's cursor. Nothing below it is needed any more. */
  public long floor() {
    return Math.min(lastSequence + 1, firstUnsettled(1, slot -> true));
  }

  /** The first sequence at or after {@code from} that any given destination has not settled. */
  public long firstUnsettled(long from, IntPredicate slots) {
    long first = Long.MAX_VALUE;
    for (Map.Entry<Integer, DestinationAccount> account : accounts.entrySet()) {
      if (slots.test(account.getKey())) {
        first = Math.min(first, account.getValue().settled().nextMissing(from));
      }
    }
    return first;
  }

  /** The end of the longest unsettled range from {@code from} among the given destinations. */
  public long lastUnsettled(long from, IntPredicate slots) {
    long last = from;
    for (Map.Entry<Integer, DestinationAccount> account : accounts.entrySet()) {
      SequenceSet settled = account.getValue().settled();
      if (slots.test(account.getKey()) && !settled.contains(from)) {
        last = Math.max(last, settled.nextPresent(from) - 1);
      }
    }
    return last;
  }

  /** How many sequences in a range any destination has not settled. */
  public long unsettled(long first, long last) {
    return unsettled(first, last, slot -> true);
  }

  /** How many sequences in a range any of the given destinations has not settled. */
  public long unsettled(long first, long last, IntPredicate slots) {
    long count = 0;
    for (long next = firstUnsettled(first, slots); next <= last; ) {
      long end = Math.min(last, lastUnsettled(next, slots));
      count += end - next + 1;
      next = firstUnsettled(end + 1, slots);
    }
    return count;
  }

  /** Whether a record is for a destination that has not passed it yet. */
  public boolean waitsFor(int slot, QueuedRecord record) {
    return record.envelope().routing().isFor(StoreKeys.destination(slot))
        && !account(slot).hasPassed(record.envelope(), record.sequence());
  }

  /** Selects the recipients' slots where their route has not been delivered ahead to a sequence. */
  public IntPredicate behind(Recipients recipients, long sequence) {
    return slot ->
        recipients.includes(slot) && !account(slot).isAhead(recipients.route(), sequence);
  }

  /** How many routes are ahead, summed over the destinations. */
  int routesAhead() {
    return accounts.values().stream().mapToInt(account -> account.ahead().size()).sum();
  }

  public boolean isDrained() {
    return floor() > lastSequence;
  }

  /** Whether the table has neither waiting records nor dead letters. */
  public boolean isEmpty() {
    return isDrained() && deadLetters() == 0;
  }

  /** The uncompressed size of the waiting records, estimated from the mean record size. */
  public long heldBytes() {
    long queued = accounts.values().stream().mapToLong(DestinationAccount::queued).sum();
    long records = Math.min(queued, lastSequence + 1 - floor());
    return lastSequence == 0 ? 0 : records * (enqueuedBytes / lastSequence);
  }

  public long deadLetters() {
    return accounts.values().stream().mapToLong(DestinationAccount::deadLetters).sum();
  }

  public byte[] encode() {
    ByteWriter out = new ByteWriter(96);
    out.text(StoreKeys.nameOrEmpty(table)).varint(lastSequence).varint(enqueuedBytes);
    out.varint(accounts.size());
    accounts.forEach((slot, account) -> account.write(out.varint(slot), lastSequence));
    if (!shareKey.equals(ShareKey.NOBODY) || routesAhead() > 0) {
      out.signed(shareKey.origin()).signed(shareKey.device());
    }
    accounts.forEach((slot, account) -> account.writeAnyAhead(out, slot, lastSequence));
    return ValueFrame.LEDGER.wrap(out);
  }

  public static Ledger decode(byte[] value) throws DamagedValueException {
    ByteReader in = ValueFrame.LEDGER.unwrap(value);
    Ledger ledger = new Ledger(TableName.parse(in.text()));
    ledger.lastSequence = in.varint();
    ledger.enqueuedBytes = in.varint();
    for (int left = in.count(); left > 0; left--) {
      ledger.accounts.put((int) in.varint(), DestinationAccount.read(in));
    }
    if (in.hasMore()) {
      ledger.shareKey = new ShareKey((int) in.signed(), (int) in.signed());
    }
    while (in.hasMore()) {
      ledger.account((int) in.varint()).readAhead(in);
    }
    return ledger;
  }
}
