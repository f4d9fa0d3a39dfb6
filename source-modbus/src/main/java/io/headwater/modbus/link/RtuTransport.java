package io.headwater.modbus.link;

import com.google.common.util.concurrent.Uninterruptibles;
import io.headwater.modbus.link.ReadFailure.Kind;
import io.headwater.modbus.point.Span;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Modbus RTU on a serial port. The library's own RTU client takes any frame for the awaited reply,
 * loses an exception's code, and stops parsing at a byte of noise, so only its codecs are used.
 */
final class RtuTransport implements Transport {
  /** A start bit, eight data bits, and at most a parity bit and two stop bits. */
  private static final int BITS_PER_BYTE = 12;

  /** The standard's gap between frames is 3.5 bytes, and no less than this. */
  private static final long MIN_GAP_NANOS = 1_750_000;

  /** An adapter that hangs gives no error, so a port that stays silent is opened anew. */
  private static final int TIMEOUTS_TO_REOPEN = 5;

  private final Endpoint.Serial settings;
  private final long byteNanos;
  private final Map<Integer, LateReplies> lateByUnit = new HashMap<>();
  private @Nullable SerialDevice port;
  private int timeouts;

  RtuTransport(Endpoint.Serial settings) {
    this.settings = settings;
    this.byteNanos = TimeUnit.SECONDS.toNanos(BITS_PER_BYTE) / settings.baud();
  }

  @Override
  public byte[] exchange(Unit unit, Span span) throws ReadFailure {
    byte[] reply = send(unit, span, /* isProbe= */ false);
    if (RtuFrames.isException(reply)) {
      throw ReadFailure.ofException(reply[1] & 0xFF);
    }
    return Pdus.data(reply, span);
  }

  @Override
  public @Nullable Span probeBefore(Unit unit, Span span) {
    return late(unit).probeBefore(span, System.nanoTime());
  }

  /** An exception serves as well as data. */
  @Override
  public void probe(Unit unit, Span span) throws ReadFailure {
    send(unit, span, /* isProbe= */ true);
  }

  @Override
  public void close() {
    if (port != null) {
      port.close();
    }
    port = null;
    timeouts = 0;
  }

  private byte[] send(Unit unit, Span span, boolean isProbe) throws ReadFailure {
    if (port == null) {
      port = SerialDevice.open(settings);
    }
    try {
      awaitGap(port, unit);
      RtuFrames frames = new RtuFrames(unit.id(), Pdus.request(span));
      int wireBytes =
          2 * RtuFrames.OVERHEAD_BYTES + Pdus.REQUEST_BYTES + Pdus.REPLY_HEAD_BYTES + span.bytes();
      long deadlineNanos = System.nanoTime() + unit.timeout().toNanos() + wireBytes * byteNanos;
      late(unit).sent(span, isProbe, deadlineNanos);
      port.write(frames.request());
      return awaitReply(port, frames, unit, span, deadlineNanos);
    } catch (IOException e) {
      // An adapter that is plugged in again gets its old name only if this is closed.
      close();
      throw new ReadFailure(
          Kind.UNREACHABLE,
          String.valueOf(e.getMessage()),
          "Check that the adapter is plugged in.");
    }
  }

  /** Discards what is left of earlier replies, until the line has been quiet for a frame's gap. */
  private void awaitGap(SerialDevice open, Unit unit) throws IOException, ReadFailure {
    long gapNanos = Math.max(MIN_GAP_NANOS, byteNanos * 7 / 2);
    long deadlineNanos = System.nanoTime() + unit.timeout().toNanos();
    open.discard();
    while (true) {
      Uninterruptibles.sleepUninterruptibly(gapNanos, TimeUnit.NANOSECONDS);
      if (!open.discard()) {
        return;
      }
      if (System.nanoTime() - deadlineNanos > 0) {
        throw new ReadFailure(
            Kind.SILENT,
            "the line is never quiet",
            "Check its wiring and bias resistors, and that nothing else polls it.");
      }
    }
  }

  private byte[] awaitReply(
      SerialDevice open, RtuFrames frames, Unit unit, Span span, long deadlineNanos)
      throws IOException, ReadFailure {
    boolean heardBytes = false;
    // The last read begins after the deadline, so that a pause of this process is no timeout.
    for (boolean isLast = false; !isLast; ) {
      isLast = System.nanoTime() - deadlineNanos > 0;
      heardBytes |= frames.readFrom(open, /* waits= */ !isLast) > 0;
      for (byte[] pdu = frames.nextReply(isLast); pdu != null; pdu = frames.nextReply(isLast)) {
        timeouts = 0;
        if (RtuFrames.isException(pdu)) {
          late(unit).settleException(span);
          return pdu;
        }
        int bytes = pdu.length - Pdus.REPLY_HEAD_BYTES;
        if (!late(unit).settleData(span, bytes)) {
          throw ReadFailure.malformedReply();
        }
        if (bytes == span.bytes()) {
          return pdu;
        }
      }
    }
    if (++timeouts == TIMEOUTS_TO_REOPEN) {
      close();
    }
    throw heardBytes
        ? new ReadFailure(
            Kind.SILENT,
            "bytes came, but no valid reply from unit " + unit.id(),
            "Check the baud rate, parity and stop bits in `url`, the wiring, and that no two"
                + " devices have this unit id.")
        : ReadFailure.noReply(
            unit,
            "Check `unit`, the settings in `url` and the wiring, or raise `timeout` for a slow"
                + " device.");
  }

  private LateReplies late(Unit unit) {
    return lateByUnit.computeIfAbsent(unit.id(), id -> new LateReplies());
  }
}
