package io.headwater.system.campaign;

import java.util.List;

/** A stand-in for a destination's far end, with the tables of {@link Load}. */
interface Cloud extends AutoCloseable {
  /**
   * A way to fail, which lasts until {@link #heal}.
   *
   * @param problem what the gateway's status calls it
   */
  record Fault(String name, String problem, Runnable begin) {}

  /** The config's {@code destinations}, with these further keys. */
  String config(String... keys);

  List<Fault> faults();

  /** Takes rows, but neither stores nor confirms them until {@link #heal}. */
  void holdAcks();

  /** Whether rows that have no ack when their stream ends are stored. */
  void storeUnacknowledged(boolean store);

  void heal();

  @Override
  void close();
}
