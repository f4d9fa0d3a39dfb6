package io.headwater.storage.ledger;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.StoreException;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.ValueFrame;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each destination a number that ledgers and dead letters refer to, so that a destination
 * keeps its backlog when it is renamed or replaced. A derived table has a number too, and an
 * account in the ledger of its source alone. Immutable.
 */
public final class DestinationSlots {
  public static final DestinationSlots NONE = new DestinationSlots(Map.of());

  private static final Logger LOG = LoggerFactory.getLogger(DestinationSlots.class);

  /** Joins a derived table's name and its source's in the stored form. */
  private static final char READS = '<';

  private final Map<Integer, DestinationRef> bySlot;
  private final List<Integer> destinations;

  private DestinationSlots(Map<Integer, DestinationRef> bySlot) {
    this.bySlot = bySlot;
    this.destinations = slotsWhere(ref -> !ref.isDerived());
  }

  public static DestinationSlots decode(byte[] value) throws DamagedValueException {
    Map<Integer, DestinationRef> bySlot = new TreeMap<>();
    ByteReader in = ValueFrame.DESTINATIONS.unwrap(value);
    while (in.hasMore()) {
      int slot = (int) in.varint();
      String name = in.text();
      int end = name.indexOf(READS);
      TableName source = end < 0 ? null : new TableName(name.substring(end + 1));
      String own = end < 0 ? name : name.substring(0, end);
      bySlot.put(slot, new DestinationRef(own, in.varint() == 1, false, source));
    }
    return new DestinationSlots(bySlot);
  }

  public byte[] encode() {
    ByteWriter out = new ByteWriter(64);
    bySlot.forEach(
        (slot, ref) -> {
          String name = ref.isDerived() ? ref.name() + READS + ref.source() : ref.name();
          out.varint(slot).text(name).varint(ref.local() ? 1 : 0);
        });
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
    for (DestinationRef ref : destinationsAmong(configured)) {
      Integer slot = find(ref.name());
      if (slot == null) {
        added.add(ref);
      } else {
        matched.put(slot, ref);
      }
    }
    for (int slot : destinations) {
      if (!matched.containsKey(slot)) {
        DestinationRef old = refOf(slot);
        long unmatched = destinations.stream().filter(one -> !matched.containsKey(one)).count();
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
    int next = destinations.stream().mapToInt(Integer::intValue).max().orElse(-1) + 1;
    for (DestinationRef ref : added) {
      matched.put(next++, ref);
    }
    for (int slot : derived()) {
      DestinationRef old = refOf(slot);
      boolean isNamed = configured.stream().anyMatch(ref -> ref.name().equals(old.name()));
      if (configured.contains(isNamed ? old : DestinationRef.ANY_DERIVED)) {
        matched.put(slot, old);
      } else {
        requireNothingHeld(slot, old, ledgers);
      }
    }
    return new DestinationSlots(matched).withDerived(configured, nextDerived());
  }

  /** These slots, and one for a further derived table. */
  public DestinationSlots with(DestinationRef derived) {
    return withDerived(List.of(derived), nextDerived());
  }

  public DestinationSlots without(int slot) {
    Map<Integer, DestinationRef> rest = new TreeMap<>(bySlot);
    rest.remove(slot);
    return new DestinationSlots(rest);
  }

  /** These slots or, if they are lost, the ledgers' slots given to the destinations in order. */
  public DestinationSlots orGuess(List<DestinationRef> configured, Collection<Ledger> ledgers) {
    if (!bySlot.isEmpty()) {
      return this;
    }
    List<DestinationRef> plain = destinationsAmong(configured);
    List<DestinationRef> unplaced = new ArrayList<>(configured);
    Map<Integer, DestinationRef> guessed = new TreeMap<>();
    TreeSet<Integer> used = new TreeSet<>();
    for (Ledger ledger : ledgers) {
      for (int slot : ledger.slots()) {
        if (slot < StoreKeys.FIRST_DERIVED_SLOT) {
          used.add(slot);
        } else {
          unplaced.stream()
              .filter(ref -> ref.isDerived() && Objects.equals(ref.source(), ledger.table()))
              .findFirst()
              .ifPresent(ref -> guessed.put(slot, ref));
          unplaced.remove(guessed.get(slot));
        }
      }
    }
    while (used.size() < plain.size()) {
      used.add(used.isEmpty() ? 0 : used.last() + 1);
    }
    Iterator<DestinationRef> refs = plain.iterator();
    for (int slot : used) {
      guessed.put(slot, refs.hasNext() ? refs.next() : new DestinationRef("slot-" + slot, false));
    }
    return new DestinationSlots(guessed);
  }

  /** The slots that a record of a table is for. */
  public List<Integer> of(@Nullable TableName table, Routing routing) {
    return of(table).stream().filter(slot -> routing.isFor(StoreKeys.destination(slot))).toList();
  }

  /** The slots that have an account in a table's ledger, destinations first. */
  public List<Integer> of(@Nullable TableName table) {
    return !hasDerived() || table == null
        ? destinations
        : slotsWhere(ref -> !ref.isDerived() || table.equals(ref.source()));
  }

  public boolean hasDerived() {
    return destinations.size() < bySlot.size();
  }

  public List<Integer> derived() {
    return slotsWhere(DestinationRef::isDerived);
  }

  public DestinationRef refOf(int slot) {
    return Objects.requireNonNull(bySlot.get(slot));
  }

  public Set<Integer> all() {
    return bySlot.keySet();
  }

  public String nameOf(int slot) {
    return refOf(slot).name();
  }

  public int slotOf(String destination) {
    Integer slot = find(destination);
    if (slot == null) {
      throw new IllegalArgumentException("no destination named " + destination);
    }
    return slot;
  }

  private DestinationSlots withDerived(List<DestinationRef> refs, int firstSlot) {
    Map<Integer, DestinationRef> more = new TreeMap<>(bySlot);
    int next = firstSlot;
    for (DestinationRef ref : refs) {
      if (ref.isDerived() && !more.containsValue(ref) && !ref.equals(DestinationRef.ANY_DERIVED)) {
        more.put(next++, ref);
      }
    }
    return new DestinationSlots(more);
  }

  private int nextDerived() {
    return derived().stream().mapToInt(slot -> slot + 1).max().orElse(StoreKeys.FIRST_DERIVED_SLOT);
  }

  private List<Integer> slotsWhere(Predicate<DestinationRef> test) {
    return bySlot.keySet().stream().filter(slot -> test.test(refOf(slot))).toList();
  }

  private static List<DestinationRef> destinationsAmong(List<DestinationRef> refs) {
    return refs.stream().filter(ref -> !ref.isDerived()).toList();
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
    if (queued > 0 && gone.isDerived()) {
      String message =
          "the queue holds %s records and dead letters of %s for the derived table %s, which this"
              + " config does not have. Start with the config that has it, and remove it with a"
              + " reload; or with that config, run `queue clear --destination %s`.";
      throw new StoreException(message.formatted(queued, gone.source(), gone.name(), gone.name()));
    }
    if (queued > 0) {
      String message =
          "the queue holds %s records and dead letters for the destination '%s', which this config"
              + " does not have. Start with the config that has it, or give that name to the"
              + " destination that should get them.";
      throw new StoreException(message.formatted(queued, gone.name()));
    }
  }
}
