package io.headwater.storage;

/**
 * A destination, as the store knows it.
 *
 * @param local whether its rows stay on this machine
 */
public record DestinationRef(String name, boolean local) {}
