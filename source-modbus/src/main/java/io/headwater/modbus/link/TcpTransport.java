package io.headwater.modbus.link;

import com.digitalpetri.modbus.client.ModbusTcpClient.DefaultTransactionSequence;
import com.digitalpetri.modbus.client.ModbusTcpClient.TransactionSequence;
import com.digitalpetri.modbus.exceptions.ModbusException;
import com.digitalpetri.modbus.exceptions.ModbusResponseException;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.model.Address;
import io.headwater.modbus.link.ReadFailure.Kind;
import io.headwater.modbus.point.Span;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Modbus TCP, over a connection that is replaced when it closes or falls silent. */
final class TcpTransport implements Transport {
  /** One timeout may be one silent unit behind a gateway, whose others still need the socket. */
  private static final int TIMEOUTS_TO_RECONNECT = 2;

  /** Firewalls forget an idle connection and tell neither end, which would cost two polls. */
  private static final Duration LONGEST_IDLE = Duration.ofMinutes(1);

  private final Address address;
  private final MachineClock clock;

  /** Outlives a connection, since a gateway may pass a late reply on to the next one. */
  private final TransactionSequence transactions = new DefaultTransactionSequence();

  private @Nullable TcpConnection connection;
  private int timeouts;
  private long usedNanos;

  TcpTransport(Address address, MachineClock clock) {
    this.clock = clock;
    this.address = address;
  }

  @Override
  public byte[] exchange(Unit unit, Span span) throws ReadFailure {
    if (clock.nanos() - usedNanos > LONGEST_IDLE.toNanos()) {
      close();
    }
    usedNanos = clock.nanos();
    boolean isNew = connection == null;
    if (connection == null) {
      connection = TcpConnection.open(address, unit.timeout(), transactions);
    }
    try {
      byte[] reply = connection.send(unit, Pdus.request(span)).join();
      timeouts = 0;
      return Pdus.data(reply, span);
    } catch (CompletionException failed) {
      if (failed.getCause() instanceof TimeoutException) {
        if (++timeouts == TIMEOUTS_TO_RECONNECT) {
          close();
        }
        throw ReadFailure.noReply(unit, "Check `unit`, or raise `timeout` for a slow device.");
      }
      if (failed.getCause() instanceof ModbusException bad) {
        timeouts = 0;
        throw bad instanceof ModbusResponseException refusal
            ? ReadFailure.ofException(refusal.getExceptionCode())
            : ReadFailure.malformedReply();
      }
    }
    close();
    if (isNew) {
      throw new ReadFailure(
          Kind.SILENT,
          "the device closed the connection without an answer",
          "Check `unit`, and that the device allows this client and one more connection.");
    }
    // Devices close idle connections, and a restart shows only at the next request.
    return exchange(unit, span);
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
    }
    connection = null;
    timeouts = 0;
  }
}
