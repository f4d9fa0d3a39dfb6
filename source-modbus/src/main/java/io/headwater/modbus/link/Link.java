package io.headwater.modbus.link;

import com.google.common.util.concurrent.Uninterruptibles;
import io.headwater.core.clock.MachineClock;
import io.headwater.modbus.point.Span;
import java.util.concurrent.TimeUnit;

/** Reads from the units at one endpoint, with their pauses. It connects at the first read. */
public final class Link implements AutoCloseable {
  private final Transport transport;
  private boolean isUsed;
  private long lastEndNanos;
  private long lastPauseNanos;

  public Link(Endpoint endpoint, MachineClock clock) {
    this.transport =
        endpoint instanceof Endpoint.Serial serial
            ? new RtuTransport(serial)
            : new TcpTransport(((Endpoint.Tcp) endpoint).address(), clock);
  }

  /** The span's data, of exactly its size. Callers take turns, since a line has one speaker. */
  public synchronized byte[] read(Unit unit, Span span) throws ReadFailure {
    while (true) {
      Span probe = transport.probeBefore(unit, span);
      pause(unit);
      try {
        if (probe == null) {
          return transport.exchange(unit, span);
        }
        transport.probe(unit, probe);
      } finally {
        isUsed = true;
        lastEndNanos = System.nanoTime();
        lastPauseNanos = unit.pause().toNanos();
      }
    }
  }

  /** Frees the connection or the port, until the next read. */
  @Override
  public synchronized void close() {
    transport.close();
  }

  private void pause(Unit unit) {
    long pauseNanos = Math.max(lastPauseNanos, unit.pause().toNanos());
    long leftNanos = pauseNanos - (System.nanoTime() - lastEndNanos);
    if (isUsed && leftNanos > 0) {
      Uninterruptibles.sleepUninterruptibly(leftNanos, TimeUnit.NANOSECONDS);
    }
  }
}
