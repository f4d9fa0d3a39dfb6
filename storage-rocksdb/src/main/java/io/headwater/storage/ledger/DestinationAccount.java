package io.headwater.storage.ledger;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One destination's cursor and counts in a table's {@link Ledger}. Changed only in a draft. */
public final class DestinationAccount {
  private SequenceSet settled = SequenceSet.EMPTY;

  /** Discarded records by reason. The map is replaced and never changed, so copies share it. */
  private Map<DiscardReason, Long> discards = Map.of();

  /**
   * See {@link TableProgress#ahead}. A route's entry goes when the cursor passes it, so there is at
   * most one for each route with a record in the backlog. Replaced and never changed.
   */
  private Map<String, Long> ahead = Map.of();

  private long accepted;
  private long delivered;
  private long deadLetters;
  private long deadLetterBytes;

  /** The account of a destination that joins a table, and is not sent its earlier records. */
  static DestinationAccount after(long lastSequence) {
    DestinationAccount account = new DestinationAccount();
    if (lastSequence > 0) {
      account.settle(new SequenceRange(1, lastSequence));
    }
    return account;
  }

  DestinationAccount copy() {
    DestinationAccount copy = new DestinationAccount();
    copy.settled = settled;
    copy.discards = discards;
    copy.ahead = ahead;
    copy.accepted = accepted;
    copy.delivered = delivered;
    copy.deadLetters = deadLetters;
    copy.deadLetterBytes = deadLetterBytes;
    return copy;
  }

  public SequenceSet settled() {
    return settled;
  }

  public long deadLetters() {
    return deadLetters;
  }

  public long deadLetterBytes() {
    return deadLetterBytes;
  }

  /** Marks a range as settled, and returns how many of its records were not yet. */
  public long settle(SequenceRange range) {
    long before = settled.size();
    settled = settled.with(range);
    if (!ahead.isEmpty()) {
      moveAhead(Set.of(), 0);
    }
    return settled.size() - before;
  }

  /** Notes that these routes are done up to a sequence. The caller counts their records. */
  public void moveAhead(Set<String> routes, long sequence) {
    Map<String, Long> moved = new HashMap<>(ahead);
    routes.forEach(route -> moved.merge(route, sequence, Math::max));
    long cursor = settled.nextMissing(1);
    moved.values().removeIf(last -> last < cursor);
    ahead = Map.copyOf(moved);
  }

  public Map<String, Long> ahead() {
    return ahead;
  }

  boolean isAhead(String route, long sequence) {
    return !ahead.isEmpty() && sequence <= ahead.getOrDefault(route, 0L);
  }

  /** Whether one of these routes has been delivered ahead as far as a range's start. */
  public boolean isAnyAhead(Set<String> routes, SequenceRange range) {
    return !ahead.isEmpty() && routes.stream().anyMatch(route -> isAhead(route, range.first()));
  }

  /** Whether the destination is done with a record, in order or ahead of it. */
  public boolean hasPassed(Envelope envelope, long sequence) {
    return settled.contains(sequence) || isAhead(envelope.routing().route(), sequence);
  }

  public void addAccepted(long records) {
    accepted += records;
  }

  public void addDelivered(long records) {
    delivered += records;
  }

  public void addDeadLetters(long records, long bytes) {
    deadLetters += records;
    deadLetterBytes += bytes;
  }

  public void addDiscarded(DiscardReason reason, long records) {
    if (records != 0) {
      Map<DiscardReason, Long> more = new EnumMap<>(DiscardReason.class);
      more.putAll(discards);
      more.merge(reason, records, (held, added) -> held + added == 0 ? null : held + added);
      discards = more;
    }
  }

  /** Adds another account's counts, or with a sign of -1 subtracts them. */
  void addCounts(DestinationAccount other, int sign) {
    accepted += sign * other.accepted;
    delivered += sign * other.delivered;
    other.discards.forEach((reason, count) -> addDiscarded(reason, sign * count));
  }

  /**
   * Settles a range, and returns how many of its records were this destination's own. If that is
   * not known, it returns the lowest possible number, since counting too many would end the backlog
   * early.
   */
  public long settleOwn(SequenceRange range, long others, long lastSequence) {
    long allOthers = others(lastSequence);
    long newly = settle(range);
    long passed = Math.min(newly, others == Change.Discard.UNKNOWN ? allOthers : others);
    // Any excess over the count of others' records was this destination's own, lost earlier.
    addDiscarded(DiscardReason.DAMAGED_DISK, Math.max(0, passed - allOthers));
    return newly - passed;
  }

  /** Settles all sequences once the backlog is empty, so that no others' records stay on disk. */
  public void catchUp(long lastSequence) {
    if (queued() == 0 && settled.size() < lastSequence) {
      settle(new SequenceRange(1, lastSequence));
    }
  }

  /** How many unsettled records are for other destinations, or were delivered ahead. */
  public long others(long lastSequence) {
    return Math.max(0, lastSequence - settled.size() - queued());
  }

  long queued() {
    return accepted - delivered - deadLetters - discarded();
  }

  private long discarded() {
    return discards.isEmpty() ? 0 : discards.values().stream().mapToLong(Long::longValue).sum();
  }

  TableProgress progress(@Nullable TableName table, long lastSequence) {
    RecordCounts counts = new RecordCounts(accepted, delivered, queued(), deadLetters, discarded());
    return new TableProgress(table, lastSequence, settled, counts, Map.copyOf(discards), ahead);
  }

  void write(ByteWriter out, long lastSequence) {
    out.varint(accepted + surplus(lastSequence)).varint(delivered);
    out.varint(deadLetters).varint(deadLetterBytes);
    out.list(settled.ranges(), range -> out.varint(range.first()).varint(range.last()));
    out.varint(discards.size());
    discards.forEach((reason, count) -> out.text(reason.name()).varint(count));
  }

  void writeAnyAhead(ByteWriter out, int slot, long lastSequence) {
    if (!ahead.isEmpty()) {
      out.varint(slot).varint(surplus(lastSequence)).varint(ahead.size());
      new TreeMap<>(ahead).forEach((route, last) -> out.text(route).varint(last));
    }
  }

  void readAhead(ByteReader in) {
    accepted -= in.varint();
    for (int left = in.count(); left > 0; left--) {
      moveAhead(Set.of(in.text()), in.varint());
    }
  }

  /**
   * The amount added to the stored count of accepted records. A reader that ignores {@link #ahead}
   * sends those records again, and with the true count it would end the backlog early.
   */
  private long surplus(long lastSequence) {
    return ahead.isEmpty() ? 0 : others(lastSequence);
  }

  static DestinationAccount read(ByteReader in) {
    DestinationAccount account = new DestinationAccount();
    account.addAccepted(in.varint());
    account.addDelivered(in.varint());
    account.addDeadLetters(in.varint(), in.varint());
    in.list(() -> new SequenceRange(in.varint(), in.varint())).forEach(account::settle);
    for (int left = in.count(); left > 0; left--) {
      account.addDiscarded(DiscardReason.valueOf(in.text()), in.varint());
    }
    return account;
  }
}
