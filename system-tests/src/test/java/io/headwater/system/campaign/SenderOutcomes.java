package io.headwater.system.campaign;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What became of one sender's records, as seen from outside the gateway. Any thread may call. */
final class SenderOutcomes {
  private final BitSet acknowledged = new BitSet();
  private final Map<String, Arrivals> byDestination = new HashMap<>();
  private int sent;

  /**
   * Counts of records at one destination.
   *
   * @param delivered distinct records, including any whose ack a cut swallowed
   * @param ids their distinct {@code hw_id}s: more, if a record was sent and stored again
   * @param lost acknowledged, and not at the destination
   */
  record Figures(long acknowledged, long delivered, long ids, long duplicated, long lost) {
    static final Figures ZERO = new Figures(0, 0, 0, 0, 0);

    Figures plus(Figures other) {
      return new Figures(
          acknowledged + other.acknowledged,
          delivered + other.delivered,
          ids + other.ids,
          duplicated + other.duplicated,
          lost + other.lost);
    }
  }

  private static final class Arrivals {
    final BitSet numbers = new BitSet();
    final Set<String> ids = new HashSet<>();
    long rows;
  }

  synchronized int nextNumber() {
    return sent++;
  }

  synchronized void acknowledge(int number) {
    acknowledged.set(number);
  }

  synchronized int acknowledged() {
    return acknowledged.cardinality();
  }

  synchronized void deliver(String destination, int number, String id) {
    Arrivals arrivals = at(destination);
    arrivals.numbers.set(number);
    arrivals.ids.add(id);
    arrivals.rows++;
  }

  synchronized Figures figures(String destination) {
    Arrivals arrivals = at(destination);
    BitSet lost = (BitSet) acknowledged.clone();
    lost.andNot(arrivals.numbers);
    int delivered = arrivals.numbers.cardinality();
    return new Figures(
        acknowledged(),
        delivered,
        arrivals.ids.size(),
        arrivals.rows - delivered,
        lost.cardinality());
  }

  private Arrivals at(String destination) {
    return byDestination.computeIfAbsent(destination, unused -> new Arrivals());
  }
}
