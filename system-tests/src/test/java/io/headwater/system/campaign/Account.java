package io.headwater.system.campaign;

import java.util.BitSet;

/** What became of one sender's records, as seen from outside the gateway. Any thread may call. */
final class Account {
  private final BitSet acknowledged = new BitSet();
  private final BitSet delivered = new BitSet();
  private int sent;
  private long duplicated;

  /**
   * Counts of records.
   *
   * @param delivered distinct records at the destination, including any whose ack a cut swallowed
   * @param lost acknowledged, and not at the destination
   */
  record Figures(long acknowledged, long delivered, long duplicated, long lost) {
    static final Figures ZERO = new Figures(0, 0, 0, 0);

    Figures plus(Figures other) {
      return new Figures(
          acknowledged + other.acknowledged,
          delivered + other.delivered,
          duplicated + other.duplicated,
          lost + other.lost);
    }
  }

  synchronized int nextNumber() {
    return sent++;
  }

  synchronized void acknowledge(int number) {
    acknowledged.set(number);
  }

  synchronized void deliver(int number) {
    if (delivered.get(number)) {
      duplicated++;
    }
    delivered.set(number);
  }

  synchronized Figures figures() {
    BitSet lost = (BitSet) acknowledged.clone();
    lost.andNot(delivered);
    return new Figures(
        acknowledged.cardinality(), delivered.cardinality(), duplicated, lost.cardinality());
  }
}
