package io.headwater.core.uplink;

/** Counts the bytes that a destination sends and receives. Thread-safe; no call blocks. */
@FunctionalInterface
public interface UplinkMeter {
  UplinkMeter NONE = bytes -> {};

  /** Adds bytes of either direction, as TCP carries them: with TLS, and without TCP's headers. */
  void add(long bytes);
}
