package io.headwater.mqtt.connection;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The packets of one connection that wait for their turn. The {@link ReadRegulator} bounds them.
 */
final class PendingPackets {
  private static final int ENTRY_BYTES = 128;

  private final Deque<Entry> entries = new ArrayDeque<>(1);
  private long bytes;

  /** A packet, or an {@code CloseReason}, and its size. */
  record Entry(Object packet, int bytes) {}

  boolean isEmpty() {
    return entries.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  void add(Object packet, int packetBytes) {
    entries.add(new Entry(packet, packetBytes));
    bytes += packetBytes + ENTRY_BYTES;
  }

  Object first() {
    return entries.element().packet();
  }

  Entry remove() {
    Entry entry = entries.remove();
    bytes -= entry.bytes() + ENTRY_BYTES;
    return entry;
  }
}
