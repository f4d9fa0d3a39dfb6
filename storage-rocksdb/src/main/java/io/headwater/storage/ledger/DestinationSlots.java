package io.headwater.storage.ledger;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Routing;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.StoreException;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.ValueFrame;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each destination a number that ledgers and dead letters refer to, so that a destination
 * keeps its backlog when it is renamed or replaced. Immutable.
 */
public final class DestinationSlots {
  public static final DestinationSlots NONE = new DestinationSlots(Map.of());

  private static final Logger LOG = LoggerFactory.getLogger(DestinationSlots.class);

  private final Map<Integer, DestinationRef> bySlot;

  private DestinationSlots(Map<Integer, DestinationRef> bySlot) {
    this.bySlot = bySlot;
  }

  public static DestinationSlots decode(byte[] value) throws DamagedValueException {
    Map<Integer, DestinationRef> bySlot = new TreeMap<>();
    ByteReader in = ValueFrame.DESTINATIONS.unwrap(value);
    while (in.hasMore()) {
      bySlot.put((int) in.varint(), new DestinationRef(in.text(), in.varint() == 1));
    }
    return new DestinationSlots(bySlot);
  }

  public byte[] encode() {
    ByteWriter out = new ByteWriter(64);
    bySlot.forEach((slot, ref) -> out.varint(slot).text(ref.name()).varint(ref.local() ? 1 : 0));
    return ValueFrame.DESTINATIONS.wrap(out);
  }

  /**
   * The slots for the configured destinations. A new name takes over from one that is gone.
   *
   * @throws StoreException if that would strand records, or divert a cloud's to this machine
   */
  public DestinationSlots matchedTo(List<DestinationRef> configured, Collection<Ledger> ledgers)
      throws StoreException {
    Map<Integer, DestinationRef> matched = new TreeMap<>();
    Deque<DestinationRef> added = new ArrayDeque<>();
    for (DestinationRef ref : configured) {
      Integer slot = find(ref.name());
      if (slot == null) {
        added.add(ref);
      } else {
        matched.put(slot, ref);
      }
    }
    for (int slot : bySlot.keySet()) {
      if (!matched.containsKey(slot)) {
        DestinationRef old = Objects.requireNonNull(bySlot.get(slot));
        long unmatched = all().stream().filter(one -> !matched.containsKey(one)).count();
        boolean isOneToOne = added.size() == 1 && unmatched == 1;
        DestinationRef successor = added.poll();
        if (successor == null || !isOneToOne || (successor.local() && !old.local())) {
          requireNothingHeld(slot, old, ledgers);
        }
        if (successor != null) {
          LOG.info(
              "A destination takes over from another: old={} new={}", old.name(), successor.name());
          matched.put(slot, successor);
        }
      }
    }
    int next = bySlot.keySet().stream().mapToInt(Integer::intValue).max().orElse(-1) + 1;
    for (DestinationRef ref : added) {
      matched.put(next++, ref);
    }
    return new DestinationSlots(matched);
  }

  /** These slots or, if they are lost, the ledgers' slots given to the destinations in order. */
  public DestinationSlots orGuess(List<DestinationRef> configured, Collection<Ledger> ledgers) {
    if (!bySlot.isEmpty()) {
      return this;
    }
    TreeSet<Integer> used = new TreeSet<>();
    ledgers.forEach(ledger -> used.addAll(ledger.slots()));
    while (used.size() < configured.size()) {
      used.add(used.isEmpty() ? 0 : used.last() + 1);
    }
    Map<Integer, DestinationRef> guessed = new TreeMap<>();
    Iterator<DestinationRef> refs = configured.iterator();
    for (int slot : used) {
      guessed.put(slot, refs.hasNext() ? refs.next() : new DestinationRef("slot-" + slot, false));
    }
    return new DestinationSlots(guessed);
  }

  /** The slots that a record is for. */
  public List<Integer> of(Routing routing) {
    return all().stream().filter(slot -> routing.isFor(StoreKeys.destination(slot))).toList();
  }

  public Set<Integer> all() {
    return bySlot.keySet();
  }

  public String nameOf(int slot) {
    return Objects.requireNonNull(bySlot.get(slot)).name();
  }

  public int slotOf(String destination) {
    Integer slot = find(destination);
    if (slot == null) {
      throw new IllegalArgumentException("no destination named " + destination);
    }
    return slot;
  }

  private @Nullable Integer find(String name) {
    for (Map.Entry<Integer, DestinationRef> entry : bySlot.entrySet()) {
      if (entry.getValue().name().equals(name)) {
        return entry.getKey();
      }
    }
    return null;
  }

  private static void requireNothingHeld(int slot, DestinationRef gone, Collection<Ledger> ledgers)
      throws StoreException {
    long queued =
        ledgers.stream()
            .map(ledger -> ledger.progress(slot).counts())
            .mapToLong(counts -> counts.queued() + counts.deadLetters())
            .sum();
    if (queued > 0) {
      String message =
          "the queue holds %s records and dead letters for the destination '%s', which this config"
              + " does not have. Start with the config that has it, or give that name to the"
              + " destination that should get them.";
      throw new StoreException(message.formatted(queued, gone.name()));
    }
  }
}
