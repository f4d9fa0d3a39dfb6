package io.headwater.modbus.link;

import io.headwater.modbus.point.Span;
import org.jspecify.annotations.Nullable;

/** Frames requests for one kind of line. It opens the line whenever it needs to. */
interface Transport {
  /** Sends one request, and returns the data of its reply. */
  byte[] exchange(Unit unit, Span span) throws ReadFailure;

  /** A read that must come first, so that a late reply cannot be taken for this span's; or null. */
  default @Nullable Span probeBefore(Unit unit, Span span) {
    return null;
  }

  /** Sends a read that {@link #probeBefore} asked for. */
  default void probe(Unit unit, Span span) throws ReadFailure {
    exchange(unit, span);
  }

  void close();
}
