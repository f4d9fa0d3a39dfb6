package io.headwater.system.speed;

import io.headwater.core.text.Sizes;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Many connections on the caller's one thread, at little cost to the machine. */
final class Fleet implements AutoCloseable {
  private static final long MILLISECOND = 1_000_000;
  private static final long NAP_NANOS = 20_000;
  private static final long SPIN_NANOS = 500_000;

  /** With this many ready at once, more will be by the time that they are served. */
  private static final int BUSY_LINKS = 8;

  private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(60);

  private final Selector selector = Selector.open();
  private final List<Link> links = new ArrayList<>();
  private final ByteBuffer out = ByteBuffer.allocateDirect(Sizes.MB);
  private final ByteBuffer in = ByteBuffer.allocateDirect(64 * Sizes.KB);
  private final NumberedReadings readings;
  private final int window;

  /** Of the run under way. Record k belongs to link k modulo their number. */
  private long due;

  private long inFlight;
  private long acknowledged;
  private long startNanos;
  private double intervalNanos;
  private boolean isBusy;
  private @Nullable Histogram ackNanos;

  Fleet(
      int port,
      int connections,
      int window,
      IntFunction<FleetProtocol> dialects,
      NumberedReadings readings)
      throws IOException {
    this.readings = readings;
    this.window = window;
    for (int index = 0; index < connections; index++) {
      links.add(new Link(index, port, dialects.apply(index)));
    }
  }

  /** For a broker that keeps nothing. */
  static Fleet mqtt(int port, int connections, int window) throws IOException {
    return new Fleet(
        port,
        connections,
        window,
        index -> new FleetProtocol.Mqtt(BenchmarkGateway.TABLE),
        new NumberedReadings());
  }

  /** Keeps every window full for a time, and returns the acks once the last has come. */
  long flood(Duration duration) throws IOException {
    return flood(duration, () -> false);
  }

  /** The same, but it stands still whenever it is told to. */
  long flood(Duration duration, BooleanSupplier holdBack) throws IOException {
    begin(null);
    due = Long.MAX_VALUE / 2;
    for (Link link : links) {
      link.topUp();
    }
    while (System.nanoTime() - startNanos < duration.toNanos()) {
      if (holdBack.getAsBoolean()) {
        LockSupport.parkNanos(MILLISECOND);
      } else {
        poll(100);
      }
    }
    due = 0;
    awaitAcks();
    return acknowledged;
  }

  /**
   * Offers a fixed rate. Each ack is timed from when its record was due, not from when it could be
   * sent, so a stall counts for all that it holds up.
   */
  Histogram offer(double perSecond, Duration duration) throws IOException {
    Histogram times = new Histogram(3);
    begin(times);
    intervalNanos = 1e9 / perSecond;
    long total = (long) (duration.toNanos() / intervalNanos);
    while (due < total) {
      long before = due;
      due = Math.min(total, (long) ((System.nanoTime() - startNanos) / intervalNanos) + 1);
      for (long k = before; k < Math.min(due, before + links.size()); k++) {
        links.get((int) (k % links.size())).topUp();
      }
      // Sending more often than this would take a core from the server.
      waitUntil(Math.max(dueNanos(due), System.nanoTime() + MILLISECOND));
    }
    awaitAcks();
    return times;
  }

  @Override
  public void close() throws IOException {
    for (Link link : links) {
      link.channel.close();
    }
    selector.close();
  }

  private void begin(@Nullable Histogram times) {
    links.forEach(Link::reset);
    ackNanos = times;
    due = 0;
    acknowledged = 0;
    startNanos = System.nanoTime();
  }

  private long dueNanos(long record) {
    return startNanos + (long) (record * intervalNanos);
  }

  private void waitUntil(long nanos) throws IOException {
    for (long left = nanos - System.nanoTime(); left > 0; left = nanos - System.nanoTime()) {
      if (inFlight == 0) {
        // A sleep ends late, and that would count against the server.
        LockSupport.parkNanos(intervalNanos > 5 * MILLISECOND ? left - SPIN_NANOS : left);
      } else {
        poll(Math.max(1, left / MILLISECOND));
      }
    }
  }

  private void awaitAcks() throws IOException {
    long sinceNanos = System.nanoTime();
    while (inFlight > 0) {
      if (System.nanoTime() - sinceNanos > TIMEOUT_NANOS) {
        throw new IOException(inFlight + " records got no ack");
      }
      poll(100);
    }
  }

  /**
   * While answers are coming it naps instead of blocking. On loopback the server would otherwise
   * pay to wake this thread for each answer, which it does not for a client on a network.
   */
  private void poll(long millis) throws IOException {
    Consumer<SelectionKey> serve = key -> ((Link) key.attachment()).ready();
    if (!isBusy) {
      isBusy = selector.select(serve, millis) > 0;
    } else if (selector.selectNow(serve) < BUSY_LINKS) {
      LockSupport.parkNanos(NAP_NANOS);
      isBusy = selector.selectNow(serve) > 0;
    }
  }

  private static @Nullable ByteBuffer copyOfRest(ByteBuffer buffer) {
    return buffer.hasRemaining()
        ? ByteBuffer.allocate(buffer.remaining()).put(buffer).flip()
        : null;
  }

  private final class Link {
    private final int index;
    private final FleetProtocol dialect;
    private final SocketChannel channel;
    private final SelectionKey key;
    private @Nullable ByteBuffer unsent;
    private @Nullable ByteBuffer unread;
    private long sent;
    private long answered;

    Link(int index, int port, FleetProtocol dialect) throws IOException {
      this.index = index;
      this.dialect = dialect;
      channel = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      channel.socket().setTcpNoDelay(true);
      dialect.greet(channel.socket());
      key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, this);
    }

    void reset() {
      sent = 0;
      answered = 0;
    }

    void ready() {
      try {
        if (key.isReadable()) {
          read();
        }
        topUp();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    void topUp() throws IOException {
      out.clear();
      if (unsent != null) {
        out.put(unsent);
      }
      for (; sent - answered < window && record(sent) < due; sent++, inFlight++) {
        dialect.send(readings.next(), out);
      }
      if (out.flip().hasRemaining()) {
        channel.write(out);
        unsent = copyOfRest(out);
        key.interestOps(SelectionKey.OP_READ | (unsent == null ? 0 : SelectionKey.OP_WRITE));
      }
    }

    private void read() throws IOException {
      in.clear();
      if (unread != null) {
        in.put(unread);
      }
      if (channel.read(in) < 0) {
        throw new EOFException("the server closed a connection");
      }
      int count = dialect.acknowledged(in.flip());
      unread = copyOfRest(in);
      if (ackNanos != null) {
        long nowNanos = System.nanoTime();
        for (int i = 0; i < count; i++) {
          ackNanos.recordValue(nowNanos - dueNanos(record(answered + i)));
        }
      }
      answered += count;
      acknowledged += count;
      inFlight -= count;
    }

    private long record(long own) {
      return own * links.size() + index;
    }
  }
}
