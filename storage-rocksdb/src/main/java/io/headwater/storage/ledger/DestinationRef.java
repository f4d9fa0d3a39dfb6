package io.headwater.storage.ledger;

/**
 * A destination, as the store knows it.
 *
 * @param local whether its rows stay on this machine
 * @param dropsOldest whether its backlog is given up before a sender is pushed back; not stored
 */
public record DestinationRef(String name, boolean local, boolean dropsOldest) {
  public DestinationRef(String name, boolean local) {
    this(name, local, false);
  }
}
